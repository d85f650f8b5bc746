package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ObjectLockMode;
import software.amazon.awssdk.services.s3.model.ObjectLockRetentionMode;
import software.amazon.awssdk.services.s3.model.S3Exception;
import strew.it.harness.Checkout;
import strew.it.harness.MinioUsers;
import strew.it.harness.Outcome;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;
import strew.testbed.BackendServer;

/// The policy for locks in `docs/providers.md`, as it is written there, on MinIO.
class LockPolicyTest {
    private static final String BUCKET = "my-shares";

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void itAllowsWhatLocksNeedAndCapsExtensions() throws Exception {
        String policy = Pattern.compile("(?s)## Preparing a bucket for locks.*?```json\n(.+?)```")
                .matcher(Files.readString(Checkout.ROOT.resolve("docs/providers.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        try (var minio = BackendServer.start(Backend.MINIO, sandbox.path("minio"))) {
            minio.createLockingBucket(BUCKET);
            var users = new MinioUsers(minio);
            users.add("gateway", policy);
            check(minio, "gateway")
                    .assertReport(
                            0, "a delete of the locked version was refused", "deleted a version that has no lock");

            try (S3Client s3 = users.client("gateway", MinioUsers.secretOf("gateway"))) {
                String version = s3.putObject(
                                request -> request.bucket(BUCKET)
                                        .key("strew/a")
                                        .objectLockMode(ObjectLockMode.COMPLIANCE)
                                        .objectLockRetainUntilDate(inDays(60)),
                                RequestBody.fromBytes(new byte[1]))
                        .versionId();
                extend(s3, version, 69);
                assertThatThrownBy(() -> extend(s3, version, 72))
                        .isInstanceOfSatisfying(
                                S3Exception.class,
                                refusal -> assertThat(refusal.statusCode()).isEqualTo(403));
            }

            users.add("reader", policy.replace(", \"s3:PutObjectRetention\"", ""));
            check(minio, "reader").assertReport(1, "no permission");
        }
    }

    private Outcome check(BackendServer minio, String user) throws Exception {
        Files.writeString(sandbox.path("check.toml"), """
                [[cloud]]
                name = 'a'
                type = 's3'
                bucket = '%s'
                prefix = 'strew'
                endpoint = '%s'
                region = '%s'
                access_key = '%s'
                secret_key = '%s'
                lock = '30d'

                [[pool]]
                name = 'default'
                clouds = ['a']
                k = 1
                """.formatted(
                        BUCKET, minio.endpoint(), Backend.REGION, user, MinioUsers.secretOf(user)));
        return sandbox.strew("cloud", "check", "a", "--config", "check.toml");
    }

    private static void extend(S3Client s3, String version, int days) {
        s3.putObjectRetention(request -> request.bucket(BUCKET)
                .key("strew/a")
                .versionId(version)
                .retention(lock -> lock.mode(ObjectLockRetentionMode.COMPLIANCE).retainUntilDate(inDays(days))));
    }

    private static Instant inDays(int days) {
        return Instant.now().plus(Duration.ofDays(days));
    }
}
