package strew.it.bench;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import strew.it.harness.Checkout;
import strew.it.harness.Gateway;
import strew.it.harness.MinioUsers;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;
import strew.testbed.BackendServer;

/// `strew import` beside `rclone copy`, from MinIO into a new store each time.
final class ImportBenchmark {
    private static final int LARGE_OBJECTS = 24;
    private static final int LARGE_BYTES = 128 * Samples.MIB;
    private static final int LARGE_ROUNDS = 3;
    private static final int SMALL_BYTES = 4 * Samples.KIB;

    /// Small enough that memory which grew with the number of objects would run out.
    private static final String HEAP = "-Xmx256m";

    private ImportBenchmark() {}

    static void main(String[] arguments) throws Exception {
        int small = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 100_000;
        try (var sandbox = new Sandbox();
                var minio = BackendServer.start(Backend.MINIO, Files.createDirectory(sandbox.path("minio")));
                S3Client source = new MinioUsers(minio).rootClient()) {
            fill(minio, source, "large", LARGE_OBJECTS, LARGE_BYTES);
            compare(minio, "large", LARGE_ROUNDS);
            if (small == 0) {
                return;
            }
            fill(minio, source, "small", small, SMALL_BYTES);
            System.out.printf("A tenth of the small ones: %s%n", run(minio, "small/0", true));
            compare(minio, "small", 1);
        }
    }

    private static void fill(BackendServer minio, S3Client source, String bucket, int count, int bytes)
            throws Exception {
        minio.createBucket(bucket);
        try (var threads = Executors.newFixedThreadPool(bytes > Samples.MIB ? 1 : 16)) {
            var puts = IntStream.range(0, count)
                    .mapToObj(i -> threads.submit(() -> source.putObject(
                            put -> put.bucket(bucket).key(i % 10 + "/" + i % 1000 + "/" + i),
                            RequestBody.fromByteBuffer(Load.fillRandomly(ByteBuffer.allocate(bytes), i)))))
                    .toList();
            for (var put : puts) {
                put.get();
            }
        }
    }

    private record Run(double seconds, long objects, long peakBytes) {
        @Override
        public String toString() {
            return "%,d objects in %.1f s, with the server at %d MiB at most"
                    .formatted(objects, seconds, peakBytes >> 20);
        }
    }

    private static void compare(BackendServer minio, String bucket, int rounds) throws Exception {
        System.out.println(bucket);
        List<Double> ratios = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            Run imported = run(minio, bucket, true);
            Run copied = run(minio, bucket, false);
            System.out.printf("  import: %s%n  rclone: %s%n", imported, copied);
            ratios.add(copied.seconds() / imported.seconds());
        }
        System.out.printf("  import runs at %.2f of rclone's speed%n", Load.median(ratios));
    }

    private static Run run(BackendServer minio, String from, boolean importing) throws Exception {
        try (var sandbox = new Sandbox().useJavaOptions(HEAP)) {
            Gateway gateway = sandbox.serve();
            gateway.createBucket();
            sandbox.set("AWS_ACCESS_KEY_ID", Backend.ACCESS_KEY);
            sandbox.set("AWS_SECRET_ACCESS_KEY", Backend.SECRET_KEY);
            double seconds = Load.seconds(() -> {
                Process process = (importing
                                ? sandbox.startStrew(
                                        "import",
                                        "s3://" + from,
                                        "--endpoint",
                                        minio.endpoint(),
                                        "--into",
                                        Gateway.BUCKET)
                                : sandbox.start(
                                        Checkout.tool("rclone"),
                                        "copy",
                                        ":s3,provider=Minio,env_auth=true,endpoint='%s':%s"
                                                .formatted(minio.endpoint(), from),
                                        ":s3,provider=Other,endpoint='%s',access_key_id=%s,secret_access_key=%s:%s"
                                                .formatted(
                                                        gateway.url(),
                                                        gateway.keys().accessKeyId(),
                                                        gateway.keys().secretAccessKey(),
                                                        Gateway.BUCKET)))
                        .process();
                if (process.waitFor() != 0) {
                    throw new AssertionError("The copy of " + from + " failed.");
                }
                return null;
            });
            return new Run(seconds, gateway.admin().status().get("objects").asLong(), gateway.peakMemory());
        }
    }
}
