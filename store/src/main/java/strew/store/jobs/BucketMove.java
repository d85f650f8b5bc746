package strew.store.jobs;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.Words;
import strew.store.access.KitReach;
import strew.store.catalog.View;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.objects.Inventory;
import strew.store.pool.Pool;
import strew.store.runtime.Prefetcher;

/// Rewrites a bucket's content into another pool. Each record says where its content is, so the bucket works
/// throughout.
final class BucketMove {
    private static final int WIDTH = 4;
    private static final int PASSES = 8;
    private static final Duration WRITE_LIMIT = Duration.ofHours(6);

    private final Plant plant;
    private final Ledger ledger;

    BucketMove(Plant plant) {
        this.plant = plant;
        this.ledger = plant.ledger();
    }

    Maintenance.MoveReport start(String name, String poolName, boolean breakKits, Progress progress) {
        Pool pool = plant.names().pools().named(poolName);
        return finish(
                ledger.commit(transaction -> {
                    BucketRecord was = BucketRecord.require(transaction, name);
                    BucketRecord bucket = was.inPool(pool.id(), true);
                    if (bucket.published()) {
                        pool.requireKeyed("no policy or revocation would hold there: stop publishing the bucket first");
                    }
                    if (!breakKits) {
                        KitReach.checkMove(transaction, plant.names().pools(), was, pool);
                    }
                    transaction.put(BucketRecord.key(name), bucket);
                    return bucket;
                }),
                progress);
    }

    Maintenance.MoveReport finish(BucketRecord bucket, Progress progress) {
        ledger.flush(); // After a crash, writes see the old pool until the move's record has been shipped.
        progress.step("waiting for earlier writes", 0, 0);
        plant.inProgress().awaitEarlierWrites(WRITE_LIMIT);
        long objects = 0;
        long bytes = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            ledger.flush();
            Maintenance.MoveReport left = ledger.readForClient(view -> measure(view, bucket, progress));
            if (left.objects() == 0) {
                ledger.commitChange(transaction -> {
                    BucketRecord now = bucket.reread(transaction);
                    transaction.put(BucketRecord.key(now.name()), now.inPool(now.pool(), now.pool() != bucket.pool()));
                });
                return new Maintenance.MoveReport(objects, bytes);
            }
            rewrite(bucket, left.bytes(), progress);
            objects += left.objects();
            bytes += left.bytes();
        }
        throw new StoreException(StoreException.Reason.BUSY, "The bucket's objects keep turning up in the old pool.");
    }

    private Maintenance.MoveReport measure(View view, BucketRecord bucket, Progress progress) {
        long objects = 0;
        long bytes = 0;
        long download = 0;
        for (Inventory.Item item : elsewhere(view, bucket)) {
            Pool pool = plant.names().pools().withId(item.record().pool());
            objects++;
            bytes += item.record().size();
            download +=
                    pool.download(item.record().size() / pool.scheme().traits().dataShares(), pool.upMask());
        }
        if (objects > 0) {
            progress.estimate(download);
        }
        return new Maintenance.MoveReport(objects, bytes);
    }

    private void rewrite(BucketRecord bucket, long total, Progress progress) {
        AtomicLong done = new AtomicLong();
        AtomicLong lost = new AtomicLong();
        Prefetcher.forEach(
                plant.host(),
                elsewhere(ledger.local(), bucket),
                WIDTH,
                item -> {
                    plant.packs()
                            .requireRoomForMaintenance(plant.names().pools().withId(bucket.pool()));
                    try {
                        plant.names().rehome(bucket.name(), item.key());
                    } catch (StoreException e) {
                        if (e.reason() != StoreException.Reason.DAMAGED) {
                            throw e;
                        }
                        lost.incrementAndGet(); // The others are all the more worth moving.
                    }
                    return item.record().size();
                },
                size -> progress.step("moving bytes", Math.min(total, done.addAndGet(size)), total));
        if (lost.get() > 0) {
            throw new StoreException(
                    StoreException.Reason.DAMAGED,
                    "All has moved but %s that cannot be read, which `strew scrub` names."
                            .formatted(Words.count(lost.get(), "object")));
        }
    }

    private static Iterable<Inventory.Item> elsewhere(View view, BucketRecord bucket) {
        return Iterables.filter(
                Inventory.of(view, bucket), item -> item.record().pool() != bucket.pool());
    }
}
