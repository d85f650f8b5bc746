package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.DAMAGED;
import static strew.store.StoreException.Reason.REFUSED;
import static strew.store.StoreException.Reason.UNAVAILABLE;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.config.CloudConfig;

@Tag("slow")
class CloudLossTest extends StoreTest {
    private static final byte[] DATA = random(1, 1_500_000);

    @ParameterizedTest
    @CsvSource({"3, 4, a", "3, 4, d", "2, 4, ac", "3, 6, ace", "1, 3, ab", "4, 8, adfg"})
    void readsGetPastLiarsAndRepairUndoesTheirLies(int k, int n, String liars) {
        another(k, n).start().withBucket().put("k", DATA);
        test.close();
        TestStore.remove(test.root.resolve("state/recipes"));
        List<String> names = List.of(liars.split("", liars.length()));
        names.forEach(name -> test.fillWithNoise(name, "packs"));
        assertThat(test.start().get("k")).isEqualTo(DATA);
        assertThat(test.scrub(1, true).clean()).isTrue();
        test.cloudNames.stream()
                .filter(name -> !names.contains(name))
                .limit(n - k)
                .forEach(test::toggle);
        assertThat(test.get("k")).isEqualTo(DATA);
    }

    @Test
    void withTooFewCloudsNothingIsCalledAbsentAndNothingIsHarmed() {
        test.put("k", DATA);
        test.toggle("a");
        test.toggle("c");
        assertFails(UNAVAILABLE, "needs 3 of its 4 clouds", () -> test.get("k"));
        assertFails(UNAVAILABLE, "3 of", () -> test.put("k", random(2, 10)));
        assertFails(UNAVAILABLE, "3 of", () -> test.delete("k"));
        assertThat(test.start().store.objects().head(BUCKET, "k").size()).isEqualTo(DATA.length);
        test.toggle("a");
        test.toggle("c");
        assertThat(test.get("k")).isEqualTo(DATA);
        assertThat(test.scrub(1, false).damagedBlobs()).isZero();
    }

    @Test
    void nothingIsWrittenWhereADiskIsNotMounted() {
        test.toggle("b");
        test.createCloud("b");
        test.put("k", DATA);
        assertThat(test.files("b", "")).isEmpty();
        StoreStatus status = test.store.status();
        assertThat(status.degradedPacks()).isEqualTo(status.packs());
        assertThat(status.clouds().get(1).problem()).contains("strew cloud replace b");
    }

    @Test
    void whatACloudMissedIsRepairedUnasked() {
        test.toggle("b");
        test.put("k", DATA);
        test.toggle("b");
        TestStore.eventually(() -> test.store.status().degradedPacks() == 0
                && test.files("b", "journal").size()
                        == test.files("a", "journal").size());
        test.toggle("a");
        assertThat(test.get("k")).isEqualTo(DATA);
    }

    @Test
    void scrubNamesWhatIsLostAndWritingItAgainHealsIt() {
        test.put("lost", DATA);
        test.fillWithNoise("a", "packs");
        test.files("b", "packs").forEach(TestStore::remove);
        test.put("fine", random(2, 50_000));
        List<Maintenance.LostObject> lost = new ArrayList<>();
        assertThat(test.store
                        .maintenance()
                        .scrub(new Maintenance.ScrubOptions(1, true), lost::add, Progress.NONE)
                        .clean())
                .isFalse();
        assertThat(lost).containsExactly(new Maintenance.LostObject(BUCKET, "lost", null, null));
        assertFails(DAMAGED, "strew scrub", () -> test.get("lost"));

        test.put("again", DATA);
        assertThat(test.get("lost")).isEqualTo(DATA);
        assertThat(test.scrub(1, true).clean()).isTrue();
        test.collect();
        assertThat(test.store.status().degradedPacks()).isZero();
        assertThat(test.get("lost")).isEqualTo(DATA);
    }

    @Test
    void aPackHurtInDifferentPlacesOnTwoCloudsIsSalvaged() throws IOException {
        byte[] bytes = random(3, 200_000);
        test.put("k", bytes);
        for (String cloud : List.of("a", "b")) {
            Path blob = Collections.max(
                    test.files(cloud, "packs"),
                    Comparator.comparingLong(file -> file.toFile().length()));
            byte[] content = Files.readAllBytes(blob);
            content[cloud.equals("a") ? 10 : 40_000] ^= 1;
            Files.write(blob, content);
        }
        assertThat(test.scrub(1, true).clean()).isTrue();
        test.toggle("c");
        assertThat(test.get("k")).isEqualTo(bytes);
    }

    @Test
    void deepScrubsOfAFractionCoverEverythingInTurn() {
        IntStream.range(0, 12).forEach(i -> test.put("k" + i, random(i, 1000)));
        long read = IntStream.range(0, 4)
                .mapToLong(_ -> test.scrub(0.25, false).bytesRead())
                .sum();
        assertThat(read).isEqualTo(test.packBytes());
        assertThat(test.scrub(0, false).bytesRead()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplacedCloudIsCopiedIfItCanBeAndElseRebuilt(boolean oldIsReadable) {
        test.put("k", DATA);
        long blobs = test.files("b", "packs").size();
        if (!oldIsReadable) {
            test.toggle("b");
        }
        test.createCloud("new");
        Maintenance.ReplaceReport report =
                test.store.maintenance().replaceCloud(TestStore.cloudAt("b", test.cloud("new")), Progress.NONE);
        assertThat(report)
                .isEqualTo(
                        oldIsReadable
                                ? new Maintenance.ReplaceReport(blobs, 0, 0)
                                : new Maintenance.ReplaceReport(0, blobs, 0));
        test.toggle("a");
        assertThat(test.get("k")).isEqualTo(DATA);
        if (oldIsReadable) {
            assertThat(test.start().store.status().clouds().get(1).problem()).contains("has been replaced");
        }
    }

    @Test
    void aRebuildsEstimateCountsTheRemoteCloudThatStandsInForTheLostOne() {
        test.eachCloud = cloud -> new CloudConfig(
                cloud.name(),
                cloud.cloud(),
                !cloud.name().equals("d"),
                cloud.name().equals("d") ? 1 : 0,
                Duration.ZERO,
                true);
        test.start().put("k", DATA);
        long each = test.packBytes() / 4;
        test.toggle("b");
        test.createCloud("new");
        AtomicLong estimate = new AtomicLong();
        test.store.maintenance().replaceCloud(TestStore.cloudAt("b", test.cloud("new")), new Progress() {
            @Override
            public void step(String step, long done, long total) {}

            @Override
            public void estimate(long downloadBytes) {
                estimate.addAndGet(downloadBytes);
            }
        });
        assertThat(estimate).hasValue(each);
    }

    @Test
    void aCloudCanBeReplacedWhileItsLossBlocksTheJournal() {
        another(1, 2).start().withBucket().put("k", DATA);
        TestStore.remove(test.cloud("b"));
        test.createCloud("b");
        assertFails(UNAVAILABLE, "2 of the clouds", () -> test.start().put("new", DATA));
        test.store.maintenance().replaceCloud(TestStore.cloudAt("b", test.cloud("b")), Progress.NONE);
        test.put("new", DATA);
        test.toggle("a");
        assertThat(test.get("k")).isEqualTo(DATA);
    }

    @Test
    void aReplacementNeverTakesAnotherCloudsPlace() {
        assertFails(
                REFUSED,
                "same place as cloud a",
                () -> test.store.maintenance().replaceCloud(TestStore.cloudAt("b", test.cloud("a")), Progress.NONE));
        try (TestStore other = new TestStore(root.resolve("other"), 1, 1).start()) {
            assertFails(
                    REFUSED,
                    "another store",
                    () -> test.store
                            .maintenance()
                            .replaceCloud(TestStore.cloudAt("b", other.cloud("a")), Progress.NONE));
        }
        assertThat(test.store.status().clouds()).allMatch(StoreStatus.CloudStatus::up);
    }
}
