package strew.it.bench;

import static strew.it.harness.Samples.MIB;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.concurrent.ExecutionException;
import java.util.function.LongSupplier;
import strew.it.harness.CloudFolder;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;
import strew.testbed.SlowLink;

/// Whether backups and restores work through a slow link to the clouds, how full they keep it, and what they waste.
///
/// Each case has a new store of 3 of 4 buckets, which share the link. It exits with 1 if a case fails.
final class LinkBenchmark {
    private static final int K = 3;
    private static final Duration QUIET = Duration.ofSeconds(2);
    private static final String USAGE = """
            Usage: scripts/bench link [--megabits N] [--mib N] [--queue-kib N] [--slow-clouds 1-4]
                                      [--backend minio|fake_gcs|azurite]
                                      [parts|puts|aws-cli|rclone|restic|duplicity]...""";

    private interface Transfer {
        void run() throws Exception;
    }

    private final List<LinkCase> cases = new ArrayList<>();
    private double megabits = 10;
    private int mebibytes;
    private int queueKibibytes = 4;
    private int slowClouds = CloudFolder.NAMES.size();
    private Backend backend = Backend.MINIO;

    private LinkBenchmark(Iterator<String> arguments) {
        while (arguments.hasNext()) {
            String argument = arguments.next();
            switch (argument) {
                case "--megabits" -> megabits = Double.parseDouble(arguments.next());
                case "--mib" -> mebibytes = Integer.parseInt(arguments.next());
                case "--queue-kib" -> queueKibibytes = Integer.parseInt(arguments.next());
                case "--slow-clouds" -> slowClouds = Integer.parseInt(arguments.next());
                case "--backend" -> backend = Backend.valueOf(constant(arguments.next()));
                default -> cases.add(LinkCase.valueOf(constant(argument)));
            }
        }
        if (megabits <= 0
                || mebibytes < 0
                || queueKibibytes < 1
                || slowClouds < 1
                || slowClouds > CloudFolder.NAMES.size()) {
            throw new IllegalArgumentException();
        }
        if (cases.isEmpty()) {
            cases.addAll(List.of(LinkCase.values()));
        }
    }

    static void main(String[] arguments) throws Exception {
        LinkBenchmark benchmark;
        try {
            benchmark = new LinkBenchmark(List.of(arguments).iterator());
        } catch (IllegalArgumentException | NoSuchElementException _) {
            System.err.println(USAGE);
            System.exit(2);
            return;
        }
        System.exit(benchmark.runAll() ? 0 : 1);
    }

    private static String constant(String name) {
        return name.toUpperCase(Locale.ROOT).replace('-', '_');
    }

    private boolean runAll() throws Exception {
        System.out.printf(
                "%d of 4 clouds share %s Mbit/s. With all four, the target is a link that is 80%% full or more.%n"
                        + "Extra bytes are those beyond the data's shares: headers, metadata, and all that went twice.%n",
                slowClouds, megabits);
        boolean passed = true;
        for (LinkCase each : cases) {
            passed &= run(each, mebibytes > 0 ? mebibytes : each.usualMebibytes);
        }
        return passed;
    }

    private boolean run(LinkCase test, int size) throws Exception {
        System.out.printf("%s, %d MiB:%n", test.label(), size);
        try (var link = new SlowLink(megabits, queueKibibytes * 1024);
                var sandbox = new Sandbox().useJavaOptions("")) {
            Gateway gateway = serve(sandbox, link);
            test.prepare(sandbox, gateway, size);
            long share = (long) size * MIB / K;
            try {
                measure("backup", link, link::bytesUp, share * slowClouds, () -> test.backUp(sandbox, gateway));
                if (test.restores()) {
                    int slowOnesNeeded = Math.max(0, K - (CloudFolder.NAMES.size() - slowClouds));
                    measure("restore", link, link::bytesDown, share * slowOnesNeeded, () -> test.restore(sandbox));
                    Samples.assertSameTree(sandbox.path("restored"), sandbox.path("tree"));
                }
                return true;
            } catch (AssertionError | ExecutionException failure) {
                System.out.println("  FAILED: " + failure.getMessage());
                return false;
            } finally {
                gateway.log()
                        .lines()
                        .filter(line -> line.contains("Z WARN ") && !line.contains("export_needed"))
                        .limit(5)
                        .forEach(line -> System.out.println("  " + line));
            }
        }
    }

    private Gateway serve(Sandbox sandbox, SlowLink link) throws Exception {
        Layout layout = new Layout(sandbox).pool("default", K, "a", "b", "c", "d");
        for (String cloud : CloudFolder.NAMES.subList(0, slowClouds)) {
            layout.behind(link, cloud, backend);
        }
        for (String cloud : CloudFolder.NAMES.subList(slowClouds, CloudFolder.NAMES.size())) {
            layout.remote(cloud, backend);
        }
        return layout.serveNewStore();
    }

    /// Counts on until the link is quiet, since the spool may still be placing blobs.
    private static void measure(String what, SlowLink link, LongSupplier carried, long needed, Transfer transfer)
            throws Exception {
        long before = carried.getAsLong();
        long began = System.nanoTime();
        try {
            transfer.run();
        } finally {
            double seconds = (System.nanoTime() - began) / 1e9;
            double full = (carried.getAsLong() - before) / seconds / link.bytesPerSecond();
            long seen;
            do {
                seen = carried.getAsLong();
                Thread.sleep(QUIET);
            } while (carried.getAsLong() - seen > link.bytesPerSecond() / 10);
            double total = seen - before;
            System.out.printf(
                    "  %-7s %5.1f s, link %3.0f%% full, %5.1f MiB carried, %4.1f MiB extra%n",
                    what, seconds, 100 * full, total / MIB, (total - needed) / MIB);
        }
    }
}
