package strew.it.bench;

import static strew.it.harness.Samples.KIB;
import static strew.it.harness.Samples.MIB;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import strew.it.harness.CloudFolder;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;
import strew.testbed.TcpProxy;

/// What the clouds send for small reads, for aws-cli's ranges and for restic's restore.
///
/// The store is 3 of 4 buckets on MinIO, and the data does not compress. Each case begins with a new gateway.
final class EgressBenchmark {
    private static final int BYTES = 256 * MIB;
    private static final int SMALL_READS = 100;

    private final Sandbox sandbox;
    private final List<TcpProxy> proxies = new ArrayList<>();
    private Gateway gateway;

    private EgressBenchmark(Sandbox sandbox) throws Exception {
        this.sandbox = sandbox.useJavaOptions("");
        Layout layout = new Layout(sandbox).pool("default", 3, "a", "b", "c", "d");
        for (String cloud : CloudFolder.NAMES) {
            proxies.add(layout.proxied(cloud, Backend.MINIO));
        }
        gateway = layout.poolKeys(System.getenv().getOrDefault("POOL", "")).serveNewStore();
        gateway.exportTo(sandbox);
    }

    static void main(String[] arguments) throws Exception {
        try (var sandbox = new Sandbox()) {
            new EgressBenchmark(sandbox).run();
        }
    }

    private void run() throws Exception {
        Path file = Files.write(
                sandbox.path("file"),
                Load.fillRandomly(ByteBuffer.allocate(BYTES), 0).array());
        String object = "s3://" + Gateway.BUCKET + "/file";
        sandbox.set("RESTIC_PASSWORD", "benchmark");
        sandbox.tool("aws", "s3", "cp", "--only-show-errors", file.toString(), object);
        restic("init");
        restic("backup", file.toString());

        var random = new SplittableRandom(1);
        measure("Random reads of 4 KiB", (long) SMALL_READS * 4 * KIB, () -> {
            for (int i = 0; i < SMALL_READS; i++) {
                int from = random.nextInt(BYTES - 4 * KIB);
                String range = "bytes=%d-%d".formatted(from, from + 4 * KIB - 1);
                gateway.s3()
                        .getObjectAsBytes(
                                get -> get.bucket(Gateway.BUCKET).key("file").range(range));
            }
            return null;
        });
        String back = sandbox.path("back").toString();
        measure("aws s3 cp", BYTES, () -> sandbox.tool("aws", "s3", "cp", "--only-show-errors", object, back));
        measure("restic restore", BYTES, () -> restic("--no-cache", "restore", "latest", "--target", back + "2"));
    }

    private Object restic(String... arguments) throws Exception {
        sandbox.set("RESTIC_REPOSITORY", "s3:%s/%s/restic".formatted(gateway.url(), Gateway.BUCKET));
        return sandbox.tool("restic", arguments);
    }

    private void measure(String label, long wanted, Callable<?> reading) throws Exception {
        gateway.stop();
        gateway = sandbox.serve();
        gateway.exportTo(sandbox);
        long bytes = -proxies.stream().mapToLong(TcpProxy::bytes).sum();
        long requests = -proxies.stream().mapToLong(TcpProxy::requests).sum();
        reading.call();
        bytes += proxies.stream().mapToLong(TcpProxy::bytes).sum();
        requests += proxies.stream().mapToLong(TcpProxy::requests).sum();
        System.out.printf(
                "%-24s %,13d bytes wanted, %,13d moved (%.2f times) in %,d requests%n",
                label, wanted, bytes, (double) bytes / wanted, requests);
    }
}
