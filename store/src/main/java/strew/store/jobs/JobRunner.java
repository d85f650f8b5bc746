package strew.store.jobs;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.access.KitReach;
import strew.store.admin.JobLog;
import strew.store.config.CloudConfig;
import strew.store.config.Tariff;
import strew.store.journal.Ledger;
import strew.store.pool.Pools;
import strew.store.publish.Publisher;
import strew.store.repair.DeepReads;

/// Hands each long job that is asked for to the class that does it.
public final class JobRunner implements Maintenance {
    private final Ledger ledger;
    private final Pools pools;
    private final PackJobs packJobs;
    private final Scheduler scheduler;
    private final BucketMove move;
    private final BlockSplit split;
    private final Rekey rekey;
    private final Publisher publisher;
    private final KeyRetirement retirement;
    private final CatalogJobLog log;

    public JobRunner(
            Ledger ledger,
            Pools pools,
            PackJobs packJobs,
            Scheduler scheduler,
            BucketMove move,
            BlockSplit split,
            Rekey rekey,
            Publisher publisher,
            KeyRetirement retirement,
            CatalogJobLog log) {
        this.ledger = ledger;
        this.pools = pools;
        this.packJobs = packJobs;
        this.scheduler = scheduler;
        this.move = move;
        this.split = split;
        this.rekey = rekey;
        this.publisher = publisher;
        this.retirement = retirement;
        this.log = log;
    }

    /// What `status` says of the jobs that have failed or are under way.
    public List<String> warnings() {
        return ImmutableList.copyOf(Iterables.concat(List.of(
                scheduler.warnings().values(),
                move.warnings(),
                split.warnings(),
                rekey.warnings(),
                publisher.warnings(),
                KitReach.warnings(ledger.local(), pools),
                retirement.warnings())));
    }

    @Override
    public ScrubReport scrub(ScrubOptions options, Consumer<LostObject> lost, Progress progress) {
        DeepReads deep = packJobs.planScrub(options.deepFraction(), Double.MAX_VALUE);
        ScrubReport report = packJobs.scrub(deep, options.repair(), lost, progress);
        if (report.clean()) {
            scheduler.clearWarning(true);
        }
        return report;
    }

    @Override
    public CollectReport collect(CollectOptions options, Progress progress) {
        if (options.purge() && !options.dryRun()) {
            scheduler.clearWarning(false); // It is journalled, and may name a bucket that has gone.
        }
        long began = log.now();
        CollectReport report = packJobs.collect(options, Long.MAX_VALUE, progress);
        if (options.purge() && !options.dryRun()) {
            report = report.with(log.erase(began, progress instanceof JobLog.Run own ? own.id() : null));
        }
        if (!options.dryRun() && report.problems().isEmpty()) {
            scheduler.clearWarning(false);
        }
        return report;
    }

    @Override
    public RepairReport repair(Progress progress) {
        return packJobs.repair(progress);
    }

    @Override
    public ReplaceReport replaceCloud(CloudConfig place, Progress progress) {
        return packJobs.replaceCloud(place, progress).with(kits().afterReplacing(place.name()));
    }

    @Override
    public void checkCloud(CloudConfig place) {
        packJobs.checkCloud(place);
    }

    @Override
    public void setTariff(String cloud, Tariff tariff) {
        packJobs.setTariff(cloud, tariff);
    }

    @Override
    public void reconnectCloud(CloudConfig place) {
        packJobs.reconnectCloud(place);
    }

    @Override
    public MoveReport moveBucket(String bucket, String pool, boolean breakKits, Progress progress) {
        return move.run(bucket, pool, breakKits, progress);
    }

    @Override
    public RekeyReport rekey(String bucket, boolean active, Progress progress) {
        return rekey.run(bucket, active, progress);
    }

    @Override
    public PublishReport publish(String bucket, boolean on, Progress progress) {
        List<String> warnings = new ArrayList<>(split.run(publisher.set(bucket, on), progress));
        warnings.addAll(publisher.refreshFor(bucket, progress));
        if (on) {
            warnings.addAll(kits().warnings(bucket));
        }
        return new PublishReport(warnings, on ? publisher.revocationLimits(bucket) : List.of());
    }

    @Override
    public void replaceRecoveryKey() {
        retirement.replaceRecoveryKey();
    }

    @Override
    public RetireReport retireEarlierKeys() {
        return retirement.run();
    }

    private KitReach kits() {
        return KitReach.of(ledger.local(), pools);
    }
}
