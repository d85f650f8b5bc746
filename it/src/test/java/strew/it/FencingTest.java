package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Model.refused;
import static strew.it.harness.Samples.KIB;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import strew.it.harness.Checkout;
import strew.it.harness.Child;
import strew.it.harness.CloudFolder;
import strew.it.harness.CloudFolder.Fault;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Model;
import strew.it.harness.Outcome;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;

/// A gateway that is out of date can neither acknowledge nor delete. Each has garbage that it would like to collect,
/// and that the current gateway has come to need.
@Order(1)
class FencingTest {
    private static final long GARBAGE = 1;
    private static final int SIZE = 100 * KIB;

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Layout layout = new Layout(sandbox);
    private final Model model = new Model();
    private Gateway first;

    @BeforeEach
    void leaveGarbage() throws Exception {
        first = layout.fourFolders(3).serveNewStore();
        model.put(first, "kept", SIZE);
        model.put(first, "deleted", GARBAGE, 2 * SIZE);
        model.delete(first, "deleted");
    }

    @Test
    void anOldGatewayLeftRunning() throws Exception {
        Gateway current = takeOver();
        List<Path> packs = layout.packs();

        assertAnswersNoRead(first);
        assertFenced(first, "strew-data", "taken over");
        assertUnharmed(current, packs);

        // As its refusals advise.
        first.stop();
        current.stop();
        sandbox.strew("recover").assertSuccess();
        assertUnharmed(sandbox.serve(), packs);
    }

    @Test
    void anOldGatewayThatIsCutOffFromItsClouds() throws Exception {
        first.stop();
        String config = Files.readString(sandbox.path("strew-data/strew.toml"));
        Path link = Files.createSymbolicLink(sandbox.path("link"), sandbox.path("clouds"));
        Files.writeString(
                sandbox.path("strew-data/linked.toml"),
                config.replaceAll("path = .*/(\\w+)\\W", "path = '../link/$1'"));
        Gateway old = sandbox.serve("--config", "strew-data/linked.toml");
        model.assertExactly(old);
        old.admin().get("/readyz");

        Files.delete(link);
        takeOver();

        assertAnswersNoRead(old);
    }

    @Test
    void atATerminalARecoveryAsksBeforeItStopsAGateway() throws Exception {
        Outcome declined = recoverAtATerminal("n");

        assertThat(declined.exitCode()).isOne();
        assertThat(declined.out())
                .containsPattern("The last to write was \\d+@")
                .contains("Nothing was changed");
        model.put(first, "still the writer", KIB);

        recoverAtATerminal("y").assertSuccess();
        assertAnswersNoRead(first);
    }

    private Outcome recoverAtATerminal(String answer) throws Exception {
        return sandbox.start(
                        Path.of("/bin/bash"),
                        "-c",
                        "echo $0 | \"$@\"",
                        answer,
                        Checkout.tool("boto3-python").toString(),
                        "-c",
                        "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))",
                        Checkout.LAUNCHER.toString(),
                        "recover",
                        "--dir=second",
                        "--config=strew-data/strew.toml",
                        "--recovery-key=strew-data/recovery.key")
                .await();
    }

    private static void assertAnswersNoRead(Gateway stale) throws Exception {
        refused(503, () -> stale.get("newer"));
        refused(503, stale::keysInBucket);
        stale.admin().call(503, "GET", "/readyz", "");
    }

    @Test
    void anOldGatewayThatWakesWithRequestsWaiting() throws Exception {
        model.put(first, "renews the lease", KIB);
        first.signal("STOP");
        Future<?> put = refusedMeanwhile(() -> first.put("late", Samples.random(2, KIB)));
        Future<?> delete = refusedMeanwhile(() -> first.delete("kept"));
        Gateway current = takeOver();
        Child collection = sandbox.startStrew("gc", "--grace", "0s");
        List<Path> packs = layout.packs();
        first.signal("CONT");

        put.get();
        delete.get();
        assertThat(collection.await().exitCode()).isOne();
        assertFenced(first, "strew-data", "taken over");
        assertUnharmed(current, packs);
    }

    @Test
    void aRestoredCopyOfTheDirectory() throws Exception {
        first.stop();
        Samples.copyTree(sandbox.dataDirectory(), sandbox.path("image"));
        Gateway current = sandbox.serve();
        model.put(current, "revived", GARBAGE, 2 * SIZE);
        model.put(current, "newer", SIZE);
        List<Path> packs = layout.packs();

        sandbox.failToServe("--dir", "image").assertRefusal("strew recover");
        sandbox.strew("gc", "--grace", "0s", "--dir", "image").assertRefusal("No server is running");

        // Started while the clouds are away, it cannot know yet that it is behind.
        for (String cloud : CloudFolder.NAMES) {
            layout.folder(cloud).suffer(Fault.REMOVED);
        }
        Gateway restored = sandbox.serve("--dir", "image");
        for (String cloud : CloudFolder.NAMES) {
            layout.folder(cloud).putBack();
        }
        restored.admin().awaitHealth();
        assertFenced(restored, "image", "strew recover");
        assertUnharmed(current, packs);
    }

    private static Future<?> refusedMeanwhile(ThrowingCallable request) {
        return CompletableFuture.runAsync(() -> refused(503, request), Thread::startVirtualThread);
    }

    private Gateway takeOver() throws Exception {
        sandbox.strew(
                        "recover",
                        "--dir",
                        "second",
                        "--config",
                        "strew-data/strew.toml",
                        "--recovery-key",
                        "strew-data/recovery.key")
                .assertSuccess();
        Gateway current = sandbox.serve("--dir", "second");
        model.put(current, "revived", GARBAGE, 2 * SIZE);
        model.put(current, "newer", SIZE);
        return current;
    }

    private void assertFenced(Gateway stale, String directory, String reason) throws Exception {
        assertThat(refused(503, () -> stale.put("stale", Samples.random(3, KIB))))
                .contains(reason);
        refused(503, () -> stale.delete("kept"));
        Outcome collection = sandbox.strew("gc", "--grace", "0s", "--dir", directory);
        assertThat(collection.exitCode()).as("%s", collection).isOne();
        assertThat(collection.err()).contains(reason);
    }

    private void assertUnharmed(Gateway current, List<Path> packs) throws Exception {
        assertThat(layout.packs()).containsAll(packs);
        current.admin().awaitHealth();
        model.put(current, "still the writer", KIB);
        model.assertExactly(current);
        current.admin().assertUndamaged();
    }
}
