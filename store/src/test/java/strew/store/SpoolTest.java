package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.cloud.CloudException.Kind.FULL;
import static strew.store.StoreException.Reason.UNAVAILABLE;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.eventually;
import static strew.store.TestStore.random;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.cloud.CloudException;
import strew.store.config.DedupScope;
import strew.store.config.PoolConfig;
import strew.store.runtime.SystemHost;
import strew.store.usage.Vitals;

/// Writes that only k clouds take.
@Tag("slow")
class SpoolTest extends StoreTest {
    private static final byte[] DATA = random(1, 1_500_000);
    private static final byte[] MORE = random(2, 1_500_000);

    private final Set<String> full = ConcurrentHashMap.newKeySet();
    private final Set<String> slow = ConcurrentHashMap.newKeySet();
    private final AtomicInteger downloads = new AtomicInteger();

    @BeforeEach
    void hookTheClouds() {
        test.eachCloud = HookedCloud.with((cloud, call) -> {
            downloads.addAndGet(call.startsWith("get packs/") ? 1 : 0);
            HookedCloud.failIf(full.contains(cloud) && call.startsWith("put packs/"), FULL);
            if (slow.contains(cloud) && call.startsWith("put packs/")) {
                try {
                    new SystemHost().sleep(Duration.ofMillis(400));
                } catch (StoreException _) {
                    throw new CloudException(CloudException.Kind.CANCELLED, "cancelled");
                }
            }
        });
        startWithSpool(1 << 30);
    }

    /// With no recipe cache, which would hide the loss of a recipe pack.
    private void startWithSpool(long bytes) {
        test.tuning = TestStore.TUNING
                .withRecipeCacheBytes(0)
                .withWriteDeadline(Duration.ofMillis(50))
                .withSpoolBytes(bytes);
        test.start();
    }

    private void setWriteQuorum(int quorum) {
        test.pools = List.of(new PoolConfig(
                "default",
                test.cloudNames,
                3,
                PoolConfig.DEFAULT_SCHEME,
                4096,
                DedupScope.TWO_STAGE,
                PoolConfig.EMBEDDED_KEY_SOURCE,
                quorum));
    }

    private void toggle(String cloud) {
        test.toggle(cloud);
        var _ = test.store.status();
    }

    private Vitals vitals() {
        return test.store.meters().vitals();
    }

    @Test
    void aWriteInAnOutageSurvivesTheLossOfAnotherCloudAlsoAfterARestart() {
        toggle("d");
        test.put("k", DATA);
        toggle("a");
        assertThat(test.get("k")).isEqualTo(DATA);
        assertThat(test.start().get("k")).isEqualTo(DATA);

        toggle("d");
        eventually(() -> test.spooled().isEmpty());
        assertThat(test.get("k")).isEqualTo(DATA);
    }

    @Test
    void repairPlacesSpooledBlobsWithNoDownload() {
        toggle("b");
        test.put("k", DATA);
        long packs = test.store.status().packs();
        assertThat(test.spooled()).hasSize((int) packs);
        assertThat(vitals().packsWithoutSpare()).isEqualTo(packs);
        assertThat(vitals().spoolBytes()).isGreaterThan(DATA.length / 3);
        assertThat(test.store.status().warnings()).anyMatch(warning -> warning.contains("no spare blob"));

        toggle("b");
        eventually(() -> vitals().spoolBytes() == 0);
        assertThat(downloads).hasValue(0);
        assertThat(test.spooled()).isEmpty();
        assertThat(vitals().packsWithoutSpare()).isZero();
        assertThat(test.scrub(1, false).damagedBlobs()).isZero();
    }

    @Test
    void whatAFullCloudRefusedIsNotLostWithAnotherCloudsBlobs() {
        full.add("d");
        test.put("k", DATA);
        full.add("a");
        test.files("a", "packs").forEach(TestStore::remove);

        Maintenance.ScrubReport report = test.scrub(1, false);
        assertThat(report.lostObjects()).isZero();
        assertThat(vitals().lostPacks()).isZero();
        assertThat(vitals().spareClouds()).containsEntry("default", 0);
        assertThat(test.get("k")).isEqualTo(DATA);

        List<Path> spooled = test.spooled();
        test.close();
        spooled.forEach(TestStore::remove);
        assertThat(test.start().store.meters().vitals().lostPacks()).isEqualTo(spooled.size());
    }

    @Test
    void aCloudThatIsReplacedDuringTheOutageIsRebuiltWithTheSpoolsHelp() {
        toggle("d");
        test.put("k", DATA);
        toggle("a");
        test.createCloud("new");
        Maintenance.ReplaceReport report =
                test.store.maintenance().replaceCloud(TestStore.cloudAt("a", test.cloud("new")), Progress.NONE);
        assertThat(report)
                .isEqualTo(new Maintenance.ReplaceReport(0, test.spooled().size(), 0));
        toggle("b");
        assertThat(test.get("k")).isEqualTo(DATA);
    }

    @Test
    void aRecoveryIntoTheSameDirectoryUsesTheSpool() {
        full.add("d");
        test.put("k", DATA);
        test.close();
        TestStore.remove(test.root.resolve("state/catalog"));
        test.toggle("a");
        assertThat(test.recover(test.root.resolve(test.keyFile), false).warnings())
                .noneMatch(warning -> warning.contains("cannot be read"));
        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void aWriteDoesNotCountOnAPackThatHasLostItsSpare() {
        toggle("d");
        test.put("first", DATA);
        long packs = test.store.status().packs();
        test.put("deduplicated", DATA);
        assertThat(test.store.status().packs()).isEqualTo(packs);

        test.recover(test.loseGateway(), false);
        assertThat(test.start().get("first")).isEqualTo(DATA);
        test.put("again", DATA);
        test.collect();
        test.start();
        toggle("a");
        assertThat(test.get("again")).isEqualTo(DATA);
    }

    @Test
    void dataThatAllCloudsHoldIsNotStoredAgainInAnOutage() {
        test.put("first", DATA);
        eventually(
                () -> test.store.status().degradedPacks() == 0 && test.spooled().isEmpty());
        toggle("d");
        test.put("again", DATA);
        assertThat(test.spooled()).isEmpty();
    }

    @Test
    void aFullSpoolRefusesWritesUntilTheCloudIsBack() {
        startWithSpool(700_000);
        toggle("d");
        test.put("k", DATA);
        assertThat(vitals().refusals()).singleElement().asString().contains("spool_size");
        test.start();
        assertFails(UNAVAILABLE, "`spool_size`", () -> test.put("k", MORE));
        assertThat(test.spooled().stream()
                        .mapToLong(file -> file.toFile().length())
                        .sum())
                .isLessThanOrEqualTo(700_000);
        assertThat(test.get("k")).isEqualTo(DATA);

        toggle("d");
        test.put("k", MORE);
        assertThat(vitals().refusals()).isEmpty();
    }

    @Test
    void aSpoolThatCannotBeWrittenRefusesTheWrite() throws IOException {
        Files.writeString(test.root.resolve("state/spool"), "in the way");
        toggle("d");
        assertFails(UNAVAILABLE, "The spool in state/ cannot be used", () -> test.put("k", DATA));
        setWriteQuorum(3);
        test.start().put("k", DATA);
    }

    @Test
    void anOperatorsWriteQuorumLetsWritesGoOnWithoutRoom() {
        setWriteQuorum(3);
        startWithSpool(700_000);
        toggle("d");
        test.put("spooled", DATA);
        test.put("bare", MORE);
        assertThat(vitals().refusals()).isEmpty();
        assertThat(test.get("bare")).isEqualTo(MORE);
        toggle("a");
        assertThat(test.get("spooled")).isEqualTo(DATA);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1 << 30})
    void aSlowCloudIsSpooledForOrElseWaitedFor(int room) {
        startWithSpool(room);
        slow.add("d");
        test.put("k", random(3, 100_000));
        full.add("d");
        slow.clear();
        toggle("a");
        assertThat(test.get("k")).isEqualTo(random(3, 100_000));
    }

    @Test
    void aPoolWithNothingToSpareNeedsNoSpool() {
        test.pools = List.of(test.pools.getFirst(), TestStore.pool("bare", 2, List.of("a", "b"), DedupScope.TWO_STAGE));
        startWithSpool(0);
        test.store.maintenance().moveBucket(BUCKET, "bare", Progress.NONE);
        test.put("k", DATA);
        long bytes = test.packBytes();
        test.put("again", DATA);
        assertThat(test.packBytes()).isEqualTo(bytes);
        assertThat(vitals().packsWithoutSpare()).isZero();
        assertThat(vitals().refusals()).isEmpty();
    }

    @Test
    void aMoveIsSpooledButLeavesRoomForClients() {
        test.pools = List.of(test.pools.getFirst(), TestStore.pool("other", 3, test.cloudNames, DedupScope.TWO_STAGE));
        startWithSpool(600_000);
        for (int i = 0; i < 40; i++) {
            test.put("k" + i, random(i, 50_000));
        }
        eventually(() -> test.spooled().isEmpty());
        toggle("d");
        assertFails(
                UNAVAILABLE,
                "kept for clients",
                () -> test.store.maintenance().moveBucket(BUCKET, "other", Progress.NONE));
        test.put("client", random(99, 100_000));
        toggle("a");
        assertThat(test.get("k0")).isEqualTo(random(0, 50_000));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDamagedSpoolIsFoundAndRebuilt(boolean byScrub) throws IOException {
        toggle("d");
        test.put("k", DATA);
        Path file = test.spooled().getFirst();
        byte[] right = Files.readAllBytes(file);
        Files.write(file, random(4, right.length));
        if (byScrub) {
            test.scrub(0, true);
        } else {
            assertThat(test.get("k")).isEqualTo(DATA);
        }
        eventually(() -> Arrays.equals(TestStore.io(() -> Files.readAllBytes(file)), right));
    }

    @Test
    void aDamagedSpoolIsNeverPlaced() throws IOException {
        toggle("d");
        test.put("k", DATA);
        for (Path file : test.spooled()) {
            Files.write(file, random(4, (int) Files.size(file)));
        }
        toggle("d");
        eventually(() -> test.spooled().isEmpty());
        assertThat(test.scrub(1, false).damagedBlobs()).isZero();
    }

    @Test
    void blobsGoWithTheirPacksAndAfterACrash() throws IOException {
        toggle("d");
        test.put("k", DATA);
        List<Path> needed = test.spooled();
        test.close();
        Files.write(test.root.resolve("state/spool/" + "0".repeat(31) + "1.3"), new byte[100]);
        test.start();
        eventually(() -> test.spooled().equals(needed));

        test.delete("k");
        test.collect();
        eventually(() -> test.spooled().isEmpty() && vitals().spoolBytes() == 0);
    }
}
