package strew.store.objects;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.ObjectInfo;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.View;

/// Finds versions in the catalog.
///
/// A key's current version is in one table, so that listing objects never steps over markers. Its markers and older
/// versions are in another. A key with those and no current version has a marker as its newest.
public final class ObjectRows {
    public static final Key COUNT = Table.TALLY.key().with("objects");
    public static final Key BYTES = Table.TALLY.key().with("logical");

    @StoredRecord(version = 1)
    record Parts(List<ObjectRecord.Joined> parts) {}

    /// A record, and the row that holds it.
    public record Found(Key row, ObjectRecord record) {}

    /// Sums up a key's older rows, if it has any. Every change to those rewrites this row, so a transaction that has
    /// read it may scan them.
    ///
    /// @param clock above every sequence in it, and new at each change
    /// @param nullSequence that of the null version, or 0 unless that is in it
    /// @param newest the highest sequence in it, so that no scan passes the deleted rows above. Version 1 lacks it
    @StoredRecord(version = 2)
    record Summary(
            long clock,
            long rows,
            long nullSequence,
            @Nullable Long newest) {
        static final Summary NONE = new Summary(0, 0, 0, null);

        /// No row has a higher sequence.
        long ceiling() {
            return requireNonNullElse(newest, clock);
        }
    }

    private ObjectRows() {}

    static Key older(BucketRecord bucket, String key, long sequence) {
        return KeyText.exact(bucket.older(), key).withLong(~sequence);
    }

    static Key olderEnd(BucketRecord bucket, String key) {
        return KeyText.exact(bucket.older(), key).end();
    }

    /// The sequence of a row that [#older] has named.
    static long sequenceIn(Key row) {
        byte[] bytes = row.bytes();
        return ~ByteBuffer.wrap(bytes).getLong(bytes.length - Long.BYTES);
    }

    static Key joined(BucketRecord bucket, String key, ObjectRecord record) {
        return KeyText.exact(bucket.joined(), key).withLong(record.version().sequence());
    }

    static Summary summary(Lookup catalog, BucketRecord bucket, String key) {
        return bucket.keeping().versioned()
                ? requireNonNullElse(catalog.read(bucket.olderSummary(key), Summary.class), Summary.NONE)
                : Summary.NONE;
    }

    /// A version or a marker by its id, or with none, the current version.
    public static @Nullable Found find(Lookup catalog, BucketRecord bucket, String key, @Nullable String version) {
        Found current = at(catalog, bucket.objects().with(key));
        if (version == null
                || (current != null && current.record().version().id().equals(version))) {
            return current;
        }
        Found older = ObjectInfo.isVersion(version)
                ? at(catalog, older(bucket, key, sequenceOf(catalog, bucket, key, version)))
                : null;
        return older != null && older.record().version().id().equals(version) ? older : null;
    }

    private static long sequenceOf(Lookup catalog, BucketRecord bucket, String key, String version) {
        return version.equals(ObjectInfo.NULL_VERSION)
                ? summary(catalog, bucket, key).nullSequence()
                : Version.sequenceOf(version);
    }

    /// As [#find], but fails unless there is such a version with content.
    static Found require(Lookup catalog, BucketRecord bucket, String key, @Nullable String version) {
        Found found = find(catalog, bucket, key, version);
        if (found == null || found.record().version().marker()) {
            throw version == null
                    ? new StoreException(StoreException.Reason.NO_SUCH_KEY, "The key does not exist.")
                    : new StoreException(StoreException.Reason.NO_SUCH_VERSION, "The key has no such version.");
        }
        return found;
    }

    /// The current version, or the marker that stands in its place.
    static @Nullable Found latest(View catalog, BucketRecord bucket, String key) {
        Found current = find(catalog, bucket, key, null);
        if (current != null) {
            return current;
        }
        Summary summary = summary(catalog, bucket, key);
        if (summary.rows() == 0) {
            return null;
        }
        return catalog.scan(older(bucket, key, summary.ceiling()), olderEnd(bucket, key), 1).stream()
                .map(row -> new Found(row.key(), row.as(ObjectRecord.class)))
                .findFirst()
                .orElse(null);
    }

    static @Nullable Found at(Lookup catalog, Key row) {
        ObjectRecord record = catalog.read(row, ObjectRecord.class);
        return record == null ? null : new Found(row, record);
    }

    public static List<ObjectRecord.Joined> parts(
            Lookup catalog, BucketRecord bucket, String key, ObjectRecord record) {
        return requireNonNull(findParts(catalog, bucket, key, record));
    }

    /// Null if the version has gone since its record was read, as it may have in a transaction.
    public static @Nullable List<ObjectRecord.Joined> findParts(
            Lookup catalog, BucketRecord bucket, String key, ObjectRecord record) {
        if (record.joinedParts() == 0) {
            return List.of();
        }
        Parts stored = catalog.read(joined(bucket, key, record), Parts.class);
        return stored == null ? null : stored.parts();
    }
}
