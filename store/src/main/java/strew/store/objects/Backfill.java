package strew.store.objects;

import com.google.common.primitives.Longs;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Snapshot;

/// Counts every bucket into tallies that a catalog lacks. Of several gateways that try, one succeeds.
final class Backfill {
    /// Adds to the batch what one bucket's tallies are off by.
    interface Counter {
        void count(Snapshot state, BucketRecord bucket, Batch batch);
    }

    private Backfill() {}

    /// @param done the row which says that it has run
    static void once(Catalog catalog, Key done, Counter counter) {
        if (catalog.get(done) != null) {
            return;
        }
        Batch batch = new Batch().expect(done, null).write(done, Longs.toByteArray(1));
        try (Snapshot state = catalog.snapshot()) {
            BucketRecord.all(state).forEach(bucket -> counter.count(state, bucket, batch));
        }
        var _ = catalog.apply(batch);
    }
}
