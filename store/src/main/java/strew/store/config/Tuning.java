package strew.store.config;

import java.time.Duration;

/// Sizes and waits. None of them changes what stored data means.
///
/// @param memoryBudget the most bytes that reads and writes in progress hold together
/// @param recipeCacheBytes the most local disk for cached recipes
/// @param packBytes how large a pack grows, on each cloud
/// @param writeDeadline how long a write that has its quorum waits for the other healthy clouds
/// @param lease how long one check of the clouds lets this gateway read and write, and so how long a start waits
/// @param checkpointBytes the smallest amount of journal that is worth a checkpoint
/// @param greedyReads whether a read asks all n clouds at once, and takes the first k answers
/// @param spoolBytes the most local disk for blobs that their clouds have yet to take
/// @param catalogCacheBytes the memory, outside the heap, in which RocksDB caches the catalog
public record Tuning(
        long memoryBudget,
        long recipeCacheBytes,
        int packBytes,
        Duration writeDeadline,
        Duration lease,
        long checkpointBytes,
        boolean greedyReads,
        long spoolBytes,
        long catalogCacheBytes) {

    public static final long DEFAULT_CATALOG_CACHE_BYTES = 64 << 20;

    /// The budget is two fifths of the heap, up to 1 GiB.
    public static Tuning defaults() {
        long budget = Math.min(Runtime.getRuntime().maxMemory() / 5 * 2, 1L << 30);
        return new Tuning(
                budget,
                1L << 30,
                4 << 20,
                Duration.ofSeconds(20),
                SafetyTimings.DEFAULT_LEASE,
                16 << 20,
                false,
                10L << 30,
                DEFAULT_CATALOG_CACHE_BYTES);
    }

    public Tuning withMemoryBudget(long value) {
        return new Tuning(
                value,
                recipeCacheBytes,
                packBytes,
                writeDeadline,
                lease,
                checkpointBytes,
                greedyReads,
                spoolBytes,
                catalogCacheBytes);
    }

    public Tuning withRecipeCacheBytes(long value) {
        return new Tuning(
                memoryBudget,
                value,
                packBytes,
                writeDeadline,
                lease,
                checkpointBytes,
                greedyReads,
                spoolBytes,
                catalogCacheBytes);
    }

    public Tuning withPackBytes(int value) {
        return new Tuning(
                memoryBudget,
                recipeCacheBytes,
                value,
                writeDeadline,
                lease,
                checkpointBytes,
                greedyReads,
                spoolBytes,
                catalogCacheBytes);
    }

    public Tuning withWriteDeadline(Duration value) {
        return new Tuning(
                memoryBudget,
                recipeCacheBytes,
                packBytes,
                value,
                lease,
                checkpointBytes,
                greedyReads,
                spoolBytes,
                catalogCacheBytes);
    }

    public Tuning withLease(Duration value) {
        return new Tuning(
                memoryBudget,
                recipeCacheBytes,
                packBytes,
                writeDeadline,
                value,
                checkpointBytes,
                greedyReads,
                spoolBytes,
                catalogCacheBytes);
    }

    public Tuning withCheckpointBytes(long value) {
        return new Tuning(
                memoryBudget,
                recipeCacheBytes,
                packBytes,
                writeDeadline,
                lease,
                value,
                greedyReads,
                spoolBytes,
                catalogCacheBytes);
    }

    public Tuning withGreedyReads(boolean value) {
        return new Tuning(
                memoryBudget,
                recipeCacheBytes,
                packBytes,
                writeDeadline,
                lease,
                checkpointBytes,
                value,
                spoolBytes,
                catalogCacheBytes);
    }

    public Tuning withSpoolBytes(long value) {
        return new Tuning(
                memoryBudget,
                recipeCacheBytes,
                packBytes,
                writeDeadline,
                lease,
                checkpointBytes,
                greedyReads,
                value,
                catalogCacheBytes);
    }
}
