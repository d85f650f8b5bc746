package strew.store;

import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// What has been deleted, overwritten or changed, and the way back. Only administrators use it.
///
/// A time stands for the state just before its millisecond. So a removal's own time brings back what it removed.
public interface History {
    /// How a version went.
    enum Cause {
        DELETE,
        OVERWRITE,
        /// Its tags, ACL or lock changed.
        AMEND,
        LIFECYCLE,
        REWIND
    }

    /// A version or a marker that went.
    ///
    /// @param by null if the store did it on its own
    /// @param kept whether it only ceased to be current, and stayed in the bucket as an older version
    record Removal(
            String key,
            String version,
            boolean marker,
            long size,
            Instant modified,
            Instant time,
            @Nullable String by,
            Cause cause,
            boolean kept) {}

    /// A bucket that was removed at `time`.
    record RemovedBucket(
            String name,
            String owner,
            Instant created,
            Instant time,
            @Nullable String by) {}

    /// The removals of one kind, by one actor, within ten minutes.
    record Burst(Instant first, Instant last, @Nullable String by, Cause cause, long versions, long bytes) {}

    /// A bucket's bursts, the newest first. It is not complete past 500 of them, or 200,000 removals.
    record Timeline(List<Burst> bursts, boolean complete) {}

    /// Removals by key, and each key's newest first. A page may be short or empty: only a null `next` ends the list.
    ///
    /// @param earliest how far back history reaches
    /// @param buckets on the first page, the removed buckets of this name
    record Page(
            Instant earliest,
            List<RemovedBucket> buckets,
            List<Removal> removals,
            @Nullable String next) {}

    /// Which keys to bring back to which time.
    ///
    /// @param into the name of a new bucket, or null to rewind in place
    record Rewind(
            String bucket,
            Instant at,
            String prefix,
            @Nullable String into,
            boolean dryRun) {}

    /// What a rewind does to a key.
    enum Action {
        /// It has no current version, and gets one.
        RESTORE,
        REPLACE,
        REMOVE
    }

    /// One key that a rewind changes, with the size of the version that comes back, or else of the one that goes.
    record Change(String key, Action action, long size) {}

    /// What a rewind did, or would do.
    ///
    /// @param bucket the one that it wrote to
    /// @param olderVersions noncurrent versions and markers that came back
    /// @param bytes the size of all that came back
    /// @param notes what it left out, a sentence or two each
    record RewindReport(
            String bucket,
            boolean created,
            long restored,
            long replaced,
            long removed,
            long unchanged,
            long olderVersions,
            long bytes,
            List<String> notes) {}

    /// What all of history holds.
    ///
    /// @param storedBytes what only history needs, on all clouds together, as of the last collection
    record Summary(
            Instant earliest,
            long versions,
            long logicalBytes,
            @Nullable Long storedBytes) {}

    /// Lists what went from the buckets of this name, removed ones included, or fails with `NO_SUCH_BUCKET`.
    ///
    /// @param token null for the first page, then the last page's `next`
    Page list(String bucket, String prefix, @Nullable Instant since, @Nullable String token, int max);

    /// Lists the removed buckets whose names follow `after`, up to `max` names, each as it was last removed.
    List<RemovedBucket> removedBuckets(String after, int max);

    /// Lists the objects that were current at a time, in the bucket that had this name then. A page may be short or
    /// empty: only a null `next` ends the list.
    Listing<ObjectInfo> listAt(String bucket, Instant at, ListQuery query);

    /// Opens the version that was current at a time, or fails with `NO_SUCH_KEY`. It leaves out the parts.
    OpenObject openAt(String bucket, Instant at, String key);

    /// Copies records, and moves no data. One that was cut short is finished by running it again.
    RewindReport rewind(Rewind rewind, Consumer<Change> changes, Progress progress);

    /// Answers during an outage too.
    Summary summary();

    Timeline timeline(String bucket);

    /// The store's time, which may be better than this machine's clock.
    Instant now();

    /// Takes this machine's clock for right, so that all of the store's downtime counts towards ages at once. Fails if
    /// no gap is in doubt, or if other clocks contradict this one.
    void confirmClock();
}
