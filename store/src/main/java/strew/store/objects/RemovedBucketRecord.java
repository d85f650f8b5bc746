package strew.store.objects;

import com.google.common.collect.Iterables;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.journal.Ledger;

/// A bucket that has been removed. Its keys open its removed versions, and its settings stay under its id.
@StoredRecord(version = 1)
public record RemovedBucketRecord(
        BucketRecord bucket, long time, @Nullable String by) {
    /// The prefix of the rows of the buckets that had this name, the last removed first.
    public static Key named(String name) {
        return KeyText.exact(Table.REMOVED_BUCKET.key(), name);
    }

    public static Iterable<RemovedBucketRecord> all(View catalog) {
        return under(catalog, Table.REMOVED_BUCKET.key());
    }

    public static Iterable<RemovedBucketRecord> allNamed(View catalog, String name) {
        return under(catalog, named(name));
    }

    private static Iterable<RemovedBucketRecord> under(View catalog, Key prefix) {
        return Iterables.transform(catalog.rows(prefix), row -> row.as(RemovedBucketRecord.class));
    }

    /// As [RemovedRows#orderOf].
    public static long orderOf(Key row) {
        return ~ByteBuffer.wrap(row.bytes()).getLong(row.bytes().length - Long.BYTES);
    }

    public boolean hasVersions(View catalog) {
        Key all = RemovedRows.of(bucket);
        return !catalog.scan(all, all.end(), 1).isEmpty();
    }

    void add(Transaction transaction) {
        transaction.insert(named(bucket.name()).withLong(~Ledger.lastTransaction(transaction)), Records.encode(this));
    }

    /// Drops it for good, with its settings, unless it still has removed versions. Tells whether it did.
    public boolean drop(Transaction transaction, Key row) {
        if (!transaction.isEmpty(RemovedRows.of(bucket))) {
            return false;
        }
        List.of(row, bucket.policy(), bucket.lifecycle()).forEach(transaction::delete);
        transaction.rows(bucket.settings()).forEach(setting -> transaction.delete(setting.key()));
        return true;
    }
}
