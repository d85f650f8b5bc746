package strew.store.jobs;

import com.google.common.collect.Iterables;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.View;
import strew.store.cluster.Cluster;
import strew.store.cluster.ClusterLock;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.objects.Inventory;
import strew.store.objects.ObjectContents;
import strew.store.objects.ObjectRecord;
import strew.store.pack.Packs;
import strew.store.pool.Pool;
import strew.store.pool.Pools;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;

/// Stores some of a bucket's content again, as a new write to that bucket would be stored.
public final class BucketRewriter {
    /// A record that clients move during one pass is met in the next.
    static final int PASSES = 8;

    private static final int WIDTH = 4;

    private final Host host;
    private final Ledger ledger;
    private final Pools pools;
    private final Packs packs;
    private final ObjectContents contents;
    private final ClusterLock lock;

    public BucketRewriter(
            Host host, Ledger ledger, Cluster cluster, Pools pools, Packs packs, ObjectContents contents) {
        this.host = host;
        this.ledger = ledger;
        this.pools = pools;
        this.packs = packs;
        this.contents = contents;
        this.lock = new ClusterLock(host, cluster, Cluster.Role.MOVING);
    }

    /// Held by the job that rewrites, so that no two do the same work.
    ClusterLock lock() {
        return lock;
    }

    /// How much there is to rewrite.
    Maintenance.MoveReport measure(View view, BucketRecord bucket, Predicate<ObjectRecord> due, Progress progress) {
        long objects = 0;
        long bytes = 0;
        long download = 0;
        for (Inventory.Item item : select(view, bucket, due)) {
            Pool pool = pools.withId(item.record().pool());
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

    /// Makes one pass, and gives how many objects could not be read.
    ///
    /// @param onDone is told the bytes so far
    long rewrite(BucketRecord bucket, Predicate<ObjectRecord> due, LongConsumer onDone) {
        AtomicLong done = new AtomicLong();
        AtomicLong lost = new AtomicLong();
        Prefetcher.forEach(
                host,
                select(ledger.local(), bucket, due),
                WIDTH,
                item -> {
                    packs.requireRoomForMaintenance(pools.withId(bucket.pool()));
                    try {
                        contents.rewriteToFit(bucket, item.key());
                    } catch (StoreException e) {
                        if (e.reason() != StoreException.Reason.DAMAGED) {
                            throw e;
                        }
                        lost.incrementAndGet(); // Go on, so that the readable objects are still rewritten.
                    }
                    return item.record().size();
                },
                size -> onDone.accept(done.addAndGet(size)));
        return lost.get();
    }

    private static Iterable<Inventory.Item> select(View view, BucketRecord bucket, Predicate<ObjectRecord> due) {
        return Iterables.filter(Inventory.of(view, bucket), item -> due.test(item.record()));
    }
}
