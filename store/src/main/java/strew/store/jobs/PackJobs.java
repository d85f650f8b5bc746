package strew.store.jobs;

import static java.util.Objects.requireNonNull;

import java.util.function.Consumer;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.cluster.Cluster;
import strew.store.cluster.ClusterLock;
import strew.store.collect.Collector;
import strew.store.collect.ReserveManager;
import strew.store.config.CloudConfig;
import strew.store.config.Tariff;
import strew.store.journal.Ledger;
import strew.store.pool.Pool;
import strew.store.pool.Pools;
import strew.store.purge.Purge;
import strew.store.repair.CloudReplacement;
import strew.store.repair.DeepReads;
import strew.store.repair.Repair;
import strew.store.repair.Scrub;
import strew.store.runtime.Host;

/// The jobs that change packs. Only one of them runs at a time, among all the gateways.
public final class PackJobs {
    private static final String REPLACEMENT = "a cloud's replacement";

    private final ClusterLock lock;
    private final Ledger ledger;
    private final CloudSet clouds;
    private final Pools pools;
    private final Scrub scrub;
    private final Repair repair;
    private final Collector collector;
    private final Purge purge;
    private final CloudReplacement replacement;
    private final ReserveManager reserves;

    public PackJobs(
            Host host,
            Ledger ledger,
            Cluster cluster,
            CloudSet clouds,
            Pools pools,
            Scrub scrub,
            Repair repair,
            Collector collector,
            Purge purge,
            CloudReplacement replacement,
            ReserveManager reserves) {
        this.lock = new ClusterLock(host, cluster, Cluster.Role.PACKS);
        this.ledger = ledger;
        this.clouds = clouds;
        this.pools = pools;
        this.scrub = scrub;
        this.repair = repair;
        this.collector = collector;
        this.purge = purge;
        this.replacement = replacement;
        this.reserves = reserves;
    }

    Maintenance.ScrubReport scrub(
            DeepReads deep, boolean repair, Consumer<Maintenance.LostObject> lost, Progress progress) {
        return lock.take("a scrub", progress, () -> scrub.run(deep, repair, lost, progress));
    }

    /// It deletes nothing, and so needs no lock.
    Maintenance.RepairReport repair(Progress progress) {
        clouds.probeAllPatiently();
        return new Maintenance.RepairReport(repair.run(true, progress).rebuilt(), repair.lackingBlobs());
    }

    DeepReads planScrub(double fraction, double budget) {
        return scrub.plan(fraction, budget);
    }

    /// The most that a byte which collection downloads may count for in the download budget.
    double rewritingWeight() {
        return pools.all().stream().mapToDouble(Pool::budgetWeight).max().orElseThrow();
    }

    Maintenance.CollectReport collect(Maintenance.CollectOptions options, long maxDownload, Progress progress) {
        Maintenance.CollectReport report = lock.take("a collection", progress, () -> {
            clouds.probeAll();
            return options.purge() ? purge.run(options, progress) : collector.run(options, maxDownload, progress);
        });
        if (!options.dryRun()) {
            reserves.afterCollection(report.expiredVersions() > 0);
        }
        return report;
    }

    Maintenance.ReplaceReport replaceCloud(CloudConfig place, Progress progress) {
        return lock.take(REPLACEMENT, progress, () -> replacement.run(place, progress));
    }

    /// It changes no pack, and so needs no lock.
    void reconnectCloud(CloudConfig place) {
        replacement.reconnect(place);
    }

    void checkCloud(CloudConfig place) {
        replacement.check(place);
        place.cloud().close();
    }

    void setTariff(String cloud, Tariff tariff) {
        requireNonNull(clouds.find(cloud)).priceAt(tariff);
    }

    /// Goes on with the replacements that were cut short.
    public void finishReplacements() {
        for (TrackedCloud cloud : clouds.up()) {
            // If the lock is held, it may be by the replacement itself, and repair must not wait on that.
            if (CloudRecord.isRebuilding(ledger.local(), cloud.name())) {
                lock.takeIfFree(REPLACEMENT, () -> replacement.takeStock(cloud, Progress.NONE));
            }
        }
    }
}
