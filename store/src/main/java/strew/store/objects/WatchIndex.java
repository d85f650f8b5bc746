package strew.store.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.hash.Hashing;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Row;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.config.SafetyTimings;

/// The current objects that a bucket's watch counts, newest first, so that its last backup takes two short scans.
///
/// It is not journalled. Writes keep it up to date, and [#build] adds the objects from before the watch.
public final class WatchIndex {
    private static final Key STATES = Table.TALLY.key().with("ws");
    private static final Key ENTRIES = Table.TALLY.key().with("we");
    private static final int ROWS_A_STEP = 256;

    /// A new object below this size may be a lock file, which is soon deleted again.
    private static final int SMALL_BYTES = 1024;
    /// restic replaces its lock every five minutes.
    private static final Duration LONGEST_DELAY = Duration.ofMinutes(10);

    private enum Phase {
        /// Of the entries of an earlier watch.
        CLEARING,
        FILLING,
        BUILT
    }

    /// @param after the last key that filling has seen, or in hex the last entry that clearing has deleted, if any
    @StoredRecord(version = 1)
    record State(
            long bucketId,
            String bucket,
            Phase phase,
            @Nullable String after) {}

    private WatchIndex() {}

    /// Notes that a record has become its key's current version. One that `replaces` another counts at once.
    static void add(Transaction transaction, BucketRecord bucket, String key, ObjectRecord record, boolean replaces) {
        if (counts(bucket, key, record)) {
            boolean delayed = record.size() < SMALL_BYTES && !replaces;
            transaction.write(entry(bucket, delayed, key, record), new byte[0]);
        }
    }

    /// Notes that a record has ceased to be its key's current version.
    static void remove(Transaction transaction, BucketRecord bucket, String key, ObjectRecord record) {
        if (counts(bucket, key, record)) {
            transaction.delete(entry(bucket, false, key, record));
            if (record.size() < SMALL_BYTES) {
                transaction.delete(entry(bucket, true, key, record));
            }
        }
    }

    /// For a recovery, which passes every object.
    static void recover(Transaction transaction, BucketRecord bucket, Key row, ObjectRecord record) {
        if (bucket.watch() > 0 && row.compareTo(bucket.objects()) > 0) {
            add(transaction, bucket, row.textAfter(bucket.objects()), record, false);
            set(transaction, bucket.id(), bucket.name(), Phase.BUILT, null);
        }
    }

    /// Call it with any change to which objects count.
    public static void reset(Transaction transaction, BucketRecord bucket) {
        set(transaction, bucket.id(), bucket.name(), Phase.CLEARING, null);
    }

    public static boolean built(Lookup catalog, BucketRecord bucket) {
        State state = catalog.read(STATES.withLong(bucket.id()), State.class);
        return state != null && state.phase() == Phase.BUILT;
    }

    /// When the newest object that counts was written, other than in the future. The index must be [#built].
    public static Optional<Instant> newest(View catalog, BucketRecord bucket, Instant now) {
        Duration delay = Comparators.min(
                LONGEST_DELAY,
                Duration.ofSeconds(Duration.ofMillis(bucket.watch()).toMinutes()));
        Key atOnce = entries(bucket, false);
        Key delayed = entries(bucket, true);
        long latest = now.plus(SafetyTimings.FUTURE_WRITE_LEEWAY).toEpochMilli();
        long oldEnough = delay.isZero() ? latest : now.minus(delay).toEpochMilli();
        return Stream.concat(
                        catalog.scan(atOnce.withLong(~latest), atOnce.end(), 1).stream(),
                        catalog.scan(delayed.withLong(~oldEnough), delayed.end(), 1).stream())
                .map(row -> Instant.ofEpochMilli(~row.key().after(atOnce).getLong()))
                .max(Comparator.naturalOrder());
    }

    /// The buckets, by id and name, for which [#build] has work. Some may have been deleted.
    public static List<Unbuilt> unbuilt(View catalog) {
        return Stream.concat(
                        Streams.stream(BucketRecord.all(catalog))
                                .filter(bucket -> bucket.watch() > 0 && !built(catalog, bucket))
                                .map(bucket -> new Unbuilt(bucket.id(), bucket.name())),
                        Streams.stream(catalog.rows(STATES))
                                .map(row -> row.as(State.class))
                                .filter(state -> state.phase() == Phase.CLEARING)
                                .map(state -> new Unbuilt(state.bucketId(), state.bucket())))
                .distinct()
                .toList();
    }

    /// A bucket whose index is not as its watch wants it.
    public record Unbuilt(long id, String name) {}

    /// Does a bounded step, and gives whether there is more to do.
    public static boolean build(Transaction transaction, View latest, Unbuilt which) {
        State state = transaction.read(STATES.withLong(which.id()), State.class);
        if (state != null && state.phase() == Phase.CLEARING) {
            Key all = ENTRIES.withLong(which.id());
            Key from = state.after() == null ? all : new Key(HexFormat.of().parseHex(state.after())).next();
            List<Row> rows = latest.scan(from, all.end(), ROWS_A_STEP);
            transaction.prefetch(Lists.transform(rows, Row::key));
            rows.forEach(row -> transaction.delete(row.key()));
            if (rows.size() == ROWS_A_STEP) {
                String last = HexFormat.of().formatHex(rows.getLast().key().bytes());
                set(transaction, which.id(), which.name(), Phase.CLEARING, last);
                return true;
            }
        }
        BucketRecord bucket = transaction.read(BucketRecord.key(which.name()), BucketRecord.class);
        if (bucket == null || bucket.id() != which.id() || bucket.watch() == 0) {
            transaction.delete(STATES.withLong(which.id()));
            return false;
        }
        return (state == null || state.phase() != Phase.BUILT)
                && fill(
                        transaction,
                        latest,
                        bucket,
                        state != null && state.phase() == Phase.FILLING ? state.after() : null);
    }

    private static boolean fill(Transaction transaction, View latest, BucketRecord bucket, @Nullable String after) {
        Key prefix = bucket.objects().with(bucket.watchFilter().prefix());
        Key from = after == null ? prefix : bucket.objects().with(after).next();
        List<Key> keys = Lists.transform(latest.scan(from, prefix.end(), ROWS_A_STEP), Row::key);
        // Read again in the transaction, which must not outlive an object's deletion.
        transaction.prefetch(keys);
        for (Key row : keys) {
            ObjectRecord record = transaction.read(row, ObjectRecord.class);
            if (record != null) {
                add(transaction, bucket, row.textAfter(bucket.objects()), record, false);
            }
        }
        boolean more = keys.size() == ROWS_A_STEP;
        String last = more ? keys.getLast().textAfter(bucket.objects()) : null;
        set(transaction, bucket.id(), bucket.name(), more ? Phase.FILLING : Phase.BUILT, last);
        return more;
    }

    private static void set(Transaction transaction, long id, String name, Phase phase, @Nullable String after) {
        transaction.put(STATES.withLong(id), new State(id, name, phase, after));
    }

    private static boolean counts(BucketRecord bucket, String key, ObjectRecord record) {
        return bucket.watch() > 0 && bucket.watchFilter().admits(key, record.size());
    }

    private static Key entries(BucketRecord bucket, boolean delayed) {
        return ENTRIES.withLong(bucket.id()).with(delayed ? "d" : "a");
    }

    private static Key entry(BucketRecord bucket, boolean delayed, String key, ObjectRecord record) {
        return entries(bucket, delayed)
                .withLong(~record.modified())
                .withLong(Hashing.farmHashFingerprint64().hashString(key, UTF_8).asLong());
    }
}
