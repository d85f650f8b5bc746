package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.DAMAGED;
import static strew.store.StoreException.Reason.NO_SUCH_KEY;
import static strew.store.StoreException.Reason.READ_ONLY;
import static strew.store.StoreException.Reason.REFUSED;
import static strew.store.StoreException.Reason.UNAVAILABLE;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import com.google.common.io.MoreFiles;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.store.config.DedupScope;
import strew.store.engine.Store;

@Tag("slow")
class RecoveryTest extends StoreTest {
    private static final byte[] DATA = random(1, 700_000);

    @Test
    void checkpointsKeepTheJournalShortAndRecoverWhole() {
        test.tuning = TestStore.TUNING.withRecipeCacheBytes(0).withCheckpointBytes(500_000);
        test.start().put("large", DATA);
        IntStream.range(0, 60).forEach(i -> test.put("k" + i % 20, random(i, 100)));
        test.delete("k0");
        TestStore.eventually(() -> test.files("a", "journal").size() < 10);
        StoreStatus before = test.store.status();
        Path key = test.loseGateway();
        assertFails(REFUSED, "strew recover", test::start);
        test.toggle("b");

        assertThat(test.recover(key, false).objects()).isEqualTo(20);
        assertThat(test.start().store.status().storedBytes()).isEqualTo(before.storedBytes());
        assertThat(test.get("large")).isEqualTo(DATA);
        assertThat(test.get("k19")).isEqualTo(random(59, 100));
        assertFails(NO_SUCH_KEY, "key", () -> test.get("k0"));
        long stored = test.packBytes();
        test.put("again", DATA);
        assertThat(test.packBytes()).isEqualTo(stored);
    }

    @Test
    void theOldGatewayStopsAndCannotStartAgain() {
        Store old = test.store;
        test.store = null;
        test.state = "new state";
        test.recover(root.resolve("recovery.key"), false);
        assertFails(UNAVAILABLE, "Another gateway", () -> old.objects().delete(BUCKET, "absent", Precondition.NONE));
        assertFails(UNAVAILABLE, "Another gateway", () -> old.objects().head(BUCKET, "absent"));
        old.close();
        List<Path> epochs = test.files("a", "epochs");
        test.state = "state";
        assertFails(REFUSED, "behind the clouds", test::start);
        assertThat(test.files("a", "epochs")).isEqualTo(epochs);
        assertThat(test.recover(root.resolve("recovery.key"), false).warnings())
                .singleElement()
                .asString()
                .contains("catalog.before-");
        test.start().put("k", DATA);
    }

    @Test
    void withTooFewForTheJournalItCanOnlyBeReadAndWritesNothing() {
        another(2, 4).start().withBucket().put("k", DATA);
        Path key = test.loseGateway();
        test.toggle("a");
        test.toggle("d");
        List<Path> files = test.files("b", "");
        assertFails(UNAVAILABLE, "--read-only", () -> test.recover(key, false));
        assertThat(test.recover(key, true).warnings()).noneMatch(warning -> warning.contains("newest"));
        assertThat(test.start().get("k")).isEqualTo(DATA);
        assertFails(READ_ONLY, "read-only", () -> test.delete("k"));
        assertFails(READ_ONLY, "read-only", test::collect);
        assertThat(test.files("b", "")).isEqualTo(files);

        test.loseGateway();
        test.toggle("b");
        assertThat(test.recover(key, true).warnings())
                .anyMatch(warning -> warning.contains("newest writes may be missing"));
        assertFails(UNAVAILABLE, "table", () -> test.start().get("k"));
        test.toggle("a");
        TestStore.eventually(
                () -> test.store.status().warnings().stream().noneMatch(warning -> warning.contains("tables")));
        assertThat(test.get("k")).isEqualTo(DATA);
    }

    @Test
    void theObjectsThatCannotBeReadAreCounted() {
        test.put("whole", DATA);
        test.put("empty", new byte[0]);
        List<Path> earlier = test.files("a", "packs");
        test.put("broken", Bytes.concat(DATA, random(2, 50_000)));
        Path key = test.loseGateway();
        // Its new data goes from one cloud, and its recipe stays.
        TestStore.remove(test.files("a", "packs").stream()
                .filter(pack -> !earlier.contains(pack))
                .max(Comparator.comparingLong(pack -> pack.toFile().length()))
                .orElseThrow());
        assertThat(test.recover(key, true).complete()).isTrue();

        test.loseGateway();
        test.toggle("b");
        assertThat(test.recover(key, true).unreadable()).isOne();
        assertThat(test.start().get("whole")).isEqualTo(DATA);

        test.loseGateway();
        test.toggle("c");
        RecoveryReport report = test.recover(key, true);
        assertThat(List.of(report.objects(), report.unreadable())).containsExactly(3L, 2L);
        assertThat(report.mayLackWrites()).isFalse();
    }

    @Test
    void aGapInTheJournalIsNeverSkipped() {
        test.put("before", DATA);
        int segment = test.files("a", "journal").size();
        test.put("in the gap", DATA);
        test.put("after", DATA);
        Path key = test.loseGateway();
        test.cloudNames.forEach(
                cloud -> TestStore.remove(test.files(cloud, "journal").get(segment)));
        assertFails(DAMAGED, "--read-only", () -> test.recover(key, false));
        RecoveryReport report = test.recover(key, true);
        assertThat(report.warnings()).anyMatch(warning -> warning.contains("after that gap"));
        assertThat(report.complete()).isFalse();
        assertThat(test.start().get("before")).isEqualTo(DATA);
        assertThat(test.store.status().objects()).isOne();
    }

    @Test
    void aJournalLostFromEveryCloudIsWrittenAgainFromTheCatalog() {
        test.put("k", DATA);
        test.cloudNames.forEach(cloud -> test.fillWithNoise(cloud, "journal"));
        assertThat(test.scrub(1, true).clean()).isTrue();
        test.recover(test.loseGateway(), false);
        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void aNewerFormatIsRefusedAsSuch() throws IOException {
        Path key = test.loseGateway();
        for (String cloud : test.cloudNames) {
            Path segment = test.files(cloud, "journal").getLast();
            byte[] bytes = Files.readAllBytes(segment);
            bytes[4]++;
            Files.write(segment, bytes);
        }
        assertFails(REFUSED, "use a newer strew", () -> test.recover(key, false));
    }

    @Test
    void escrowNeedsKCloudsAndNoKeyAndGoesWhenTurnedOff() {
        test.escrow = true;
        test.start().put("k", DATA);
        TestStore.eventually(() -> test.files("d", "escrow").size() == 1);
        test.loseGateway();
        test.fillWithNoise("a", "escrow");
        test.toggle("b");
        assertFails(REFUSED, "--recovery-key", () -> test.recover(null, true));
        test.toggle("b");
        test.recover(null, false);
        test.escrow = false;
        assertThat(test.start().get("k")).isEqualTo(DATA);
        TestStore.eventually(() -> test.cloudNames.stream()
                .allMatch(cloud -> test.files(cloud, "escrow").isEmpty()));
    }

    @Test
    void aDiskImageDoesNotTakeTheOriginalsWritesForItsOwn() throws IOException {
        test.put("k", DATA);
        Path image = Files.createDirectories(root.resolve("image/catalog"));
        for (Path file : MoreFiles.listFiles(root.resolve("state/catalog"))) {
            Files.copy(file, image.resolve(file.getFileName()));
        }
        test.delete("k");
        test.close();
        // With no cloud in sight it starts, and a new pool is a transaction of its own.
        test.cloudNames.forEach(test::toggle);
        test.state = "image";
        test.pools = List.of(test.pools.getFirst(), TestStore.pool("new", 3, test.cloudNames, DedupScope.GLOBAL));
        test.start();
        assertFails(UNAVAILABLE, "catalog is current", () -> test.get("absent, as far as it knows"));
        test.cloudNames.forEach(test::toggle);
        test.store.status();
        assertFails(UNAVAILABLE, "behind the clouds", () -> test.put("other", DATA));
    }
}
