package strew.store.history;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import strew.store.History;
import strew.store.Progress;
import strew.store.catalog.Snapshot;
import strew.store.cluster.ClusterLock;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.objects.KeyRows;
import strew.store.objects.Roots;
import strew.store.objects.Versions;
import strew.store.pool.Pools;
import strew.store.usage.StoreClock;

/// Runs rewinds, one at a time among all the gateways. Clients may read and write meanwhile.
public final class Rewinder {
    private final Ledger ledger;
    private final StoreClock clock;
    private final Horizon horizon;
    private final ClusterLock lock;
    private final Pools pools;
    private final Roots roots;
    private final Versions.Factory versions;
    private final long memoryBudget;

    /// `lock` also keeps history from expiring.
    public Rewinder(
            Ledger ledger,
            StoreClock clock,
            Horizon horizon,
            ClusterLock lock,
            Pools pools,
            Roots roots,
            Versions.Factory versions,
            long memoryBudget) {
        this.ledger = ledger;
        this.clock = clock;
        this.horizon = horizon;
        this.lock = lock;
        this.pools = pools;
        this.roots = roots;
        this.versions = versions;
        this.memoryBudget = memoryBudget;
    }

    History.RewindReport run(History.Rewind rewind, Consumer<History.Change> changes, Progress progress) {
        if (rewind.dryRun()) {
            return rewind(rewind, changes, progress);
        }
        ledger.awaitWritable();
        return lock.take("a rewind", progress, () -> rewind(rewind, changes, progress));
    }

    /// Names the rewinds that have not finished.
    public List<String> warnings() {
        return OpenRewind.warnings(ledger.local());
    }

    private History.RewindReport rewind(History.Rewind rewind, Consumer<History.Change> changes, Progress progress) {
        ledger.requireCurrent();
        try (Snapshot catalog = ledger.localSnapshot()) {
            horizon.require(catalog, rewind.at());
            Moment moment = new Moment(clock, rewind.at());
            RewindTarget target = RewindTarget.find(catalog, rewind, moment);
            BucketRecord source = target.source();
            BucketRecord bucket = rewind.dryRun() ? null : begin(rewind, target);
            RewindWriter writer =
                    bucket == null ? null : new RewindWriter(ledger, roots, versions, source, bucket, memoryBudget);
            RewindPlan plan = new RewindPlan(
                    catalog,
                    source,
                    target.inPlace(),
                    moment,
                    new Grants(target.inPlace() ? target.access(catalog) : null),
                    new Likeness(roots),
                    writer == null ? _ -> {} : writer,
                    changes);
            progress.step("counting versions", 0, 0);
            long total = KeyRows.count(catalog, source, rewind.prefix());
            AtomicLong done = new AtomicLong();
            plan.run(rewind.prefix(), () -> progress.step("rewinding versions", done.incrementAndGet(), total));
            if (bucket != null && writer != null) {
                writer.commit();
                ledger.commitChange(transaction -> transaction.delete(OpenRewind.key(bucket)));
            }
            return plan.report(target.name(), target.existing() == null, target.notes(catalog));
        }
    }

    /// Gives the bucket to write.
    private BucketRecord begin(History.Rewind rewind, RewindTarget target) {
        return ledger.commitIfRoom(transaction -> {
            BucketRecord existing = target.existing();
            BucketRecord bucket =
                    existing == null ? target.create(transaction, roots, pools) : existing.reread(transaction);
            transaction.put(
                    OpenRewind.key(bucket),
                    new OpenRewind(
                            target.source().id(),
                            rewind.bucket(),
                            rewind.at().toEpochMilli(),
                            rewind.prefix(),
                            rewind.into()));
            return bucket;
        });
    }
}
