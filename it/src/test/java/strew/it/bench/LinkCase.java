package strew.it.bench;

import static strew.it.harness.Samples.MIB;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import strew.it.harness.Child;
import strew.it.harness.Gateway;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;

/// A way to store the folder `tree` in the bucket `backups`, and to bring it back as `restored`.
enum LinkCase {
    /// One file in ten parts. Without retries, each part must be answered within aws-cli's 60 s.
    PARTS(80, 1, "", "AWS_MAX_ATTEMPTS=1 aws s3 cp --only-show-errors tree/0 s3://backups/0", ""),
    /// Ten PUTs at once, from a client that neither times out nor retries.
    PUTS(80, 10, "", "", "") {
        @Override
        void backUp(Sandbox sandbox, Gateway gateway) throws Exception {
            S3ClientBuilder patient = gateway.s3Builder(gateway.keys(), Apache5HttpClient.builder())
                    .httpClientBuilder(Apache5HttpClient.builder().socketTimeout(LIMIT));
            patient.overrideConfiguration(patient.overrideConfiguration().toBuilder()
                    .apiCallTimeout(LIMIT)
                    .build());
            try (S3Client s3 = patient.build();
                    var threads = Executors.newVirtualThreadPerTaskExecutor()) {
                List<Callable<Object>> puts = new ArrayList<>();
                for (Path file : Samples.filesIn(sandbox.path("tree"))) {
                    String key = file.getFileName().toString();
                    puts.add(() -> s3.putObject(put -> put.bucket("backups").key(key), file));
                }
                for (Future<Object> put : threads.invokeAll(puts)) {
                    put.get();
                }
            }
        }
    },
    AWS_CLI(
            "",
            "aws s3 sync --only-show-errors tree s3://backups/tree",
            "aws s3 sync --only-show-errors s3://backups/tree restored"),
    RCLONE("", "rclone sync tree strew:backups/tree", "rclone copy strew:backups/tree restored"),
    RESTIC("restic init", "cd tree; restic backup .", "restic --no-cache restore latest --target restored"),
    DUPLICITY(
            "",
            "duplicity full --s3-endpoint-url $AWS_ENDPOINT_URL --no-encryption tree s3:///backups/tree",
            "rm -r ~/.cache/duplicity; "
                    + "duplicity restore --s3-endpoint-url $AWS_ENDPOINT_URL --no-encryption s3:///backups/tree restored");

    private static final Duration LIMIT = Duration.ofHours(2);
    private static final String SETTINGS = """
            export RCLONE_CONFIG_STREW_TYPE=s3 RCLONE_CONFIG_STREW_PROVIDER=Other RCLONE_CONFIG_STREW_ENV_AUTH=true
            export RCLONE_CONFIG_STREW_ENDPOINT=$AWS_ENDPOINT_URL
            export RESTIC_REPOSITORY=s3:$AWS_ENDPOINT_URL/backups/restic RESTIC_PASSWORD=benchmark
            """;

    final int usualMebibytes;
    private final int files;
    private final String prepare;
    private final String backUp;
    private final String restore;

    /// A backup program with its default settings.
    LinkCase(String prepare, String backUp, String restore) {
        this(30, 3, prepare, backUp, restore);
    }

    LinkCase(int usualMebibytes, int files, String prepare, String backUp, String restore) {
        this.usualMebibytes = usualMebibytes;
        this.files = files;
        this.prepare = prepare;
        this.backUp = backUp;
        this.restore = restore;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /// The data is random, so that nothing is saved by compression or deduplication.
    void prepare(Sandbox sandbox, Gateway gateway, int mebibytes) throws Exception {
        Path tree = Files.createDirectory(sandbox.path("tree"));
        for (int i = 0; i < files; i++) {
            Files.write(tree.resolve(String.valueOf(i)), Samples.random(i, mebibytes * MIB / files));
        }
        gateway.exportTo(sandbox);
        gateway.s3().createBucket(request -> request.bucket("backups"));
        run(sandbox, prepare);
    }

    void backUp(Sandbox sandbox, Gateway gateway) throws Exception {
        run(sandbox, backUp);
    }

    boolean restores() {
        return !restore.isEmpty();
    }

    void restore(Sandbox sandbox) throws Exception {
        run(sandbox, restore);
    }

    private static void run(Sandbox sandbox, String lines) throws Exception {
        Child shell = sandbox.start(Path.of("/bin/bash"), "-euc", SETTINGS + lines);
        shell.process().waitFor(LIMIT);
        shell.await().assertSuccess();
    }
}
