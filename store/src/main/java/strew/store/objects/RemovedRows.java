package strew.store.objects;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Records;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.journal.Ledger;

/// The versions that have left their buckets. They keep their content alive until they expire.
///
/// A key's rows are in the journal's order, the newest first, whatever the clock showed.
public final class RemovedRows {
    /// How many rows have content, and its bytes.
    public static final Key COUNT = Table.TALLY.key().with("rn");

    public static final Key BYTES = Table.TALLY.key().with("rb");

    private static final int ORDER_BYTES = Long.BYTES + Integer.BYTES;

    private RemovedRows() {}

    /// The prefix of a bucket's rows.
    public static Key of(BucketRecord bucket) {
        return Table.REMOVED.key().withLong(bucket.id());
    }

    /// The prefix of the rows whose keys begin with a text.
    public static Key under(BucketRecord bucket, String prefix) {
        return KeyText.prefix(of(bucket), prefix);
    }

    /// The prefix of one key's rows.
    public static Key ofKey(BucketRecord bucket, String key) {
        return KeyText.exact(of(bucket), key);
    }

    public static String keyIn(BucketRecord bucket, Key row) {
        return KeyText.of(of(bucket), row);
    }

    /// The number of a transaction that came before the one which wrote this row, and after the key's earlier rows.
    public static long orderOf(Key row) {
        byte[] bytes = row.bytes();
        return ~ByteBuffer.wrap(bytes).getLong(bytes.length - ORDER_BYTES);
    }

    /// The transaction must have read the key's versions.
    ///
    /// @param parts the stored list of the parts that it was joined from, if any
    static void add(
            Transaction transaction, BucketRecord bucket, String key, ObjectRecord removed, byte @Nullable [] parts) {
        Key row = ofKey(bucket, key)
                .withLong(~Ledger.lastTransaction(transaction))
                .withInt(~transaction.batch().size());
        transaction.insert(row, Records.encode(removed));
        if (parts != null) {
            transaction.insert(partsOf(row), parts);
        }
        count(transaction, removed, 1);
    }

    /// Drops a row for good.
    public static void drop(Transaction transaction, Key row, ObjectRecord removed) {
        transaction.delete(row);
        if (removed.joinedParts() > 0) {
            transaction.delete(partsOf(row));
        }
        count(transaction, removed, -1);
    }

    public static List<ObjectRecord.Joined> parts(Lookup catalog, Key row, ObjectRecord removed) {
        return removed.joinedParts() == 0
                ? List.of()
                : requireNonNull(catalog.read(partsOf(row), ObjectRows.Parts.class))
                        .parts();
    }

    static void count(Transaction transaction, ObjectRecord removed, int sign) {
        if (removed.hasContent()) {
            transaction.add(COUNT, sign);
            transaction.add(BYTES, sign * removed.size());
        }
    }

    private static Key partsOf(Key row) {
        return Table.REMOVED_PARTS.key().with(Arrays.copyOfRange(row.bytes(), 1, row.bytes().length));
    }
}
