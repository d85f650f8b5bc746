package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.it.harness.Model.refused;
import static strew.it.harness.Samples.KIB;

import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import strew.it.harness.CloudFolder.Fault;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Model;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;

/// Writes while clouds are away.
class DegradedWritesTest {
    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Layout layout = new Layout(sandbox);
    private final Model model = new Model();

    @Test
    void areRepairedUnaskedWhenTheCloudReturnsEvenAfterARestart() throws Exception {
        Gateway gateway = layout.fourFolders(3).packSize(64 * KIB).serveNewStore();
        layout.folder("a").suffer(Fault.REMOVED);
        model.put(gateway, "degraded", 500 * KIB);
        assertThat(gateway.admin().degradedPacks()).isPositive();
        gateway.kill();

        gateway = sandbox.serve();
        layout.folder("a").putBack();
        int packs = layout.folder("b").packs().size();
        // Not by asking for the status, which would make the gateway look at the cloud.
        Eventually.until(
                "the cloud has its packs",
                () -> Files.isDirectory(layout.folder("a").root().resolve("packs"))
                        && Samples.filesIn(layout.folder("a").root().resolve("packs"))
                                        .size()
                                == packs);
        gateway.admin().awaitHealth();
        layout.folder("b").suffer(Fault.REMOVED);
        model.assertExactly(gateway);
    }

    @Test
    void surviveAKillAndOneMoreLossAndAreRefusedOnceTheSpoolIsFull() throws Exception {
        Files.writeString(
                layout.fourFolders(3).write(),
                "\n[tuning]\nspool_size = '256KiB'\n\n[alerts]\ndown_for = '1s'\n",
                StandardOpenOption.APPEND);
        Gateway first = sandbox.serve();
        first.createBucket();
        layout.folder("d").suffer(Fault.REMOVED);
        model.put(first, "spooled", 500 * KIB);
        assertThatThrownBy(() -> first.put("too much", Samples.random(7, 500 * KIB)))
                .hasMessageContainingAll("Status Code: 503", "spool_size", "write_quorum");
        Eventually.until(
                "the lack of a spare is an alert",
                () -> first.admin().get("/v1/alerts").toString().contains("no spare blob"));
        first.kill();

        layout.folder("a").suffer(Fault.REMOVED);
        model.assertExactly(sandbox.serve());
    }

    @Test
    void withTooFewCloudsGetA503AndLeaveOldObjectsWhole() throws Exception {
        Gateway gateway = layout.fourFolders(2).serveNewStore();
        model.put(gateway, "old", 300 * KIB);
        layout.folder("a").suffer(Fault.REMOVED);
        layout.folder("c").suffer(Fault.REMOVED);

        refused(503, () -> gateway.put("new", Samples.random(1, 100 * KIB)));
        refused(503, () -> gateway.put("old", Samples.random(2, 100 * KIB)));
        model.assertExactly(gateway);

        layout.folder("a").putBack();
        layout.folder("c").putBack();
        gateway.admin().awaitHealth();
        model.put(gateway, "after", 100 * KIB);
        model.assertExactly(gateway);
    }
}
