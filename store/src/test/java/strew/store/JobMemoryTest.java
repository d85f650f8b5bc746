package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.random;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.config.DedupScope;
import strew.store.config.PoolConfig;
import strew.store.pack.IndexRows;
import strew.store.pack.Indexer;
import strew.store.pack.Pack;
import strew.store.pack.PackRows;

/// Jobs take many small things in steps that fit the memory budget, and the result is the same.
@Tag("slow")
class JobMemoryTest {
    private static final byte[] DATA = random(1, 1_500_000);

    @TempDir
    Path root;

    @AutoClose
    private TestStore test;

    private final LongAccumulator largest = new LongAccumulator(Math::max, 0);

    @BeforeEach
    void openWithTinyChunks() {
        test = new TestStore(root, 2, 3);
        test.pools = List.of(new PoolConfig(
                        "default",
                        test.cloudNames,
                        2,
                        PoolConfig.DEFAULT_SCHEME,
                        256,
                        DedupScope.TWO_STAGE,
                        PoolConfig.EMBEDDED_KEY_SOURCE,
                        null)
                .withBlockSize(0));
        budget(64 << 20);
        test.start().withBucket();
    }

    private void budget(long bytes) {
        test.tuning =
                TestStore.TUNING.withMemoryBudget(bytes).withRecipeCacheBytes(0).withPackBytes(4 << 20);
    }

    private void beforeEachBatch(Consumer<Batch> action) {
        HookedCatalog.restart(test, new HookedCatalog.Hook() {
            @Override
            public void beforeApply(Batch batch) {
                action.accept(batch);
            }
        });
    }

    private static long indexed(Batch batch) {
        return batch.reads().stream().filter(Table.INDEX::holds).count();
    }

    @Test
    void manySmallPacksAreCollectedInPartsAsTheDryRunSaid() {
        int packs = 120;
        IntStream.range(0, packs).forEach(i -> test.put("key" + i, random(i, 50)));
        budget(128 << 10);
        beforeEachBatch(batch -> largest.accumulate(
                batch.writes().keySet().stream().filter(Table.CONDEMNED::holds).count()));

        var dry = test.store.maintenance().collect(new Maintenance.CollectOptions(Duration.ZERO, true), Progress.NONE);
        assertThat(dry.rewrittenPacks()).isEqualTo(packs);
        assertThat(test.collect().rewrittenPacks()).isGreaterThanOrEqualTo(packs);
        assertThat(largest.get()).isBetween(1L, packs / 2L);
        assertThat(test.files("a", "packs")).hasSizeLessThan(packs / 6);
        IntStream.range(0, packs).forEach(i -> assertThat(test.get("key" + i)).isEqualTo(random(i, 50)));
    }

    @Test
    void packsThatCollectionFilledWithTinyChunksAreNotMergedAgain() {
        byte[] half = Arrays.copyOf(DATA, DATA.length / 2);
        test.put("key", DATA);
        test.put("key", half);
        budget(8 << 20);
        beforeEachBatch(batch -> largest.accumulate(indexed(batch)));

        assertThat(test.collect().rewrittenPacks()).isPositive();
        assertThat(largest.get()).isBetween(1000L, 1200L);
        assertThat(test.collect().rewrittenPacks()).isZero();
        assertThat(test.get("key")).isEqualTo(half);
    }

    @Test
    void aLongTableThatWasIndexedInPartIsFinishedWithNoChunkTwice() {
        test.put("key", DATA);
        long chunks = 0;
        try (Catalog catalog = HookedCatalog.ofStopped(test)) {
            Transaction forget = new Transaction(catalog);
            catalog.rows(Table.INDEX.key()).forEach(row -> forget.delete(row.key()));
            for (Pack pack : PackRows.all(catalog)) {
                Indexer.enqueue(forget, pack.id());
                chunks += pack.chunks();
            }
            catalog.apply(forget.batch());
        }
        AtomicInteger longBatches = new AtomicInteger();
        beforeEachBatch(batch -> {
            largest.accumulate(indexed(batch));
            if (indexed(batch) > 1000 && longBatches.incrementAndGet() >= 2) {
                throw new StoreException(StoreException.Reason.UNAVAILABLE, "injected");
            }
        });
        TestStore.eventually(() -> longBatches.get() >= 2);
        assertThat(largest.get()).isLessThan(chunks / 2);

        test.start().scrub(0, true);
        assertThat(test.get("key")).isEqualTo(DATA);
        try (Catalog catalog = HookedCatalog.ofStopped(test)) {
            assertThat(Indexer.incomplete(catalog)).isFalse();
            assertThat(catalog.rows(Table.INDEX.key()))
                    .hasSize((int) chunks)
                    .allMatch(row -> IndexRows.copiesIn(row) == 1);
        }
    }
}
