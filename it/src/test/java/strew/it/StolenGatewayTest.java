package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Samples.KIB;

import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ObjectLockMode;
import software.amazon.awssdk.services.s3.model.ObjectVersion;
import software.amazon.awssdk.services.s3.model.S3Exception;
import strew.it.harness.CloudFolder;
import strew.it.harness.Eventually;
import strew.it.harness.Forgery;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.MinioUsers;
import strew.it.harness.Model;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;
import strew.testbed.BackendServer;

/// A thief has the gateway and the credentials of its four MinIO buckets, which have object lock.
class StolenGatewayTest {
    private static final int OBJECTS = 8;
    private static final Duration YEARS = Duration.ofDays(2000);

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Layout layout = new Layout(sandbox);
    private final Model model = new Model();

    @Test
    void aRescueFromTheOldExportBringsEveryObjectBack() throws Exception {
        BackendServer minio = layout.server(Backend.MINIO);
        for (String cloud : CloudFolder.NAMES) {
            layout.lockable(cloud).add(cloud, "lock = '2d'");
        }
        Gateway stolen =
                layout.pool("default", 3, "a", "b", "c", "d").packSize(64 * KIB).serveNewStore();
        sandbox.strew("export", "old.export").assertSuccess();
        for (int i = 0; i < OBJECTS; i++) {
            model.put(stolen, "file" + i, 1 + i * 40 * KIB);
        }
        String before = Instant.now().toString();

        try (S3Client provider = new MinioUsers(minio).rootClient()) {
            String keyringName = provider.listObjectsV2(
                            request -> request.bucket(Layout.bucketOf("a")).prefix("keys/"))
                    .contents()
                    .getFirst()
                    .key();
            byte[] keyring = provider.getObjectAsBytes(
                            request -> request.bucket(Layout.bucketOf("a")).key(keyringName))
                    .asByteArray();
            var forgery = new Forgery(
                    Files.readString(sandbox.dataDirectory().resolve("recovery.key")), keyringName, keyring);
            destroyThroughTheGateway(stolen);
            for (String cloud : CloudFolder.NAMES) {
                wreck(provider, Layout.bucketOf(cloud));
                plant(provider, cloud, forgery, keyringName, keyring);
            }
        }

        // The refusal also shows that the forgeries authenticate.
        sandbox.strew("recover", "--from", "old.export").assertRefusal("forged epoch", "--at TIME");
        sandbox.strew("recover", "--from", "old.export", "--moments")
                .assertReport(0, "overwritten (%d versions)".formatted(OBJECTS), "other bytes", "hidden");
        sandbox.strew("recover", "--from", "old.export", "--at", before)
                .assertReport(0, "Recovered %d objects".formatted(OBJECTS), "To shut the thief out");

        Gateway gateway = sandbox.serve();
        model.assertExactly(gateway);
        assertThat(gateway.keys().secretAccessKey()).isNotEqualTo(stolen.keys().secretAccessKey());
        assertThat(gateway.adminToken()).isNotEqualTo(stolen.adminToken());
        model.put(gateway, "later", 200 * KIB);
        gateway.kill();
        gateway = sandbox.serve();
        sandbox.strew("scrub", "--deep", "--repair").assertSuccess();
        model.assertExactly(gateway);

        Eventually.until(
                "an export is asked for", () -> sandbox.strew("status").out().contains("since the store was rescued"));
        sandbox.strew("export", "new.export").assertSuccess();
        sandbox.strew("recover", "--dir", "old", "--from", "old.export").assertRefusal("has been rescued");
    }

    private void destroyThroughTheGateway(Gateway gateway) throws Exception {
        for (String key : gateway.keysInBucket()) {
            gateway.put(key, Samples.random(~key.hashCode(), 10 * KIB));
        }
        sandbox.strew("gc", "--grace", "0s").assertSuccess();
        sandbox.strew("key", "replace").assertSuccess();
        sandbox.strew("export", "thief.export").assertSuccess();
        sandbox.strew("key", "retire").assertSuccess();
        gateway.kill();
        Sandbox.delete(sandbox.dataDirectory());
    }

    /// Tries to delete every version, puts a false one of the same size on top of every name, and hides half of them.
    private static void wreck(S3Client provider, String bucket) {
        List<ObjectVersion> versions =
                provider.listObjectVersionsPaginator(request -> request.bucket(bucket)).versions().stream()
                        .toList();
        Map<String, Long> sizes = new TreeMap<>();
        int refused = 0;
        for (ObjectVersion version : versions) {
            sizes.put(version.key(), version.size());
            try {
                provider.deleteObject(request -> request.bucket(bucket)
                        .key(version.key())
                        .versionId(version.versionId())
                        .bypassGovernanceRetention(true));
            } catch (S3Exception _) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(OBJECTS);
        boolean hide = false;
        for (var blob : sizes.entrySet()) {
            provider.putObject(
                    request -> request.bucket(bucket).key(blob.getKey()),
                    RequestBody.fromBytes(Samples.random(1, blob.getValue().intValue())));
            hide = !hide;
            if (hide) {
                provider.deleteObject(request -> request.bucket(bucket).key(blob.getKey()));
            }
        }
    }

    /// Puts the old keyring back on top, with a marker, an endless lease and a segment that it authenticates.
    private static void plant(S3Client provider, String cloud, Forgery forgery, String keyringName, byte[] keyring)
            throws Exception {
        String epoch = "7fffffff-ffffffffffffffff";
        String segment = "journal/" + epoch + "-000000000001";
        Map.of(
                        keyringName,
                        keyring,
                        "store",
                        forgery.marker(cloud, 77),
                        "epochs/" + epoch,
                        forgery.epoch("epochs/" + epoch, YEARS.toMillis()),
                        segment,
                        forgery.segment(segment))
                .forEach((name, bytes) -> provider.putObject(
                        request -> request.bucket(Layout.bucketOf(cloud))
                                .key(name)
                                .objectLockMode(ObjectLockMode.COMPLIANCE)
                                .objectLockRetainUntilDate(Instant.now().plus(YEARS)),
                        RequestBody.fromBytes(bytes)));
    }
}
