package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.cloud.Finding.Level.PROBLEM;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.BlobContent;
import strew.cloud.Cloud;
import strew.cloud.CloudLimits;
import strew.cloud.CloudSpec;
import strew.cloud.CloudVersions;
import strew.cloud.Finding;
import strew.cloud.setup.CloudCheck;
import strew.cloud.setup.Clouds;
import strew.it.harness.Checkout;
import strew.it.harness.MinioUsers;
import strew.testbed.Backend;
import strew.testbed.BackendServer;

/// The policy for locks in `docs/providers.md`, as it is written there, on MinIO.
class LockPolicyTest {
    @Test
    void itAllowsWhatLocksNeedAndCapsExtensions(@TempDir Path folder) throws Exception {
        String policy = Pattern.compile("(?s)## Preparing a bucket for locks.*?```json\n(.+?)```")
                .matcher(Files.readString(Checkout.ROOT.resolve("docs/providers.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        try (var minio = BackendServer.start(Backend.MINIO, folder)) {
            minio.createLockingBucket("my-shares");
            CloudSpec spec = user(minio, "gateway", policy);
            assertThat(CloudCheck.runWithLocks(spec))
                    .noneMatch(finding -> finding.level() == PROBLEM)
                    .map(Finding::text)
                    .contains("a delete of the locked version was refused", "deleted a version that has no lock");

            try (Cloud cloud = Clouds.open(spec, CloudLimits.DEFAULT)) {
                CloudVersions versions = cloud.versions();
                BlobContent blob = BlobContent.of(new byte[1]);
                assertThat(versions.whyNoLocks()).isEmpty();
                String version = versions.put("a", blob, inDays(60)).version();
                versions.extend("a", version, inDays(69));
                assertThatThrownBy(() -> versions.extend("a", version, inDays(72)))
                        .hasMessageContaining("no permission");
            }

            assertThat(CloudCheck.runWithLocks(
                            user(minio, "reader", policy.replace(", \"s3:PutObjectRetention\"", ""))))
                    .anyMatch(finding ->
                            finding.level() == PROBLEM && finding.text().contains("no permission"));
        }
    }

    private static CloudSpec user(BackendServer minio, String name, String policy) throws Exception {
        new MinioUsers(minio).add(name, policy);
        return new CloudSpec.S3(
                "my-shares", "strew", minio.endpoint(), Backend.REGION, name, MinioUsers.secretOf(name));
    }

    private static Instant inDays(int days) {
        return Instant.now().plus(Duration.ofDays(days));
    }
}
