package strew.store.objects;

import com.google.common.primitives.Longs;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;

/// How many versions a bucket has ever put into history, and their bytes. Only its growth matters: it tells
/// the alarm when to look at the bucket again. So a recovery starts it from zero.
public record RemovalTally(long versions, long bytes) {
    public static final RemovalTally NONE = new RemovalTally(0, 0);

    private static final Key ALL = Table.USAGE.key().with("x");
    private static final String VERSIONS = "n";
    private static final String BYTES = "b";

    static void count(Transaction transaction, BucketRecord bucket, ObjectRecord removed) {
        Key prefix = ALL.withLong(bucket.id());
        transaction.add(prefix.with(VERSIONS), 1);
        transaction.add(prefix.with(BYTES), removed.size());
    }

    /// By the bucket's id, for those that have one.
    public static Map<Long, RemovalTally> all(View catalog) {
        Map<Long, RemovalTally> all = new LinkedHashMap<>();
        for (Row row : catalog.rows(ALL)) {
            long id = ByteBuffer.wrap(row.key().bytes()).getLong(ALL.bytes().length);
            long amount = Longs.fromByteArray(row.value());
            all.merge(
                    id,
                    row.key().equals(ALL.withLong(id).with(BYTES))
                            ? new RemovalTally(0, amount)
                            : new RemovalTally(amount, 0),
                    (one, other) -> new RemovalTally(one.versions + other.versions, one.bytes + other.bytes));
        }
        return all;
    }

    public static void forget(Transaction transaction, long bucketId) {
        transaction.delete(ALL.withLong(bucketId).with(VERSIONS));
        transaction.delete(ALL.withLong(bucketId).with(BYTES));
    }
}
