package strew.store.objects;

import com.google.common.collect.Streams;
import com.google.common.primitives.Longs;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.journal.Ledger;

/// Says that a published bucket may hold content in blocks, which has yet to be rewritten chunk by chunk.
///
/// @param stamp new at each request, so that a job ends only the request that it has seen
public record PendingSplit(long bucketId, long stamp) {
    private static final Key ALL = Table.SETTING.key().with("split/");

    /// Call it in the transaction that publishes a bucket, or that brings blocks into a published one.
    public static void request(Transaction transaction, BucketRecord bucket) {
        Key key = ALL.withLong(bucket.id());
        var _ = transaction.get(key); // First, so that the number is above that of any request before this one.
        transaction.write(key, Longs.toByteArray(Ledger.lastTransaction(transaction)));
    }

    public static @Nullable PendingSplit find(Lookup catalog, long bucketId) {
        byte[] stamp = catalog.get(ALL.withLong(bucketId));
        return stamp == null ? null : new PendingSplit(bucketId, Longs.fromByteArray(stamp));
    }

    /// Some of those buckets may have gone since, or be published no longer.
    public static List<Long> bucketIds(View catalog) {
        return Streams.stream(catalog.rows(ALL))
                .map(row -> row.key().after(ALL).getLong())
                .toList();
    }

    /// Ends the request, unless a later one has taken its place.
    public void end(Transaction transaction) {
        if (equals(find(transaction, bucketId))) {
            transaction.delete(ALL.withLong(bucketId));
        }
    }
}
