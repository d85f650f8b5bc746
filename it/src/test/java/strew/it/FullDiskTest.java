package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static strew.it.harness.Model.refused;
import static strew.it.harness.Samples.KIB;
import static strew.it.harness.Samples.MIB;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.model.S3Exception;
import strew.it.harness.CloudFolder.Fault;
import strew.it.harness.Cluster;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Model;
import strew.it.harness.Outcome;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.it.harness.SmallDisk;

/// A disk that is really full is a clear error, and loses nothing.
@Order(1)
class FullDiskTest {
    private static final String NO_SPACE = "(?i)no space|is full";

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Layout layout = new Layout(sandbox);
    private final Model model = new Model();

    @Test
    void underClouds() throws Exception {
        layout.fourFolders(3);
        SmallDisk first = diskFor("a");
        SmallDisk second = diskFor("b");
        Gateway gateway = layout.serveNewStore();
        gateway.abandon(Samples.random(-1, MIB));
        sandbox.strew("gc").assertReport(0, "Waiting");
        model.put(gateway, "before", 300 * KIB);

        first.fill();
        model.put(gateway, "with one full", 300 * KIB);
        assertThat(gateway.admin().cloud("a").get("problem").asString()).containsPattern(NO_SPACE);
        assertThat(gateway.admin().degradedPacks()).isPositive();

        // A full cloud brings a checkpoint forward, and the segments that this frees would hold the next write.
        Eventually.until("the old segments are gone", () -> segmentsOn(first) + segmentsOn(second) < 6);
        first.fill();
        second.fill();
        assertThat(refused(507, () -> gateway.put("before", Samples.random(1, 100 * KIB))))
                .containsPattern(NO_SPACE);
        model.assertExactly(gateway);
        assertThat(sandbox.strew("gc", "--grace", "0s")
                        .assertReport(0, "Deleted")
                        .out())
                .containsPattern("Deleted +1.[34] MiB")
                .doesNotContainPattern("Live +0 B");

        first.makeRoom();
        second.makeRoom();
        model.put(gateway, "after", 100 * KIB);
        gateway.admin().awaitHealth();
        layout.folder("c").suffer(Fault.REMOVED);
        model.assertExactly(gateway);
    }

    @Test
    void collectionLeavesTheRoomThatAWriteNeeds() throws Exception {
        List<SmallDisk> disks = fourDisks(48);
        Gateway gateway = layout.fourFolders(3).serveNewStore();
        for (int i = 0; i < 45; i++) {
            model.put(gateway, "small/" + i, 2_000_000);
        }
        sandbox.strew("gc").assertReport(0, "Waiting");
        model.put(gateway, "large", 20 * MIB);
        assertThat(gateway.admin().degradedPacks()).isZero();
        assertThat(gateway.log()).doesNotContain("before the grace was over");

        for (SmallDisk disk : disks) {
            disk.fill();
        }
        gateway.kill();
        deleteAndCollect(sandbox.serve(), disks, () -> sandbox.strew("gc", "--grace", "0s"));
    }

    /// Every pack of the older backup stays two thirds live, and must be copied before it frees anything.
    @Test
    void deletingTheOlderOfTwoBackupsFreesRoom() throws Exception {
        List<SmallDisk> disks = fourDisks(48);
        Gateway gateway = layout.fourFolders(3).serveNewStore();
        byte[] backup = Samples.random(1, 72 * MIB);
        gateway.put("older", backup);
        for (int at = 0; at < backup.length; at += 768 * KIB) {
            System.arraycopy(Samples.random(at + 2, 256 * KIB), 0, backup, at, 256 * KIB);
        }
        gateway.put("newer", backup);
        for (SmallDisk disk : disks) {
            disk.fill();
        }
        assertThat(refused(507, () -> gateway.put("more", Samples.random(3, 12 * MIB))))
                .contains("gc --grace 0s");

        model.delete(gateway, "older");
        sandbox.strew("gc", "--grace", "0s").assertReport(0, "Deleted");
        gateway.put("more", Samples.random(3, 12 * MIB));
        Samples.assertSameBytes("newer", gateway.get("newer"), backup);
    }

    @Test
    void deletingFreesFullCloudsOnPostgresql() throws Exception {
        List<SmallDisk> disks = fourDisks(36);
        Cluster cluster = new Cluster(sandbox);
        int other = (cluster.awaitShipper() + 1) % Cluster.SIZE;
        model.put(cluster.gateway(other), "large", 20 * MIB);
        for (SmallDisk disk : disks) {
            disk.fill();
        }
        String directory = cluster.directory(other).toString();
        deleteAndCollect(cluster.gateway(other), disks, () -> sandbox.strew("gc", "--grace", "0s", "--dir", directory));
    }

    private static long segmentsOn(SmallDisk disk) throws IOException {
        return Samples.filesIn(disk.root().toRealPath()).stream()
                .filter(file -> file.getParent().endsWith("journal"))
                .count();
    }

    private void deleteAndCollect(Gateway gateway, List<SmallDisk> disks, Callable<Outcome> collect) throws Exception {
        assertThat(refused(507, () -> gateway.put("more", Samples.random(1, 15 * MIB))))
                .containsPattern(NO_SPACE);
        model.delete(gateway, "large");
        collect.call().assertReport(0, "Deleted");
        for (SmallDisk disk : disks) {
            assertThat(Files.getFileStore(disk.root()).getUsableSpace()).isGreaterThan(6 * MIB);
        }
        model.put(gateway, "more", 15 * MIB);
        model.assertExactly(gateway);
    }

    private List<SmallDisk> fourDisks(int mebibytes) throws IOException {
        List<SmallDisk> disks = new ArrayList<>();
        for (String cloud : List.of("a", "b", "c", "d")) {
            disks.add(SmallDisk.mount(sandbox, sandbox.path("clouds/" + cloud), mebibytes));
        }
        return disks;
    }

    @Test
    void underTheState() throws Exception {
        SmallDisk disk = SmallDisk.mount(sandbox, sandbox.dataDirectory().resolve("state"), 20);
        Gateway gateway = layout.fourFolders(3).serveNewStore();
        model.put(gateway, "before", 300 * KIB);

        disk.fill();
        // The catalog's log may have a little room left in its last block, or room that it reserved.
        assertThat(refused(507, () -> {
                    for (int i = 0; i < 1000; i++) {
                        model.put(gateway, "filling/" + i, MIB);
                    }
                }))
                .contains("is full", "16 MiB free");
        gateway.admin().call(503, "GET", "/readyz", "");
        model.assertReadable(gateway);

        disk.makeRoom();
        Eventually.until(
                "writes succeed again",
                () -> catchThrowableOfType(S3Exception.class, () -> model.put(gateway, "after", KIB)) == null);
        gateway.admin().get("/readyz");

        disk.fill();
        gateway.kill();
        sandbox.failToServe().assertRefusal("No space left");
        disk.makeRoom();
        model.assertReadable(sandbox.serve());
    }

    private SmallDisk diskFor(String cloud) throws IOException {
        SmallDisk disk = SmallDisk.mount(sandbox, sandbox.path("disks/" + cloud), 16);
        layout.directory(cloud, Files.createDirectory(disk.root().resolve("strew")));
        return disk;
    }
}
