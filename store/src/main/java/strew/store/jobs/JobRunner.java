package strew.store.jobs;

import com.google.common.collect.Streams;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.Maintenance;
import strew.store.Maintenance.CollectReport;
import strew.store.Maintenance.LostObject;
import strew.store.Maintenance.MoveReport;
import strew.store.Maintenance.PublishReport;
import strew.store.Maintenance.RekeyReport;
import strew.store.Maintenance.ReplaceReport;
import strew.store.Maintenance.ScrubReport;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.access.KitReach;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.cluster.Cluster;
import strew.store.cluster.ClusterLock;
import strew.store.collect.Collector;
import strew.store.collect.ReserveManager;
import strew.store.config.CloudConfig;
import strew.store.config.StoreConfig;
import strew.store.journal.log.JournalClouds;
import strew.store.objects.BucketRecord;
import strew.store.pack.Indexer;
import strew.store.publish.Publisher;
import strew.store.repair.BackgroundRepair;
import strew.store.repair.CloudReplacement;
import strew.store.repair.Repair;
import strew.store.repair.Scrub;
import strew.store.repair.SpoolDrainer;
import strew.store.runtime.Backoff;
import strew.store.runtime.Loop;
import strew.store.setup.ConfigCheck;

/// Runs the long jobs, asked for or not, and one at a time where they would get in each other's way.
public final class JobRunner implements Maintenance, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);

    private static final Duration REKEY_RETRY = Duration.ofMinutes(1);
    private static final Duration MOVE_RETRY = Duration.ofMinutes(10);

    private static final Duration ROLE_LOOK = Duration.ofSeconds(1);
    private static final String REPAIR = "repair";
    private static final String PUBLISHER = "publisher";
    private static final String LIFECYCLE = "lifecycle";

    private final Plant plant;
    private final StoreConfig config;
    private final JournalClouds journal;
    private final Repair repair;
    private final CloudReplacement replacement;
    private final Scheduler scheduler;
    private final Backoff moveRetry = new Backoff(MOVE_RETRY, Duration.ofDays(7));
    private final List<Loop> loops = new ArrayList<>();

    private final ClusterLock packLock;
    private final ClusterLock moveLock;
    private final ClusterLock rekeyLock;
    private final Publisher publisher;
    private final ReserveManager reserves;
    private final Rekey rekey;
    private final KeyRetirement retirement;

    public JobRunner(Plant plant, StoreConfig config, JournalClouds journal, Publisher publisher) {
        this.packLock = new ClusterLock(plant.host(), plant.cluster(), Cluster.Role.PACKS);
        this.moveLock = new ClusterLock(plant.host(), plant.cluster(), Cluster.Role.MOVING);
        this.rekeyLock = new ClusterLock(plant.host(), plant.cluster(), Cluster.Role.REKEYING);
        this.publisher = publisher;
        this.reserves = new ReserveManager(plant, publisher);
        this.rekey = new Rekey(plant, publisher);
        this.retirement = new KeyRetirement(plant, publisher);

        this.plant = plant;
        this.config = config;
        this.journal = journal;
        this.repair = new Repair(plant);
        this.replacement = new CloudReplacement(plant, repair, journal);
        this.scheduler = new Scheduler(plant, this, config.schedule());
    }

    public void start() {
        BackgroundRepair caretaker = new BackgroundRepair(
                plant, repair, journal, ConfigCheck.journalQuorum(config), this::finishReplacements);
        unasked(REPAIR, caretaker::step);
        plant.packs().whenDegraded(() -> plant.cluster().nudge(REPAIR));
        plant.clouds().whenOneReturns(() -> {
            caretaker.cloudReturned();
            plant.cluster().nudge(REPAIR);
            publisher.cloudReturned();
            publishSoon();
        });
        if (!plant.ledger().readOnly()) {
            plant.ages().start(scheduler.lastTried());
            reserves.start();
            loops.add(new Loop(plant.host(), "reserve", reserves::step));
            loops.add(SpoolDrainer.loop(plant, repair));
            unasked("schedule", scheduler::step);
            unasked("bucket move", this::resumeMoves);
            unasked("rekey", this::resumeRekeys);
            unasked(KeyRetirement.NAME, retirement::step);
            retirement.start();
            unasked(PUBLISHER, publisher::step);
            unasked(LIFECYCLE, new Lifecycle(plant)::step);
        }
        loops.forEach(Loop::start);
    }

    /// Work that the journal's shipper does for all the gateways. A nudge by its name wakes it.
    private void unasked(String name, Supplier<Duration> step) {
        Loop loop =
                new Loop(plant.host(), name, () -> plant.ledger().maintenance().shipsHere() ? step.get() : ROLE_LOOK);
        plant.cluster().whenNudged(name, loop::wake);
        loops.add(loop);
    }

    public void publishSoon() {
        plant.cluster().nudge(PUBLISHER);
    }

    public void expireSoon() {
        plant.cluster().nudge(LIFECYCLE);
    }

    public Map<String, String> scheduledFailures() {
        return scheduler.warnings();
    }

    public List<String> warnings() {
        List<String> warnings = new ArrayList<>(scheduler.warnings().values());
        buckets(BucketRecord::moving)
                .forEach(bucket -> warnings.add("Bucket %s is moving to pool %s."
                        .formatted(
                                bucket.name(),
                                plant.names().pools().withId(bucket.pool()).name())));
        buckets(BucketRecord::rekeying)
                .forEach(bucket -> warnings.add("Bucket %s is being rekeyed.".formatted(bucket.name())));
        warnings.addAll(publisher.warnings());
        warnings.addAll(KitReach.warnings(plant.ledger().local(), plant.names().pools()));
        if (journal.quorum().groups().size() > 1) {
            warnings.add("The journal is moving to other clouds, and until then needs %s."
                    .formatted(journal.quorum().describe()));
        }
        plant.keys().advice().ifPresent(warnings::add);
        warnings.addAll(retirement.warnings());
        if (Indexer.incomplete(plant.ledger().local())) {
            warnings.add("Some packs' tables could not be read since the recovery: their objects are unavailable.");
        }
        return warnings;
    }

    @Override
    public ScrubReport scrub(ScrubOptions options, Consumer<LostObject> lost, Progress progress) {
        ScrubReport report = runScrub(options, lost, progress);
        if (report.clean()) {
            scheduler.clearWarning(true);
        }
        return report;
    }

    ScrubReport runScrub(ScrubOptions options, Consumer<LostObject> lost, Progress progress) {
        return packLock.take("a scrub", progress, () -> new Scrub(plant, repair, options, progress).run(lost));
    }

    @Override
    public CollectReport collect(CollectOptions options, Progress progress) {
        CollectReport report = collect(options, Long.MAX_VALUE, progress);
        if (!options.dryRun() && report.problems().isEmpty()) {
            scheduler.clearWarning(false);
        }
        return report;
    }

    CollectReport collect(CollectOptions options, long maxDownload, Progress progress) {
        CollectReport report = packLock.take(
                "a collection",
                progress,
                () -> new Collector(plant, publisher, options, config.schedule().uploadExpiry(), maxDownload, progress)
                        .run());
        if (!options.dryRun()) {
            reserves.step();
        }
        return report;
    }

    @Override
    public ReplaceReport replaceCloud(CloudConfig place, Progress progress) {
        return packLock.take("a cloud's replacement", progress, () -> replacement.run(place, progress))
                .with(kits().afterReplacing(place.name()));
    }

    @Override
    public MoveReport moveBucket(String bucket, String pool, boolean breakKits, Progress progress) {
        return moveLock.take(
                "a bucket's move", progress, () -> new BucketMove(plant).start(bucket, pool, breakKits, progress));
    }

    @Override
    public RekeyReport rekey(String bucket, boolean active, Progress progress) {
        return rekeyLock.take("a rekey", progress, () -> rekey.start(bucket, active, progress));
    }

    @Override
    public PublishReport publish(String bucket, boolean on, Progress progress) {
        publisher.set(bucket, on);
        List<String> warnings = new ArrayList<>(publisher.refreshFor(bucket, progress));
        if (on) {
            warnings.addAll(kits().warnings(bucket));
        }
        return new PublishReport(warnings);
    }

    private KitReach kits() {
        return KitReach.of(plant.ledger().local(), plant.names().pools());
    }

    @Override
    public void reconnectCloud(CloudConfig place) {
        replacement.reconnect(place);
    }

    @Override
    public void replaceRecoveryKey() {
        plant.keys().replaceRecoveryKey(plant.ledger(), everyCloud("Replacing the recovery key needs every cloud"));
    }

    @Override
    public Maintenance.RetireReport retireEarlierKeys() {
        return retirement.run(everyCloud("Retiring recovery keys needs every cloud"));
    }

    /// A cloud that is left out would lack the new keyring, or keep one that an old key opens.
    private List<TrackedCloud> everyCloud(String need) {
        plant.ledger().ensureLease();
        plant.clouds().probeAllPatiently(); // One that went a moment ago still counts as up.
        List<TrackedCloud> all = plant.clouds().all();
        CloudSet.require(plant.host(), all, up -> up.size() == all.size(), need);
        return all;
    }

    private void finishReplacements() {
        for (TrackedCloud cloud : plant.clouds().up()) {
            // If the turn is taken, it may be by the replacement itself, and repair must not wait on that.
            if (CloudRecord.isRebuilding(plant.ledger().local(), cloud.name())) {
                packLock.takeIfFree("a cloud's replacement", () -> replacement.takeStock(cloud, Progress.NONE));
            }
        }
    }

    private Duration resumeRekeys() {
        if (!buckets(BucketRecord::rekeying).isEmpty()) {
            rekeyLock.takeIfFree(
                    "a rekey",
                    () -> buckets(BucketRecord::rekeying).forEach(bucket -> rekey.finish(bucket, Progress.NONE)));
        }
        return REKEY_RETRY;
    }

    private Duration resumeMoves() {
        if (buckets(BucketRecord::moving).isEmpty()
                || moveLock.take("a bucket's move", Progress.NONE, this::finishMoves)) {
            moveRetry.reset();
            return MOVE_RETRY;
        }
        return moveRetry.afterFailure(); // Each try downloads again what the last one could not finish.
    }

    private boolean finishMoves() {
        boolean finished = true;
        for (BucketRecord bucket : buckets(BucketRecord::moving)) {
            try {
                new BucketMove(plant).finish(bucket, Progress.NONE);
            } catch (StoreException e) {
                LOG.warn("The move of bucket {} will be tried again. {}", bucket.name(), e.getMessage());
                finished = false;
            }
        }
        return finished;
    }

    private List<BucketRecord> buckets(Predicate<BucketRecord> which) {
        return Streams.stream(BucketRecord.all(plant.ledger().local()))
                .filter(which)
                .toList();
    }

    @Override
    public void close() {
        loops.forEach(Loop::close);
        plant.ages().save();
    }
}
