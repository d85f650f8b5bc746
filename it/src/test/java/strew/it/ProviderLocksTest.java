package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import strew.cloud.BlobContent;
import strew.cloud.BlobVersion;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudLimits;
import strew.cloud.CloudSpec;
import strew.cloud.setup.Clouds;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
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

        for (String name : CLOUDS) {
            try (Cloud cloud = open(name)) {
                checkAndCover(cloud);
            }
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
    private static void checkAndCover(Cloud cloud) throws CloudException {
        List<BlobVersion> needed = cloud.versions().list("", null).versions().stream()
                .filter(version ->
                        version.latest() && !version.marker() && !version.name().matches("(reserve|journal-start)/.*"))
                .toList();
        assertThat(needed)
                .map(version -> version.name().replaceAll("/.*", ""))
                .contains("store", "keys", "epochs", "checkpoints", "packs");
        boolean hides = false;
        for (BlobVersion version : needed) {
            assertThat(cloud.versions()
                            .lockedUntil(version.name(), version.version())
                            .orElseThrow())
                    .isBetween(
                            Instant.now().plus(Duration.ofDays(3)),
                            Instant.now().plus(Duration.ofDays(5)));
            assertThatThrownBy(() -> cloud.versions().delete(version.name(), version.version()))
                    .isInstanceOfSatisfying(
                            CloudException.class,
                            refusal -> assertThat(refusal.kind()).isEqualTo(CloudException.Kind.LOCKED));
            cloud.put(version.name(), BlobContent.of(new byte[(int) version.length()]));
            hides = !hides;
            if (hides) {
                cloud.delete(version.name());
            }
        }
    }

    private List<BlobVersion> oldVersions() throws Exception {
        try (Cloud cloud = open("a")) {
            return cloud.versions().list("", null).versions().stream()
                    .filter(version -> !version.latest() && !version.name().startsWith("reserve/"))
                    .toList();
        }
    }

    private Cloud open(String name) throws Exception {
        String endpoint = layout.server(Backend.MINIO).endpoint();
        return Clouds.open(
                new CloudSpec.S3(
                        Layout.bucketOf(name), "", endpoint, Backend.REGION, Backend.ACCESS_KEY, Backend.SECRET_KEY),
                CloudLimits.DEFAULT);
    }
}
