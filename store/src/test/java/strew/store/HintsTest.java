package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.random;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Table;
import strew.store.config.DedupScope;
import strew.store.pack.Hints;
import strew.store.pack.IndexRows;

/// The hints follow the index, and a pool that has none gets them with no loss of deduplication.
class HintsTest {
    private static final Key UNFINISHED = Table.HINT.key().with("u").withInt(1);
    /// Three steps' worth of chunks.
    private static final byte[] DATA = random(1, 5_000_000);

    @TempDir
    private Path root;

    private TestStore test;

    @BeforeEach
    void createStore() {
        test = new TestStore(root, 1, 1);
    }

    @AfterEach
    void closeStore() {
        test.close();
    }

    @Test
    void anUpgradeThatStopsAtEachStepGoesOnAndLosesNoDeduplication() {
        fill(DedupScope.TWO_STAGE);
        long stored = test.packBytes();
        try (Catalog catalog = HookedCatalog.ofStopped(test)) {
            Batch toFormat1 = new Batch();
            catalog.rows(Table.HINT.key()).forEach(row -> toFormat1.write(row.key(), null));
            catalog.apply(toFormat1);
        }
        int starts = 0;
        for (boolean complete = false; !complete; starts++) {
            runOneStep();
            test.put("again", DATA);
            assertThat(test.packBytes()).isEqualTo(stored);
            try (Catalog catalog = HookedCatalog.ofStopped(test)) {
                complete = Hints.complete(catalog, 1);
            }
            assertThat(starts).isLessThan(10);
        }
        assertThat(starts).isGreaterThan(2);
        assertRightHints();
        test.start().put("again", DATA);
        assertThat(test.packBytes()).isEqualTo(stored);
    }

    @Test
    void aPoolHasHintsOnlyOnceItsScopeNeedsThem() {
        fill(DedupScope.GLOBAL);
        try (Catalog catalog = HookedCatalog.ofStopped(test)) {
            assertThat(Hints.complete(catalog, 1)).isFalse();
            assertThat(catalog.rows(Table.HINT.key().with("t"))).isEmpty();
        }
        setScope(DedupScope.TWO_STAGE);
        var finished = new CompletableFuture<Void>();
        HookedCatalog.restart(test, new HookedCatalog.Hook() {
            @Override
            public void beforeApply(Batch batch) {
                if (batch.writes().containsKey(UNFINISHED) && batch.writes().get(UNFINISHED) == null) {
                    finished.complete(null);
                }
            }
        });
        TestStore.eventually(finished::isDone);
        setScope(DedupScope.GLOBAL);
        test.start().put("meanwhile", random(3, 50_000));
        assertRightHints();
    }

    @Test
    void hintsFollowCollectionAndComeBackWithARecovery() {
        fill(DedupScope.TWO_STAGE);
        test.collect();
        assertRightHints();
        test.start().store.objects().delete("theirs", "k", Precondition.NONE);
        test.collect();
        assertRightHints();
        long stored = test.packBytes();
        test.recover(test.loseGateway(), false);
        assertRightHints();
        test.start().put("again", DATA);
        assertThat(test.packBytes()).isEqualTo(stored);
    }

    private void fill(DedupScope scope) {
        setScope(scope);
        test.start().withBucket().put("k", DATA);
        test.store.buckets().create("theirs", "them", "another tenant");
        test.put("theirs", "k", random(1, 100_000));
    }

    private void setScope(DedupScope scope) {
        test.pools =
                List.of(TestStore.pool("default", 1, test.cloudNames, scope).withBlockSize(0));
    }

    /// Starts the store, and fails its second step of filling in hints.
    private void runOneStep() {
        var steps = new AtomicInteger();
        var stopped = new CompletableFuture<Void>();
        HookedCatalog.restart(test, new HookedCatalog.Hook() {
            @Override
            public void beforeApply(Batch batch) {
                if (batch.expected().get(UNFINISHED) == null || !batch.writes().containsKey(UNFINISHED)) {
                    return;
                }
                if (steps.incrementAndGet() > 1) {
                    stopped.complete(null);
                    throw new StoreException(StoreException.Reason.UNAVAILABLE, "injected");
                }
                if (batch.writes().get(UNFINISHED) == null) {
                    stopped.complete(null);
                }
            }
        });
        TestStore.eventually(stopped::isDone);
    }

    private void assertRightHints() {
        try (Catalog catalog = HookedCatalog.ofStopped(test)) {
            assertThat(Hints.complete(catalog, 1)).isTrue();
            IndexRows.assertHintsMatch(catalog, 1);
        }
    }
}
