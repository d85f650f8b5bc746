package strew.store.catalog;

import com.google.common.util.concurrent.Uninterruptibles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.PerfContext;
import org.rocksdb.PerfLevel;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/// Scans RocksDB, and has a range compacted when a scan meets many deleted rows in it.
///
/// RocksDB keeps a tombstone for each until a compaction happens to reach it, and every scan steps over them one by
/// one. So whoever lists a bucket's first page, deletes it and lists again would pay more each time.
final class RocksScanner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RocksScanner.class);

    /// Stepping over this many tombstones costs less than reading a page of rows.
    static final int FEW_TOMBSTONES = 2000;

    /// And over this many, less than reading one row.
    private static final int TOMBSTONES_A_ROW = 8;

    /// A compaction is followed by a rest of this many times its length, since an open snapshot can make it useless.
    private static final int REST_FACTOR = 10;

    private static final long SPARE_BYTES = 64 << 20;
    private static final long MOST_BYTES_REWRITTEN = 2L << 30;

    private final RocksDB db;
    private final Path directory;
    private final CompactRangeOptions compacting = new CompactRangeOptions()
            .setExclusiveManualCompaction(false)
            .setBottommostLevelCompaction(CompactRangeOptions.BottommostLevelCompaction.kForceOptimized);
    private @Nullable Thread compactor;
    private volatile long restEndsNanos = System.nanoTime();

    RocksScanner(RocksDB db, Path directory) {
        this.db = db;
        this.directory = directory;
        compacting.setCanceled(false); // Makes the flag that a running compaction watches.
    }

    /// As [View#scan], of a snapshot or of the latest state.
    List<Row> scan(org.rocksdb.@Nullable Snapshot snapshot, Key from, Key to, int limit) throws RocksDBException {
        // The count is the carrier thread's, which nothing in a scan gives up.
        db.setPerfLevel(PerfLevel.ENABLE_COUNT);
        PerfContext counts = db.getPerfContext();
        long before = counts.getInternalDeleteSkippedCount();
        List<Row> rows = read(snapshot, from, to, limit);
        if (counts.getInternalDeleteSkippedCount() - before > FEW_TOMBSTONES + (long) TOMBSTONES_A_ROW * rows.size()) {
            compactSoon(
                    from,
                    rows.isEmpty() || rows.size() < limit ? to : rows.getLast().key());
        }
        return rows;
    }

    private List<Row> read(org.rocksdb.@Nullable Snapshot snapshot, Key from, Key to, int limit)
            throws RocksDBException {
        try (Slice end = new Slice(to.bytes());
                ReadOptions bounded = new ReadOptions().setSnapshot(snapshot).setIterateUpperBound(end);
                RocksIterator cursor = db.newIterator(bounded)) {
            List<Row> rows = new ArrayList<>();
            cursor.seek(from.bytes());
            while (rows.size() < limit && cursor.isValid()) {
                rows.add(new Row(new Key(cursor.key()), cursor.value()));
                if (rows.size() < limit) { // A step past the last row could be over any number of tombstones.
                    cursor.next();
                }
            }
            cursor.status(); // An iterator that failed looks like one that ended.
            return rows;
        }
    }

    private synchronized void compactSoon(Key from, Key to) {
        if ((compactor == null || !compactor.isAlive()) && System.nanoTime() - restEndsNanos >= 0) {
            compactor = Thread.ofPlatform().daemon().name("catalog compactor").start(() -> compact(from, to));
        }
    }

    private void compact(Key from, Key to) {
        long began = System.nanoTime();
        try {
            // Running out of room would stop the catalog's writes.
            long rewritten = Math.min(MOST_BYTES_REWRITTEN, db.getLongProperty("rocksdb.total-sst-files-size"));
            if (directory.toFile().getUsableSpace() > rewritten + SPARE_BYTES) {
                db.compactRange(db.getDefaultColumnFamily(), from.bytes(), to.bytes(), compacting);
            }
        } catch (RocksDBException e) {
            LOG.debug("The deleted rows stay for now.", e);
        }
        long ended = System.nanoTime();
        restEndsNanos = ended + (ended - began) * REST_FACTOR;
    }

    /// Call it after the last scan, and just before the database is closed.
    @Override
    public synchronized void close() {
        if (compactor != null && compactor.isAlive()) {
            compacting.setCanceled(true);
            db.cancelAllBackgroundWork(false);
            Uninterruptibles.joinUninterruptibly(compactor);
        }
        compacting.close();
    }
}
