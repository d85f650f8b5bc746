package strew.store.objects;

import com.google.common.collect.Streams;
import com.google.common.primitives.Longs;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Table;
import strew.store.catalog.View;

/// How many of a bucket's versions are not current, and their bytes. Markers do not count.
public record OlderCounts(long versions, long bytes) {
    private static final Key ALL = Table.TALLY.key().with("v");
    private static final Key COUNTED = Table.TALLY.key().with("V");

    public static OlderCounts of(Lookup catalog, BucketRecord bucket) {
        return bucket.keeping().versioned()
                ? new OlderCounts(catalog.tally(key(bucket, "n")), catalog.tally(key(bucket, "b")))
                : new OlderCounts(0, 0);
    }

    public static long inAllBuckets(View catalog) {
        return Streams.stream(catalog.rows(ALL))
                .filter(row -> row.key().textAfter(ALL.withLong(0)).equals("n"))
                .mapToLong(row -> Longs.fromByteArray(row.value()))
                .sum();
    }

    /// Counts a record in (`sign` 1) or out (-1).
    static void count(Batch batch, BucketRecord bucket, ObjectRecord record, int sign) {
        if (!record.version().marker()) {
            batch.add(key(bucket, "n"), sign).add(key(bucket, "b"), sign * record.size());
        }
    }

    /// Counts the versions of a catalog that was upgraded or recovered. It only adds, so other gateways may go on.
    public static void complete(Catalog catalog) {
        Backfill.once(catalog, COUNTED, (state, bucket, batch) -> {
            OlderCounts had = of(state, bucket);
            batch.add(key(bucket, "n"), -had.versions).add(key(bucket, "b"), -had.bytes);
            state.rows(bucket.older()).forEach(row -> count(batch, bucket, row.as(ObjectRecord.class), 1));
        });
    }

    private static Key key(BucketRecord bucket, String name) {
        return ALL.withLong(bucket.id()).with(name);
    }
}
