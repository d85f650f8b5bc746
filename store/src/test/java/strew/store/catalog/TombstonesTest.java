package strew.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.PerfLevel;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import strew.store.TestStore;

/// What RocksDB's scans step over, by its own count.
class TombstonesTest {
    private static final Key ALL = Table.OBJECT.key();
    private static final int ROWS = 30_000;
    private static final int PAGE = 10_000;

    @TempDir
    Path folder;

    private Catalog catalog;
    /// The counters belong to the thread, so any database gives them.
    private RocksDB counters;

    @BeforeEach
    void fill() throws RocksDBException {
        catalog = new RocksCatalog(folder.resolve("catalog"));
        counters = RocksDB.open(folder.resolve("counters").toString());
        counters.setPerfLevel(PerfLevel.ENABLE_COUNT);
        write(0, ROWS, new byte[1]);
    }

    @AfterEach
    void close() {
        counters.close();
        catalog.close();
    }

    private void write(int from, int to, byte[] value) {
        Batch batch = new Batch();
        for (int i = from; i < to; i++) {
            batch.write(ALL.withInt(i), value);
        }
        catalog.apply(batch);
    }

    private long tombstonesBefore(int first) {
        counters.getPerfContext().reset();
        assertThat(catalog.scan(ALL, ALL.end(), 1)).map(Row::key).containsExactly(ALL.withInt(first));
        return counters.getPerfContext().getInternalDeleteSkippedCount();
    }

    @Test
    void aScanStopsAtItsLastRow() {
        write(1, ROWS, null);
        assertThat(tombstonesBefore(0)).isZero();
    }

    @Test
    void aRunThatAScanHasMetIsClearedAway() {
        for (int deleted = PAGE; deleted < ROWS; deleted += PAGE) {
            int first = deleted;
            write(deleted - PAGE, deleted, null);
            assertThat(tombstonesBefore(first)).isBetween((long) PAGE, (long) PAGE + RocksScanner.FEW_TOMBSTONES);
            TestStore.eventually(() -> tombstonesBefore(first) == 0);
        }
    }

    @Test
    void soAreManyShortRunsInOnePage() {
        int apart = 300;
        for (int kept = 0; kept < ROWS; kept += apart) {
            write(kept + 1, kept + apart, null);
        }
        LongSupplier tombstonesInPage = () -> {
            counters.getPerfContext().reset();
            assertThat(catalog.scan(ALL, ALL.end(), 1000)).hasSize(ROWS / apart);
            return counters.getPerfContext().getInternalDeleteSkippedCount();
        };
        assertThat(tombstonesInPage.getAsLong()).isEqualTo(ROWS - ROWS / apart);
        TestStore.eventually(() -> tombstonesInPage.getAsLong() == 0);
    }

    @Test
    void aSnapshotKeepsItsRowsAndClosingEndsACompaction() {
        Snapshot before = catalog.snapshot();
        write(0, PAGE, null);
        assertThat(tombstonesBefore(PAGE)).isPositive();
        assertThat(before.rows(ALL)).hasSize(ROWS);
        write(PAGE, 2 * PAGE, null);
        tombstonesBefore(2 * PAGE);
        catalog.close();
        catalog = new RocksCatalog(folder.resolve("catalog"));
        assertThat(catalog.rows(ALL)).hasSize(ROWS - 2 * PAGE);
    }
}
