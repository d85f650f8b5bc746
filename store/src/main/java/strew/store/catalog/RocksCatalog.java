package strew.store.catalog;

import static com.google.common.base.Preconditions.checkState;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import strew.store.CatalogFault;
import strew.store.StoreException;
import strew.store.config.Tuning;
import strew.store.runtime.OpenFiles;

/// The embedded catalog.
public final class RocksCatalog implements Catalog {
    private static final long MEMTABLE_BYTES = 16 << 20;

    static {
        RocksDB.loadLibrary();
    }

    private final LRUCache cache;
    private final BloomFilter filter = new BloomFilter(10);
    private final Options options;
    private final WriteOptions unsynced = new WriteOptions();
    private final Lock writer = new ReentrantLock();
    // A native call on a closed handle kills the process, so closing waits for calls and refuses later ones.
    private final ReentrantReadWriteLock open = new ReentrantReadWriteLock();
    private final Set<Reader> snapshots = ConcurrentHashMap.newKeySet();
    private final Reader latest = new Reader(null);
    private final AtomicLong errors = new AtomicLong();
    private final Path directory;
    private final RocksDB db;
    private final RocksScanner scanner;
    /// How many errors there had been when a write was last seen to work.
    private volatile long errorsSurvived;
    private boolean closed;

    public RocksCatalog(Path directory) {
        this(directory, Tuning.DEFAULT_CATALOG_CACHE_BYTES);
    }

    public RocksCatalog(Path directory, long cacheBytes) {
        this.cache = new LRUCache(cacheBytes);
        this.options = options();
        this.directory = directory;
        try {
            db = RocksDB.open(options, directory.toString());
            scanner = new RocksScanner(db, directory);
        } catch (RocksDBException e) {
            releaseOptions();
            String advice =
                    is(e, Status.Code.Corruption) ? " Move the state directory aside and run `strew recover`." : "";
            throw new StoreException(
                    StoreException.Reason.REFUSED,
                    "Cannot open the catalog in %s: %s.%s".formatted(directory, e.getMessage(), advice),
                    e);
        }
    }

    private Options options() {
        // Filters and indexes are partitioned and live in the cache, so memory does not grow with the store.
        BlockBasedTableConfig tables = new BlockBasedTableConfig()
                .setBlockCache(cache)
                .setFilterPolicy(filter)
                .setIndexType(IndexType.kTwoLevelIndexSearch)
                .setPartitionFilters(true)
                .setCacheIndexAndFilterBlocks(true)
                .setPinTopLevelIndexAndFilter(true)
                .setPinL0FilterAndIndexBlocksInCache(true)
                .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash);
        return new Options()
                .setCreateIfMissing(true)
                .setTableFormatConfig(tables)
                .setCompressionType(CompressionType.LZ4_COMPRESSION)
                .setWriteBufferSize(MEMTABLE_BYTES)
                .setMemtablePrefixBloomSizeRatio(0.02)
                .setMemtableWholeKeyFiltering(true)
                .setAllowFAllocate(false)
                .setMaxOpenFiles(OpenFiles.forCatalog())
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setMaxLogFileSize(1 << 20)
                .setKeepLogFileNum(2);
    }

    @Override
    public byte @Nullable [] get(Key key) {
        return latest.get(key);
    }

    @Override
    public List<byte @Nullable []> getAll(List<Key> keys) {
        return latest.getAll(keys);
    }

    @Override
    public List<Row> scan(Key from, Key to, int limit) {
        return latest.scan(from, to, limit);
    }

    @Override
    public Snapshot snapshot() {
        return call(() -> {
            Reader reader = new Reader(db.getSnapshot());
            snapshots.add(reader);
            return reader;
        });
    }

    @Override
    public boolean apply(Batch batch) {
        writer.lock();
        try {
            Map<Key, byte @Nullable []> writes = batch.resolve(latest);
            return writes != null && call(() -> write(writes));
        } finally {
            writer.unlock();
        }
    }

    private boolean write(Map<Key, byte @Nullable []> writes) throws RocksDBException {
        try (WriteBatch rocks = new WriteBatch()) {
            for (var write : writes.entrySet()) {
                if (write.getValue() == null) {
                    rocks.delete(write.getKey().bytes());
                } else {
                    rocks.put(write.getKey().bytes(), write.getValue());
                }
            }
            db.write(unsynced, rocks);
            return true;
        }
    }

    @Override
    public void sync() {
        call(() -> {
            db.syncWal();
            return true;
        });
    }

    /// RocksDB does not say whether an error has stopped it, so after each one an empty write is tried.
    @Override
    public @Nullable CatalogFault fault() {
        open.readLock().lock();
        try {
            if (!closed) {
                long count = errors.get() + db.getLongProperty("rocksdb.background-errors");
                if (count != errorsSurvived) {
                    write(Map.of());
                    db.syncWal();
                    errorsSurvived = count;
                }
            }
            return null;
        } catch (RocksDBException e) {
            return new CatalogFault(
                    String.valueOf(explain(e).getMessage()),
                    isFull(e),
                    () -> is(e, Status.Code.IOError) && diskWorks());
        } finally {
            open.readLock().unlock();
        }
    }

    /// Opening flushes up to a write buffer. A disk that is not mounted would show no catalog.
    private boolean diskWorks() {
        return Files.exists(directory.resolve("CURRENT")) && DiskProbe.takes(directory, MEMTABLE_BYTES);
    }

    @Override
    public void close() {
        open.writeLock().lock();
        try {
            if (!closed) {
                snapshots.forEach(Reader::close);
                closed = true;
                scanner.close();
                db.close();
                releaseOptions();
            }
        } finally {
            open.writeLock().unlock();
        }
    }

    private void releaseOptions() {
        latest.reading.close();
        unsynced.close();
        options.close();
        filter.close();
        cache.close();
    }

    private interface Call<T extends @Nullable Object> {
        T run() throws RocksDBException;
    }

    private <T extends @Nullable Object> T call(Call<T> call) {
        open.readLock().lock();
        try {
            if (closed) {
                throw new StoreException(StoreException.Reason.UNAVAILABLE, "The store is closed.");
            }
            return call.run();
        } catch (RocksDBException e) {
            errors.incrementAndGet();
            throw explain(e);
        } finally {
            open.readLock().unlock();
        }
    }

    private static StoreException explain(RocksDBException e) {
        // RocksDB takes an exceeded quota for any other I/O error.
        if (isFull(e) || String.valueOf(e.getMessage()).contains("uota exceeded")) {
            return new StoreException(
                    StoreException.Reason.FULL,
                    "The disk that holds the catalog is full: writes go on once it has %d MiB free."
                            .formatted(MEMTABLE_BYTES >> 20),
                    e);
        }
        String advice = is(e, Status.Code.IOError)
                ? " It resumes by itself once its files can be used again."
                : is(e, Status.Code.Corruption)
                        ? " Restart the server. If that does not help, move the state directory aside and run `strew recover`."
                        : "";
        return new StoreException(
                StoreException.Reason.UNAVAILABLE, "The catalog failed: %s.%s".formatted(e.getMessage(), advice), e);
    }

    /// RocksDB then takes writes again by itself, but only when it could flush a whole write buffer.
    private static boolean isFull(RocksDBException e) {
        return e.getStatus() != null && e.getStatus().getSubCode() == Status.SubCode.NoSpace;
    }

    private static boolean is(RocksDBException e, Status.Code code) {
        return e.getStatus() != null && e.getStatus().getCode() == code;
    }

    /// Reads one snapshot, or the latest state if it has none.
    private final class Reader implements Snapshot {
        private final org.rocksdb.@Nullable Snapshot snapshot;
        private final ReadOptions reading;
        private volatile boolean released;

        Reader(org.rocksdb.@Nullable Snapshot snapshot) {
            this.snapshot = snapshot;
            this.reading = new ReadOptions().setSnapshot(snapshot);
        }

        @Override
        public byte @Nullable [] get(Key key) {
            return this.<byte @Nullable []>read(() -> db.get(reading, key.bytes()));
        }

        @Override
        public List<byte @Nullable []> getAll(List<Key> keys) {
            // Not multiGet, whose Java binding reports a key that it failed to read as absent.
            List<byte @Nullable []> values = new ArrayList<>(keys.size());
            keys.forEach(key -> values.add(get(key)));
            return values;
        }

        @Override
        public List<Row> scan(Key from, Key to, int limit) {
            return read(() -> scanner.scan(snapshot, from, to, limit));
        }

        /// Reading a released snapshot would kill the process.
        private <T extends @Nullable Object> T read(Call<T> call) {
            return RocksCatalog.this.<T>call(() -> {
                checkState(!released, "The snapshot is closed.");
                return call.run();
            });
        }

        @Override
        public void close() {
            open.readLock().lock();
            try {
                if (snapshots.remove(this)) {
                    released = true;
                    reading.close();
                    db.releaseSnapshot(snapshot);
                }
            } finally {
                open.readLock().unlock();
            }
        }
    }
}
