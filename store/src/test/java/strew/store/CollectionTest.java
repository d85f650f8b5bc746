package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.DAMAGED;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.PLAIN;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.store.config.CloudConfig;
import strew.store.engine.Histories;

class CollectionTest extends StoreTest {
    private static final byte[] DATA = random(1, 1_000_000);

    /// The plan takes a block's chunks to be equally long, so there it is only an estimate.
    @ParameterizedTest
    @CsvSource({"0, 100, 105", "1048576, 85, 115"})
    void sparseAndSmallPacksAreMergedAsTheDryRunSaid(int blockSize, int leastPercent, int mostPercent) {
        test.pools = List.of(test.pools.getFirst().withBlockSize(blockSize));
        test.start();
        test.put("whole", DATA);
        test.put("part", Arrays.copyOf(DATA, 250_000));
        IntStream.range(0, 20).forEach(i -> test.put("small" + i, random(i + 9, 500)));
        test.delete("whole");
        long before = test.packBytes();
        Maintenance.CollectReport plan =
                test.store.maintenance().collect(new Maintenance.CollectOptions(Duration.ZERO, true), Progress.NONE);
        assertThat(test.packBytes()).isEqualTo(before);

        Maintenance.CollectReport done = test.collect();
        assertThat(done.rewrittenPacks()).isEqualTo(plan.rewrittenPacks());
        assertThat(test.packBytes())
                .isEqualTo(before - done.reclaimedBytes())
                .isBetween(plan.liveBytes() * leastPercent / 100, plan.liveBytes() * mostPercent / 100);
        assertThat(test.files("a", "packs")).hasSize(2);
        assertThat(test.get("part")).isEqualTo(Arrays.copyOf(DATA, 250_000));
        assertThat(test.collect().rewrittenPacks()).isZero();
    }

    @Test
    void openReadsOpenUploadsAndUncommittedWritesKeepTheirData() throws InterruptedException {
        test.put("read", DATA);
        test.put("dead", random(2, 100_000));
        test.delete("dead");
        String id =
                test.store.uploads().create(BUCKET, "upload", new TreeMap<>()).id();
        try (Draft part = test.draft(BUCKET, random(3, 100_000))) {
            test.store.uploads().putPart(part, "upload", id, 1, PLAIN);
        }
        try (OpenObject object = test.store.objects().open(BUCKET, "read")) {
            test.delete("read");
            CountDownLatch waiting = new CountDownLatch(1);
            Thread collector;
            try (Draft revived = test.draft(BUCKET, random(2, 100_000))) {
                collector = Thread.startVirtualThread(() -> test.store
                        .maintenance()
                        .collect(new Maintenance.CollectOptions(Duration.ZERO, false), (step, _, _) -> {
                            if (step.equals("waiting for earlier writes")) {
                                waiting.countDown();
                            }
                        }));
                waiting.await();
                assertThat(collector.join(Duration.ofMillis(500))).isFalse();
                test.store.objects().put(revived, "revived", PLAIN, Precondition.NONE);
            }
            collector.join();
            assertThat(TestStore.read(object, 0, DATA.length)).isEqualTo(DATA);
        }
        test.store
                .uploads()
                .complete(
                        BUCKET,
                        "upload",
                        id,
                        "tenant",
                        (_, _) -> new Uploads.Assembly(List.of(1), PLAIN),
                        Precondition.NONE);
        assertThat(test.get("upload")).isEqualTo(random(3, 100_000));
        assertThat(test.get("revived")).isEqualTo(random(2, 100_000));
    }

    /// Collection does not wait for a write that begins this late, so the write must not rely on condemned packs.
    @Test
    void aPushStoresAgainWhatItCopiesFromACondemnedPack() {
        byte[] part = Arrays.copyOf(DATA, 250_000);
        test.put("whole", DATA);
        test.put("base", part);
        test.delete("whole");
        AtomicLong stored = new AtomicLong();
        test.store.maintenance().collect(new Maintenance.CollectOptions(Duration.ZERO, false), (step, _, _) -> {
            if (step.equals("waiting for earlier writes") && stored.get() == 0) {
                long before = test.packBytes();
                try (OpenObject base = test.store.objects().open(BUCKET, "base");
                        Splice push = test.store.objects().splice(BUCKET, "tenant", part.length)) {
                    push.copy(base, 0, part.length, _ -> {});
                    test.store.objects().put(push, "pushed", PLAIN, Precondition.NONE);
                }
                stored.set(test.packBytes() - before);
            }
        });

        assertThat(stored).hasValueGreaterThan(part.length);
        assertThat(test.get("pushed")).isEqualTo(part);
    }

    @Test
    void blobsOutliveTheirPackByTheGrace() {
        test.put("k", DATA);
        test.delete("k");
        Histories.drop(test.store);
        long stored = test.packBytes();
        Maintenance.CollectReport report = test.store
                .maintenance()
                .collect(new Maintenance.CollectOptions(Duration.ofHours(1), false), Progress.NONE);
        assertThat(report.waitingBytes()).isEqualTo(stored).isEqualTo(test.packBytes());
        assertThat(test.start().collect().deletedBytes()).isEqualTo(stored);
        assertThat(test.packBytes()).isZero();
    }

    @Test
    void aMarkThatCannotReadARecipeDeletesNothing() {
        test.put("k", random(3, 3_000_000)); // One block would need no recipe chunk.
        test.close();
        TestStore.remove(root.resolve("state/recipes"));
        test.fillWithNoise("a", "packs");
        test.fillWithNoise("b", "packs");
        test.start().put("dead", random(2, 1000));
        test.delete("dead");
        long stored = test.packBytes();
        assertFails(DAMAGED, "deletes nothing", test::collect);
        assertThat(test.packBytes()).isEqualTo(stored);
    }

    @Test
    void aSecondCopyStaysIfTheFirstTurnsOutToBeLost() {
        test.put("k", DATA);
        test.fillWithNoise("a", "packs");
        test.fillWithNoise("b", "packs");
        test.store.buckets().create("theirs", "them", "another tenant");
        test.put("theirs", "k", DATA);
        test.collect();
        assertThat(test.get("theirs", "k")).isEqualTo(DATA);
    }

    @Test
    void packsAreSparedWhileTheyWouldBeBilledAnyway() {
        test.eachCloud = cloud -> new CloudConfig(
                cloud.name(),
                cloud.cloud(),
                true,
                0,
                Duration.ofDays(cloud.name().equals("c") ? 90 : 0),
                true);
        test.start().put("k", DATA);
        test.delete("k");
        long stored = test.packBytes();
        assertThat(test.collect().sparedPacks())
                .isEqualTo(test.files("a", "packs").size());
        assertThat(test.packBytes()).isEqualTo(stored);
    }

    @Test
    void onlyStraysOfThisOrAnEarlierEpochAreDeleted() throws IOException {
        Path folder = Files.createDirectories(test.cloud("a").resolve("packs/ab"));
        List<Path> kept = List.of(folder.resolve("0".repeat(22) + "-00000099"), folder.resolve("notes.txt"));
        for (Path file : Iterables.concat(kept, List.of(folder.resolve("0".repeat(22) + "-00000001")))) {
            Files.write(file, DATA);
        }
        test.collect();
        assertThat(test.files("a", "packs")).isEqualTo(kept);
    }
}
