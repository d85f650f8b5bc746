package strew.store.objects;

import com.google.common.primitives.Longs;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.config.SafetyTimings;

/// What a bucket holds, from tallies that a recovery counts afresh.
///
/// @param changes rises with every change to its objects
public record Usage(long objects, long bytes, long changes, long lastWriteSecond) {
    private static final Key OF_BUCKETS = Table.TALLY.key().with("k");
    private static final Key OF_TENANTS = Table.TALLY.key().with("n");

    private enum Kind {
        OBJECTS,
        BYTES,
        PART_BYTES,
        CHANGES,
        LAST_WRITE
    }

    public static Usage of(Lookup catalog, BucketRecord bucket) {
        return new Usage(
                catalog.tally(key(bucket, Kind.OBJECTS)),
                catalog.tally(key(bucket, Kind.BYTES)),
                catalog.tally(key(bucket, Kind.CHANGES)),
                catalog.tally(key(bucket, Kind.LAST_WRITE)));
    }

    public static long ofTenant(Lookup catalog, String tenant) {
        return catalog.tally(OF_TENANTS.with(tenant));
    }

    /// Counts a record in, for a recovery.
    public static void count(Transaction transaction, Inventory.Item item) {
        if (item.removed()) {
            RemovedRows.count(transaction, item.record(), 1);
        } else if (item.isObject()) {
            countObject(transaction, item.bucket(), item.record(), 1);
            dateWrite(transaction, item.bucket(), item.record(), Long.MAX_VALUE);
            WatchIndex.recover(transaction, item.bucket(), item.key(), item.record());
        } else {
            countPart(transaction, item.bucket(), item.record(), 1);
        }
    }

    /// Counts an object in (`sign` 1) or out (-1).
    static void countObject(Transaction transaction, BucketRecord bucket, ObjectRecord record, int sign) {
        transaction.add(ObjectRows.COUNT, sign);
        transaction.add(ObjectRows.BYTES, sign * record.size());
        transaction.add(key(bucket, Kind.OBJECTS), sign);
        transaction.add(key(bucket, Kind.BYTES), sign * record.size());
        transaction.add(OF_TENANTS.with(bucket.tenant()), sign * record.size());
        AclIndex.count(transaction, bucket, record, sign);
        countChange(transaction, bucket);
    }

    /// Counts a new object in. Its time replaces one that a clock which ran ahead has left.
    static void countWrite(Transaction transaction, BucketRecord bucket, ObjectRecord record) {
        countObject(transaction, bucket, record, 1);
        dateWrite(transaction, bucket, record, SafetyTimings.FUTURE_WRITE_LEEWAY.toSeconds());
    }

    /// Counts in an object that a rewind has brought back, with the date that it had.
    static void countRestored(Transaction transaction, BucketRecord bucket, ObjectRecord record) {
        countObject(transaction, bucket, record, 1);
        dateWrite(transaction, bucket, record, Long.MAX_VALUE);
    }

    /// A later time stays, if it is no more than `leewaySeconds` later.
    private static void dateWrite(
            Transaction transaction, BucketRecord bucket, ObjectRecord record, long leewaySeconds) {
        // To the second, so that concurrent writes seldom conflict on it.
        long second = record.modified() / 1000;
        long last = transaction.tally(key(bucket, Kind.LAST_WRITE));
        if (second > last || last - second > leewaySeconds) {
            transaction.write(key(bucket, Kind.LAST_WRITE), Longs.toByteArray(second));
        }
    }

    static void countPart(Transaction transaction, BucketRecord bucket, ObjectRecord part, int sign) {
        transaction.add(key(bucket, Kind.PART_BYTES), sign * part.size());
        transaction.add(OF_TENANTS.with(bucket.tenant()), sign * part.size());
    }

    static void countChange(Transaction transaction, BucketRecord bucket) {
        transaction.add(key(bucket, Kind.CHANGES), 1);
    }

    /// Fails if what the transaction has counted so far takes the bucket or its tenant past a quota.
    static void requireRoom(Transaction transaction, BucketRecord bucket) {
        requireRoom(transaction, bucket, transaction.batch().added(OF_TENANTS.with(bucket.tenant())));
    }

    static void requireRoom(Lookup catalog, BucketRecord bucket, long more) {
        Long quota = more > 0 ? TenantRecord.quotaOf(catalog, bucket.tenant()) : null;
        if (quota != null && more > quota - ofTenant(catalog, bucket.tenant())) {
            throw new StoreException(
                    StoreException.Reason.OVER_QUOTA, "The write would take the bucket's tenant past its quota.");
        }
        Long own = bucket.limits().quotaBytes();
        if (own != null && more > 0 && more > own - held(catalog, bucket)) {
            throw new StoreException(
                    StoreException.Reason.OVER_QUOTA, "The write would take the bucket past its quota.");
        }
    }

    private static long held(Lookup catalog, BucketRecord bucket) {
        return catalog.tally(key(bucket, Kind.BYTES)) + catalog.tally(key(bucket, Kind.PART_BYTES));
    }

    /// Counts a bucket's bytes against another tenant.
    public static void transfer(Transaction transaction, BucketRecord bucket, String tenant) {
        TenantRecord.ensure(transaction, tenant);
        long bytes = held(transaction, bucket);
        transaction.add(OF_TENANTS.with(bucket.tenant()), -bytes);
        transaction.add(OF_TENANTS.with(tenant), bytes);
    }

    /// The tallies of an empty bucket that are not zero.
    static void forget(Transaction transaction, BucketRecord bucket) {
        transaction.delete(key(bucket, Kind.CHANGES));
        transaction.delete(key(bucket, Kind.LAST_WRITE));
        Intake.forget(transaction, bucket);
        AclIndex.forget(transaction, bucket);
    }

    private static Key key(BucketRecord bucket, Kind kind) {
        return OF_BUCKETS.withLong(bucket.id()).with(kind.name());
    }
}
