package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Gateway.BUCKET;
import static strew.it.harness.Samples.KIB;
import static strew.it.harness.Samples.MIB;
import static strew.it.harness.Samples.assertSameTree;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import strew.it.harness.Checkout;
import strew.it.harness.CloudFolder.Fault;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Outcome;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;

/// One store over a directory, S3, GCS and Azure at once.
class MixedCloudsTest {
    private static final Map<String, Backend> REMOTE =
            Map.of("minio", Backend.MINIO, "gcs", Backend.FAKE_GCS, "azure", Backend.AZURITE);
    private static final String[] CLOUDS = {"disk", "minio", "gcs", "azure"};

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Layout layout = new Layout(sandbox);

    @Test
    void resticBacksUpPrunesAndRestoresWhileEachCloudInTurnIsStopped() throws Exception {
        Checkout.tool("restic");
        for (var cloud : REMOTE.entrySet()) {
            layout.remote(cloud.getKey(), cloud.getValue());
        }
        Gateway gateway = layout.directory("disk")
                .pool("default", 3, CLOUDS)
                .packSize(256 * KIB)
                .serveNewStore();
        gateway.exportTo(sandbox);
        sandbox.set("RESTIC_REPOSITORY", "s3:" + gateway.url() + "/" + BUCKET);
        sandbox.set("RESTIC_PASSWORD", "typed at the prompt");
        Path tree = Samples.tree(sandbox.path("tree"));
        Files.write(tree.resolve("large.bin"), Samples.random(1, 2 * MIB));
        Files.write(tree.resolve("changing"), Samples.random(0, 300 * KIB));
        restic("init");
        restic("backup", "tree");

        for (String cloud : CLOUDS) {
            stop(cloud);
            // Each turn adds a file that must outlast the next outages, and leaves something to prune.
            Files.write(tree.resolve("added without " + cloud), Samples.random(cloud.hashCode(), 200 * KIB));
            Files.write(tree.resolve("changing"), Samples.random(-cloud.hashCode(), 300 * KIB));
            restic("backup", "tree");
            assertThat(restic("forget", "--keep-last", "1", "--prune", "--max-unused", "0"))
                    .containsPattern("removing \\d+ old packs");
            restic("restore", "latest", "--target", "without-" + cloud);
            assertSameTree(sandbox.path("without-" + cloud + "/tree"), tree);
            assertThat(gateway.admin().cloud(cloud).get("up").asBoolean()).isFalse();
            start(cloud);
            gateway.admin().awaitHealth();
        }

        gateway.admin().complete("{\"kind\": \"gc\", \"grace\": \"PT0S\"}");
        assertThat(gateway.admin().runJob("{\"kind\": \"gc\", \"purge\": true}").requiredAt("/result/problems"))
                .isEmpty();
        gateway.admin().assertUndamaged();
        assertThat(restic("check", "--read-data")).contains("no errors were found");
        assertThat(gateway.stop().err()).doesNotContain(" ERROR ");
    }

    /// Without a cache, so that all is read from the clouds, and without a retry that would hide a failure.
    private String restic(String... arguments) throws Exception {
        Outcome outcome = sandbox.tool(
                "restic",
                Stream.concat(Stream.of("--no-cache"), Stream.of(arguments)).toArray(String[]::new));
        assertThat(outcome.err()).doesNotContain("retrying");
        return outcome.out();
    }

    private void stop(String cloud) throws Exception {
        if (REMOTE.containsKey(cloud)) {
            layout.server(REMOTE.get(cloud)).stop();
        } else {
            layout.folder(cloud).suffer(Fault.REMOVED);
        }
    }

    private void start(String cloud) throws Exception {
        if (REMOTE.containsKey(cloud)) {
            layout.server(REMOTE.get(cloud)).restart();
        } else {
            layout.folder(cloud).putBack();
        }
    }
}
