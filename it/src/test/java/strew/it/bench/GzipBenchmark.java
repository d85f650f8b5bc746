package strew.it.bench;

import static com.google.common.base.Preconditions.checkState;
import static strew.it.harness.Gateway.BUCKET;
import static strew.it.harness.Samples.MIB;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import strew.it.bench.LightClient.Target;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;

/// What each of a series of files adds once it has been through gzip, and how fast it goes, beside gzip itself. With no
/// files, it times what the search for DEFLATE costs bytes that have none.
final class GzipBenchmark {
    private static final int ROUNDS = 9;
    private static final int RANDOM_BYTES = 256 * MIB;

    private GzipBenchmark() {}

    static void main(String[] arguments) throws Exception {
        List<Path> files = Stream.of(arguments)
                .map(Path.of(System.getProperty("called.from"))::resolve)
                .toList();
        if (!files.stream().allMatch(Files::isRegularFile)) {
            System.err.println("Usage: scripts/bench gzip [FILE...], each of which exists.");
            System.exit(2);
        }
        if (files.isEmpty()) {
            withoutDeflate();
        } else {
            series(files);
        }
    }

    private static Gateway serve(Sandbox sandbox, String poolKeys) throws Exception {
        Gateway gateway = new Layout(sandbox.useJavaOptions(""))
                .fourFolders(3)
                .poolKeys(poolKeys)
                .serveNewStore();
        gateway.exportTo(sandbox);
        return gateway;
    }

    /// Files that are named as archives go as they are.
    private static void series(List<Path> files) throws Exception {
        try (var sandbox = new Sandbox()) {
            Gateway gateway = serve(sandbox, System.getenv().getOrDefault("POOL", ""));
            System.out.println("      MB   Adds, before parity   gzip, s   PUT, s   gzip -t, s   GET, s");
            Path packed = sandbox.path("packed");
            Path back = sandbox.path("back");
            for (int i = 0; i < files.size(); i++) {
                Path file = files.get(i);
                String object = "s3://%s/%d".formatted(BUCKET, i);
                boolean asItIs = isArchive(file);
                sandbox.set("FILE", file.toString());
                sandbox.set("PACKED", packed.toString());
                double packing = shell(sandbox, (asItIs ? "cat" : "gzip") + " <\"$FILE\" >\"$PACKED\"");
                double testing = asItIs ? Double.NaN : shell(sandbox, "gzip -t <\"$PACKED\"");
                long before = BytesBenchmark.bytesIn(sandbox.path("clouds"));
                double put = Load.seconds(() -> copy(sandbox, packed.toString(), object));
                long added = BytesBenchmark.bytesIn(sandbox.path("clouds")) - before;
                double get = Load.seconds(() -> copy(sandbox, object, back.toString()));
                checkState(Files.mismatch(packed, back) < 0, "other bytes came back");
                System.out.printf(
                        "%8.1f %20.1f%% %9.2f %8.2f %12.2f %8.2f%n",
                        Files.size(packed) / 1e6,
                        100.0 * added * 3 / 4 / Files.size(packed),
                        asItIs ? Double.NaN : packing,
                        put,
                        testing,
                        get);
            }
            System.out.printf(
                    "Of each PUT and GET, aws-cli takes %.2f s to start and make one request.%n",
                    Load.seconds(() -> sandbox.tool("aws", "s3", "ls")));
            if (!isArchive(files.getLast())) {
                alone(sandbox, gateway, files.size());
            }
        }
    }

    private static boolean isArchive(Path file) {
        return file.toString().matches(".*\\.(gz|zip|jar|as-is)");
    }

    /// The last file as one stream to an empty store, from a client that does next to nothing.
    private static void alone(Sandbox sandbox, Gateway gateway, int objects) throws Exception {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(sandbox.path("packed")));
        IntStream.range(0, objects).forEach(i -> gateway.delete(Integer.toString(i)));
        List<Double> puts = new ArrayList<>();
        List<Double> gets = new ArrayList<>();
        List<Double> tests = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            gateway.admin().complete("{\"kind\": \"gc\", \"grace\": \"PT0S\"}");
            puts.add(1 / Load.rate(Target.of(gateway), 1, 1, (client, _) -> client.put("alone", bytes)));
            gets.add(1 / Load.rate(Target.of(gateway), 1, 1, (client, _) -> client.get("alone", bytes)));
            tests.add(shell(sandbox, "gzip -t <\"$PACKED\""));
            gateway.delete("alone");
        }
        double packing = shell(sandbox, "gzip <\"$FILE\" >\"$PACKED\"");
        System.out.printf(
                "One stream, the median of %d rounds: a new PUT takes %.2f s, and gzip %.1f times as long."
                        + " A GET takes %.2f s, and gzip -t %.1f times as long.%n",
                ROUNDS,
                Load.median(puts),
                packing / Load.median(puts),
                Load.median(gets),
                Load.median(tests) / Load.median(gets));
    }

    private static double shell(Sandbox sandbox, String line) throws Exception {
        return Load.seconds(() -> sandbox.shell(line).assertSuccess());
    }

    private static Object copy(Sandbox sandbox, String from, String to) throws Exception {
        return sandbox.tool("aws", "s3", "cp", "--only-show-errors", from, to);
    }

    private static void withoutDeflate() throws Exception {
        try (var on = new Sandbox();
                var off = new Sandbox()) {
            for (Sandbox sandbox : List.of(on, off)) {
                Gateway gateway = serve(sandbox, "gzip = " + (sandbox == on));
                sandbox.set("RESTIC_PASSWORD", "benchmark");
                sandbox.set("RESTIC_REPOSITORY", "s3:%s/%s/restic".formatted(gateway.url(), BUCKET));
                sandbox.tool("restic", "init");
            }
            String file = on.path("random").toString();
            List<Double> parts = new ArrayList<>();
            List<Double> restic = new ArrayList<>();
            for (int round = -2; round < ROUNDS; round++) {
                Files.write(Path.of(file), Samples.random(round, RANDOM_BYTES));
                String object = "s3://%s/%d".formatted(BUCKET, round);
                parts.add(ratio(round, () -> copy(on, file, object), () -> copy(off, file, object)));
                restic.add(ratio(
                        round, () -> on.tool("restic", "backup", file), () -> off.tool("restic", "backup", file)));
            }
            System.out.printf(
                    "The speed over that with gzip = false, as the median of %d rounds:%n  aws s3 cp %.3f%n  restic %.3f%n",
                    ROUNDS, Load.median(parts.subList(2, parts.size())), Load.median(restic.subList(2, restic.size())));
        }
    }

    /// They take turns to go first.
    private static double ratio(int round, Callable<?> on, Callable<?> off) throws Exception {
        double first = Load.seconds(round % 2 == 0 ? on : off);
        double second = Load.seconds(round % 2 == 0 ? off : on);
        return round % 2 == 0 ? second / first : first / second;
    }
}
