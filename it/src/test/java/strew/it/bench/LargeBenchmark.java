package strew.it.bench;

import static com.google.common.base.Preconditions.checkState;
import static strew.it.harness.Samples.MIB;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import strew.it.bench.LightClient.Target;
import strew.it.harness.Checkout;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Sandbox;
import tools.jackson.databind.JsonNode;

/// What each TB of large objects adds to the catalog, to a collection and to a recovery, here and in another checkout.
///
/// Each figure is the difference between a store with half a GB and a fuller one, so it leaves out the fixed costs.
final class LargeBenchmark {
    private static final int OBJECT_BYTES = 64 * MIB;
    private static final int AT_ONCE = 8;
    private static final int ROUNDS = 3;

    private final Sandbox sandbox;
    private final Path launcher;
    private final ByteBuffer bodies;
    private Gateway gateway;
    private int objects;

    private LargeBenchmark(Sandbox sandbox, Path launcher, ByteBuffer bodies) throws Exception {
        this.sandbox = sandbox;
        this.launcher = launcher;
        this.bodies = bodies;
        new Layout(sandbox).fourFolders(3).write();
        gateway = Gateway.await(sandbox.startServing(launcher));
        gateway.createBucket();
    }

    static void main(String[] arguments) throws Exception {
        Path from = Path.of(System.getProperty("called.from"));
        if (arguments.length == 0
                || !arguments[0].matches("[1-9]\\d{0,2}")
                || (arguments.length > 1 && !Files.isRegularFile(from.resolve(arguments[1], "strew")))) {
            System.err.println("Usage: scripts/bench large GB [CHECKOUT], in which `./strew --version` has been run.");
            System.exit(2);
        }
        ByteBuffer bodies = ByteBuffer.allocateDirect(AT_ONCE * OBJECT_BYTES);
        long bytes = Long.parseLong(arguments[0]) * 1_000_000_000;
        report("This checkout", Checkout.LAUNCHER, bodies, bytes);
        if (arguments.length > 1) {
            report("The other", from.resolve(arguments[1], "strew"), bodies, bytes);
        }
    }

    private static void report(String name, Path launcher, ByteBuffer bodies, long bytes) throws Exception {
        try (var sandbox = new Sandbox().useJavaOptions("")) {
            var store = new LargeBenchmark(sandbox, launcher, bodies);
            Map<String, Double> few = store.measure(1);
            Map<String, Double> many = store.measure(bytes);
            double terabytes = (store.objects - AT_ONCE) * (double) OBJECT_BYTES / 1e12;
            System.out.printf(
                    "%s, at 0.5 GB, at %.1f GB, and for each TB:%n", name, store.objects * (OBJECT_BYTES / 1e9));
            few.forEach((label, figure) -> System.out.printf(
                    "  %-36s %9.2f %9.2f %,9.0f%n",
                    label, figure, many.get(label), (many.get(label) - figure) / terabytes));
        }
    }

    private Map<String, Double> measure(long bytes) throws Exception {
        for (; (long) objects * OBJECT_BYTES < bytes; objects += AT_ONCE) {
            Load.fillRandomly(bodies, objects);
            Load.rate(
                    Target.of(gateway),
                    4,
                    AT_ONCE,
                    (client, number) -> client.put(
                            "large/" + (objects + number), bodies.slice(number * OBJECT_BYTES, OBJECT_BYTES)));
        }
        Map<String, Double> figures = new LinkedHashMap<>();
        collect(); // It merges the small packs.
        List<Double> collections = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            gateway.delete("large/" + (objects - 1 - round));
            collections.add(collect());
        }
        figures.put("Collection of one object, s", Load.median(collections));
        gateway.stop();
        serveAndRead().stop(); // A start turns the catalog's log into tables.
        figures.put(
                "Catalog on disk, MB",
                BytesBenchmark.bytesIn(sandbox.dataDirectory().resolve("state/catalog")) / 1e6);
        List<Double> recoveries = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            Sandbox.delete(sandbox.dataDirectory().resolve("state"));
            recoveries.add(Load.seconds(() -> {
                sandbox.start(launcher, "recover").await().assertSuccess();
                return serveAndRead();
            }));
            gateway.stop();
        }
        figures.put("Recovery to the first read, s", Load.median(recoveries));
        serveAndRead();
        return figures;
    }

    private double collect() throws Exception {
        return Load.seconds(() -> {
            JsonNode job = gateway.admin().call(202, "POST", "/v1/jobs", "{\"kind\": \"gc\", \"grace\": \"PT0S\"}");
            while (job.required("state").asString().equals("running")) {
                Thread.sleep(10);
                job = gateway.admin().get("/v1/jobs/" + job.required("id").asString());
            }
            checkState(job.at("/result/live_bytes").asLong(0) > 0, job);
            return null;
        });
    }

    private Gateway serveAndRead() throws Exception {
        gateway = Gateway.await(sandbox.startServing(launcher));
        gateway.s3()
                .getObjectAsBytes(
                        get -> get.bucket(Gateway.BUCKET).key("large/0").range("bytes=0-0"));
        return gateway;
    }
}
