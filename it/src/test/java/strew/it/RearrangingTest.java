package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Samples.KIB;
import static strew.it.harness.Samples.MIB;

import java.nio.file.Files;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import strew.it.harness.CloudFolder.Fault;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Model;
import strew.it.harness.Outcome;
import strew.it.harness.Sandbox;
import strew.it.harness.StopAtFirstFailure;
import strew.testbed.Backend;

/// Clouds and the recovery key change under one store that holds data.
@TestInstance(Lifecycle.PER_CLASS)
@TestMethodOrder(OrderAnnotation.class)
@ExtendWith(StopAtFirstFailure.class)
class RearrangingTest {
    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Layout layout = new Layout(sandbox);
    private final Model model = new Model();
    private Gateway gateway;

    @BeforeAll
    void storeSomething() throws Exception {
        gateway = layout.fourFolders(3).packSize(128 * KIB).serveNewStore();
        model.put(gateway, "large", MIB);
        model.put(gateway, "small", 100);
        model.put(gateway, "empty", 0);
    }

    @Test
    @Order(1)
    void aLostCloudIsRebuiltFromTheOthers() throws Exception {
        int packs = layout.folder("c").packs().size();
        Sandbox.delete(layout.folder("c").root());
        assertThat(sandbox.strew("cloud", "list").assertSuccess().out())
                .containsPattern("(?m)^a +up +3[45]\\d(\\.\\d)? KiB +default$")
                .containsPattern("(?m)^c +DOWN ");

        sandbox.strew("cloud", "replace", "z\n").assertRefusal("no cloud", "z\\u000a");
        layout.directory("c", sandbox.path("unmounted/c")).write();
        sandbox.strew("cloud", "replace", "c").assertRefusal("unmounted");
        assertThat(sandbox.path("unmounted")).doesNotExist();

        layout.directory("c", sandbox.path("clouds/new")).write();
        sandbox.strew("cloud", "replace", "c")
                .assertReport(0, "0 blobs copied from its old place, " + packs + " rebuilt");
        gateway.admin().assertUndamaged();
        try (var _ = layout.folder("a").suffer(Fault.REMOVED)) {
            model.assertExactly(gateway);
        }
        gateway.admin().awaitHealth();
    }

    @Test
    @Order(2)
    void onlyTheNewRecoveryKeyRecoversOnceTheOldIsRetired() throws Exception {
        Files.copy(sandbox.dataDirectory().resolve("recovery.key"), sandbox.path("old.key"));
        layout.folder("a").suffer(Fault.REMOVED);
        sandbox.strew("key", "replace").assertRefusal("needs every cloud");
        layout.folder("a").putBack();
        gateway.admin().awaitHealth();
        sandbox.strew("key", "replace").assertReport(0, "strew export");
        sandbox.strew("export", "kept.export").assertSuccess();
        sandbox.strew("key", "retire").assertSuccess();

        recoverReadOnly("old.key").assertRefusal("not this store's recovery key");
        recoverReadOnly("strew-data/recovery.key").assertSuccess();
        Gateway drill = sandbox.serve("--dir", "drill");
        model.assertExactly(drill);
        // The drill has not fenced the real gateway.
        model.put(gateway, "after", KIB);
        drill.kill();
    }

    @Test
    @Order(3)
    void aReadableCloudIsCopiedToItsNewPlace() throws Exception {
        int packs = layout.folder("a").packs().size();
        layout.remote("a", Backend.MINIO).write();

        sandbox.strew("cloud", "replace", "a").assertReport(0, packs + " blobs copied from its old place, 0 rebuilt");
        Sandbox.delete(layout.folder("a").root());
        gateway.stop();
        gateway = sandbox.serve();
        gateway.admin().assertUndamaged();
        layout.folder("b").suffer(Fault.REMOVED);
        model.assertExactly(gateway);
    }

    private Outcome recoverReadOnly(String key) throws Exception {
        return sandbox.strew(
                "recover", "--read-only", "--dir", "drill", "--config", "strew-data/strew.toml", "--recovery-key", key);
    }
}
