package strew.it.bench;

import static strew.it.harness.Samples.KIB;
import static strew.it.harness.Samples.MIB;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import strew.it.harness.CloudFolder;
import strew.it.harness.Layout;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;
import strew.testbed.TcpProxy;

/// How much speed the newest of many versions loses, its chunks being scattered over all the versions' packs.
///
/// The store is 3 of 4 buckets on MinIO, and every call to them takes 30 ms longer.
final class VersionsBenchmark {
    private static final int VERSIONS = 30;
    private static final int BYTES = 256 * MIB;
    private static final int EDITS = 100;
    private static final int LONGEST_EDIT = 64 * KIB;
    private static final int ROUNDS = 5;

    private VersionsBenchmark() {}

    static void main(String[] arguments) throws Exception {
        try (var sandbox = new Sandbox()) {
            Layout layout = new Layout(sandbox.useJavaOptions("")).pool("default", 3, "a", "b", "c", "d");
            List<TcpProxy> proxies = new ArrayList<>();
            for (String cloud : CloudFolder.NAMES) {
                proxies.add(layout.proxied(cloud, Backend.MINIO));
            }
            try (var client = new LightClient(LightClient.Target.of(layout.serveNewStore()))) {
                ByteBuffer first = Load.fillRandomly(ByteBuffer.allocateDirect(BYTES), 0);
                ByteBuffer newest = Load.fillRandomly(ByteBuffer.allocateDirect(BYTES), 0);
                client.put("first", first);
                var random = new SplittableRandom(1);
                for (int version = 1; version < VERSIONS; version++) {
                    for (int edit = 0; edit < EDITS; edit++) {
                        int length = Long.BYTES * (1 + random.nextInt(LONGEST_EDIT / Long.BYTES));
                        Load.fillRandomly(newest.slice(random.nextInt(BYTES - length), length), random.nextLong());
                    }
                    client.put("version" + version, newest);
                }
                proxies.forEach(proxy -> proxy.delay(Duration.ofMillis(30)));
                compare(client, proxies, first, newest);
            }
        }
    }

    private static void compare(LightClient client, List<TcpProxy> proxies, ByteBuffer first, ByteBuffer newest)
            throws Exception {
        List<String> keys = List.of("first", "version" + (VERSIONS - 1));
        List<List<Double>> speeds = List.of(new ArrayList<>(), new ArrayList<>());
        long[] requests = new long[2];
        for (int turn = 0; turn < 2 * (ROUNDS + 1); turn++) {
            int which = turn % 2;
            long before = proxies.stream().mapToLong(TcpProxy::requests).sum();
            long began = System.nanoTime();
            client.get(keys.get(which), which == 0 ? first : newest);
            speeds.get(which).add(BYTES * 1e3 / (System.nanoTime() - began));
            requests[which] = proxies.stream().mapToLong(TcpProxy::requests).sum() - before;
        }
        double[] medians = speeds.stream()
                .mapToDouble(all -> Load.median(all.subList(1, all.size())))
                .toArray();
        System.out.printf(
                "The first version: %.0f MB/s in %,d requests. The newest of %d: %.0f MB/s in %,d. Ratio %.2f%n",
                medians[0], requests[0], VERSIONS, medians[1], requests[1], medians[1] / medians[0]);
    }
}
