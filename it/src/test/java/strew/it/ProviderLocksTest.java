package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteMarkerEntry;
import software.amazon.awssdk.services.s3.model.ObjectLockRetentionMode;
import software.amazon.awssdk.services.s3.model.ObjectVersion;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.MinioUsers;
import strew.it.harness.Model;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;
import tools.jackson.databind.JsonNode;

/// A store on MinIO's object lock. The simulation's test of the same name lets the months pass.
class ProviderLocksTest {
    private static final List<String> CLOUDS = List.of("a", "b", "c");

    @AutoClose
    private final Sandbox sandbox = new Sandbox().useJavaOptions(Sandbox.SMALL_HEAP);

    private final Layout layout = new Layout(sandbox);
    private final Model model = new Model();

    @Test
    void locksCoverOldAndNewBlobsAndFalseVersionsDoNoHarm() throws Exception {
        sandbox.startQuickly();
        for (String name : CLOUDS) {
            layout.lockable(name);
        }
        Gateway unlocked = layout.pool("default", 2, "a", "b", "c").serveNewStore();
        model.put(unlocked, "old", 300_000);
        model.put(unlocked, "purged", 300_000);
        model.delete(unlocked, "purged");
        unlocked.admin().complete("{\"kind\": \"gc\", \"grace\": \"PT0S\"}");
        assertThat(oldVersions()).isNotEmpty();
        sandbox.strew("gc", "--purge").assertSuccess();
        assertThat(oldVersions()).isEmpty();
        unlocked.stop();

        CLOUDS.forEach(name -> layout.add(name, "lock = '2d'"));
        layout.write();
        Gateway gateway = sandbox.serve();
        model.put(gateway, "new", 300_000);
        Eventually.until(
                "every cloud is locked",
                () -> gateway.admin()
                        .get("/v1/status")
                        .requiredAt("/protection/clouds")
                        .valueStream()
                        .allMatch(cloud -> cloud.required("renewal").asString().equals("current")));

        try (S3Client provider = provider()) {
            CLOUDS.forEach(name -> checkAndCover(provider, Layout.bucketOf(name)));
        }
        model.assertReadable(gateway);
        assertThat(scrub(gateway).required("damaged_blobs").asLong()).isPositive();
        assertThat(scrub(gateway).required("damaged_blobs").asLong()).isZero();

        model.delete(gateway, "old");
        JsonNode collected = gateway.admin()
                .runJob("{\"kind\": \"gc\", \"grace\": \"PT0S\"}")
                .required("result");
        assertThat(collected.required("problems")).isEmpty();
        assertThat(collected.required("locked_bytes").asLong()).isGreaterThan(300_000);
        sandbox.strew("status").assertReport(0, "everything is protected until", "that nothing needs is held until");
        assertThat(gateway.admin()
                        .get("/v1/cost")
                        .requiredAt("/locks/garbage_bytes")
                        .asLong())
                .isGreaterThan(300_000);
        model.assertExactly(gateway);
    }

    private static JsonNode scrub(Gateway gateway) throws Exception {
        JsonNode report = gateway.admin()
                .runJob("{\"kind\": \"scrub\", \"deep\": 1, \"repair\": true}")
                .required("result");
        assertThat(report.required("unrepaired_blobs").asLong()).isZero();
        assertThat(report.required("unchecked_clouds")).isEmpty();
        return report;
    }

    /// Sees that each blob is locked, and then puts a false version on it, and hides every other one.
    private static void checkAndCover(S3Client provider, String bucket) {
        List<ObjectVersion> needed = provider.listObjectVersions(request -> request.bucket(bucket)).versions().stream()
                .filter(version -> version.isLatest() && !version.key().matches("(reserve|journal-start)/.*"))
                .toList();
        assertThat(needed)
                .map(version -> version.key().replaceAll("/.*", ""))
                .contains("store", "keys", "epochs", "checkpoints", "packs");
        boolean hides = false;
        for (ObjectVersion version : needed) {
            var lock = provider.getObjectRetention(
                            request -> request.bucket(bucket).key(version.key()).versionId(version.versionId()))
                    .retention();
            assertThat(lock.mode()).isEqualTo(ObjectLockRetentionMode.COMPLIANCE);
            assertThat(lock.retainUntilDate())
                    .isBetween(
                            Instant.now().plus(Duration.ofDays(3)),
                            Instant.now().plus(Duration.ofDays(5)));
            assertThatThrownBy(() -> provider.deleteObject(
                            request -> request.bucket(bucket).key(version.key()).versionId(version.versionId())))
                    .hasMessageContaining("WORM");
            provider.putObject(
                    request -> request.bucket(bucket).key(version.key()),
                    RequestBody.fromBytes(new byte[version.size().intValue()]));
            hides = !hides;
            if (hides) {
                provider.deleteObject(request -> request.bucket(bucket).key(version.key()));
            }
        }
    }

    /// The names of the versions and delete markers that are not on top.
    private List<String> oldVersions() throws Exception {
        try (S3Client provider = provider()) {
            var listing = provider.listObjectVersions(request -> request.bucket(Layout.bucketOf("a")));
            return Stream.concat(
                            listing.versions().stream()
                                    .filter(version -> !version.isLatest())
                                    .map(ObjectVersion::key),
                            listing.deleteMarkers().stream()
                                    .filter(marker -> !marker.isLatest())
                                    .map(DeleteMarkerEntry::key))
                    .filter(name -> !name.startsWith("reserve/"))
                    .toList();
        }
    }

    private S3Client provider() throws Exception {
        return new MinioUsers(layout.server(Backend.MINIO)).rootClient();
    }
}
