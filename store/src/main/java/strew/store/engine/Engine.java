package strew.store.engine;

import com.google.common.annotations.VisibleForTesting;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import strew.store.Buckets;
import strew.store.CatalogFault;
import strew.store.DeletionAlarms;
import strew.store.History;
import strew.store.Imports;
import strew.store.Maintenance;
import strew.store.OwnChunks;
import strew.store.StoreStatus;
import strew.store.StoredObjects;
import strew.store.Uploads;
import strew.store.access.CatalogAuditLog;
import strew.store.access.CatalogBucketSettings;
import strew.store.access.CatalogKits;
import strew.store.access.CatalogMachines;
import strew.store.access.CatalogPrices;
import strew.store.access.CatalogTenants;
import strew.store.access.CatalogTokens;
import strew.store.access.CatalogUsers;
import strew.store.access.ChangeProgress;
import strew.store.access.KeyUse;
import strew.store.access.WatchIndexer;
import strew.store.admin.Admin;
import strew.store.admin.JobLog;
import strew.store.alarm.MassDeletions;
import strew.store.alarm.ReviewSchedule;
import strew.store.block.Blocks;
import strew.store.block.HintRebuilder;
import strew.store.block.Manifests;
import strew.store.chunk.ChunkReader;
import strew.store.chunk.ChunkStore;
import strew.store.clouds.CloudSet;
import strew.store.cluster.CatalogAlertLog;
import strew.store.cluster.Cluster;
import strew.store.cluster.ClusterLock;
import strew.store.cluster.ReopenVote;
import strew.store.collect.BlobSweep;
import strew.store.collect.CollectionPlanner;
import strew.store.collect.Collector;
import strew.store.collect.Compactor;
import strew.store.collect.CopiedPacks;
import strew.store.collect.Erasure;
import strew.store.collect.MarkPhase;
import strew.store.collect.OverlapMerge;
import strew.store.collect.PackVerifier;
import strew.store.collect.ReserveManager;
import strew.store.collect.ShareSurvey;
import strew.store.config.StoreConfig;
import strew.store.config.Tuning;
import strew.store.content.Contents;
import strew.store.history.CatalogHistory;
import strew.store.history.HistoryExpiry;
import strew.store.history.Horizon;
import strew.store.history.PastStore;
import strew.store.history.Rewinder;
import strew.store.history.UndoLog;
import strew.store.jobs.BackgroundJobs;
import strew.store.jobs.BlockSplit;
import strew.store.jobs.BucketMove;
import strew.store.jobs.BucketRewriter;
import strew.store.jobs.CatalogJobLog;
import strew.store.jobs.JobRunner;
import strew.store.jobs.KeyRetirement;
import strew.store.jobs.Lifecycle;
import strew.store.jobs.PackJobs;
import strew.store.jobs.Rekey;
import strew.store.jobs.Scheduler;
import strew.store.journal.Ledger;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalQuorum;
import strew.store.keys.Keyring;
import strew.store.keysource.KeySources;
import strew.store.locks.LockRenewal;
import strew.store.objects.CatalogAuthorityKeys;
import strew.store.objects.CatalogBuckets;
import strew.store.objects.CatalogImports;
import strew.store.objects.CatalogObjects;
import strew.store.objects.CatalogUploads;
import strew.store.objects.InProgress;
import strew.store.objects.ObjectContents;
import strew.store.objects.Roots;
import strew.store.objects.UploadExpiry;
import strew.store.objects.Versions;
import strew.store.own.OwnChunkFinder;
import strew.store.own.OwnIndexUpkeep;
import strew.store.pack.ChunkLocator;
import strew.store.pack.IndexSweep;
import strew.store.pack.Indexer;
import strew.store.pack.OtherSpools;
import strew.store.pack.PackReader;
import strew.store.pack.PackWriter;
import strew.store.pack.Packs;
import strew.store.pack.RecipeCache;
import strew.store.pack.Spool;
import strew.store.pool.Pools;
import strew.store.publish.PageWriter;
import strew.store.publish.Publisher;
import strew.store.purge.LocalCopies;
import strew.store.purge.Purge;
import strew.store.repair.BackgroundRepair;
import strew.store.repair.CloudAudit;
import strew.store.repair.CloudReplacement;
import strew.store.repair.LossSurvey;
import strew.store.repair.LossWatch;
import strew.store.repair.Repair;
import strew.store.repair.Scrub;
import strew.store.repair.SpoolDrainer;
import strew.store.repair.UnreadableObjects;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;
import strew.store.runtime.MemoryBudget;
import strew.store.setup.ConfigCheck;
import strew.store.setup.KeyringManager;
import strew.store.usage.Ages;
import strew.store.usage.Meters;
import strew.store.usage.StorageShares;
import strew.store.usage.StoreClock;

/// A running store. This is the one place that makes its parts, and gives each the others that it needs.
public final class Engine implements Store {
    private final StoreConfig config;
    private final Host host;
    private final Cluster cluster;
    private final KeyringManager keys;
    private final CloudSet clouds;
    private final JournalClouds journal;
    private final Ledger ledger;
    private final Pools pools;
    private final Deque<Runnable> closers;
    private final MemoryBudget budget;
    private final Ages ages;
    private final Packs packs;
    private final RecipeCache recipes;
    private final PackWriter packWriter;
    private final PackReader packReader;
    private final ChunkLocator locator;
    private final ChunkReader chunkReader;
    private final ChunkStore chunks;
    private final HintRebuilder hints;
    private final Blocks blocks;
    private final Contents contents;
    private final Indexer indexer;
    private final Roots roots;
    private final Versions.Factory versions;
    private final UploadExpiry uploadExpiry;
    private final ObjectContents objectContents;
    private final InProgress inProgress;
    private final Horizon horizon;
    private final HistoryExpiry historyExpiry;
    private final MassDeletions alarms;
    private final Rewinder rewinder;
    private final History history;
    private final Publisher publisher;
    private final Repair repair;
    private final SpoolDrainer spoolDrainer;
    private final ReserveManager reserves;
    private final PackJobs packJobs;
    private final Scheduler scheduler;
    private final BucketMove move;
    private final BlockSplit split;
    private final Rekey rekey;
    private final KeyRetirement retirement;
    private final LockRenewal lockRenewal;
    private final CatalogJobLog jobLog;
    private final JobRunner jobs;
    private final BackgroundJobs background;
    private final Buckets buckets;
    private final CatalogObjects objects;
    private final Imports imports;
    private final Uploads uploads;
    private final OwnChunks ownChunks;
    private final OwnIndexUpkeep ownIndex;
    private final CatalogAuditLog audit;
    private final WatchIndexer watches;
    private final Admin admin;
    private final StatusReport status;
    private final UsageRecorder usage;
    private final ShareSurvey shares;
    private final ReopenVote votes;

    /// `closers` are run in order on closing.
    Engine(
            StoreConfig config,
            Host host,
            Cluster cluster,
            KeyringManager keys,
            CloudSet clouds,
            JournalClouds journal,
            Ledger ledger,
            Pools pools,
            KeySources keySources,
            Deque<Runnable> closers) {
        this.config = config;
        this.host = host;
        this.cluster = cluster;
        this.keys = keys;
        this.clouds = clouds;
        this.journal = journal;
        this.ledger = ledger;
        this.pools = pools;
        this.closers = closers;
        Keyring keyring = keys.keyring();
        Tuning tuning = config.tuning();
        this.budget = new MemoryBudget(host, tuning.memoryBudget());

        // Packs, chunks and content.
        Spool spool = new Spool(host.folder(config.stateDirectory().resolve("spool")), keyring, tuning.spoolBytes());
        this.packs = new Packs(host, ledger, cluster, pools, spool, config.pools());
        this.recipes = new RecipeCache(config.stateDirectory().resolve("recipes"), tuning.recipeCacheBytes());
        this.packWriter = new PackWriter(host, ledger, keyring, packs, recipes, tuning);
        OtherSpools otherSpools = new OtherSpools(host, cluster, keyring.sealer(), packs);
        this.packReader = new PackReader(host, keyring, packs, otherSpools, tuning);
        this.indexer = new Indexer(host, budget, ledger, pools, packReader);
        this.locator = new ChunkLocator(ledger.local(), packs);
        this.chunkReader = new ChunkReader(host, budget, ledger, locator, packReader, recipes);
        this.chunks = new ChunkStore(host, budget, pools, locator, packWriter);
        Manifests manifests = new Manifests(budget, chunkReader);
        this.hints = new HintRebuilder(ledger, pools, locator, manifests);
        this.blocks = new Blocks(ledger.local(), budget, locator, manifests);
        this.contents = new Contents(host, budget, chunks, chunkReader, blocks);

        // Objects and buckets.
        this.background = new BackgroundJobs(host, ledger, cluster);
        this.ages = new Ages(cluster.catalog(), new StoreClock(host, cluster.catalog(), clouds::clocks));
        journal.dateBy(ages.clock()::now);
        clouds.all().forEach(cloud -> cloud.dateLocksBy(ages.clock()::now));
        this.roots = new Roots(host, ages, pools, keyring, new CatalogAuthorityKeys(host, ledger, keyring));
        this.versions = new Versions.Factory(host, ages, roots);
        this.uploadExpiry = new UploadExpiry(ledger, ages);
        this.objectContents = new ObjectContents(host, ledger, pools, contents, roots);
        this.objects = new CatalogObjects(ledger, pools, contents, roots, objectContents, versions);
        this.imports = new CatalogImports(ledger, roots, objectContents, versions);
        this.uploads = new CatalogUploads(host, ledger, ages, roots, objectContents, versions);
        this.buckets = new CatalogBuckets(
                ages.clock(), ledger, pools, roots, uploadExpiry, () -> background.wake(BackgroundJobs.LIFECYCLE));
        this.ownChunks = new OwnChunkFinder(host, ledger, objects, keyring.hintHash());
        this.ownIndex = new OwnIndexUpkeep(ledger);
        this.inProgress = new InProgress(cluster, keyring, pools, contents, packs);

        // History.
        ClusterLock rewinds = new ClusterLock(host, cluster, Cluster.Role.REWINDING);
        ledger.endEachWith(new UndoLog(ledger, ages.clock())::record);
        this.horizon = new Horizon(ages.clock());
        this.historyExpiry = new HistoryExpiry(ledger, ages.clock(), horizon, rewinds);
        this.alarms = new MassDeletions(
                ledger, ages.clock(), horizon, historyExpiry, config.schedule().grace());
        this.rewinder = new Rewinder(
                ledger,
                ages.clock(),
                horizon,
                rewinds,
                pools,
                roots,
                versions,
                config.tuning().memoryBudget());
        this.history = new CatalogHistory(ledger, ages.clock(), horizon, rewinder, objects, alarms::rewound);

        // Jobs.
        PageWriter pages = new PageWriter(host, ledger, keyring, roots, packs, chunkReader, locator);
        this.publisher = new Publisher(host, ledger, cluster, clouds, budget, pools, roots, pages);
        this.repair = new Repair(host, ledger, cluster, budget, packs, packReader);
        this.spoolDrainer = new SpoolDrainer(host, ledger, cluster, clouds, budget, packs, packReader, repair);
        this.reserves = new ReserveManager(
                ledger, cluster, clouds, pools, packWriter, new CopiedPacks(host, ledger, packs, publisher));
        this.packJobs = newPackJobs();
        this.jobLog = new CatalogJobLog(host, cluster);
        this.scheduler = new Scheduler(host, ledger, ages, packJobs, jobLog, config.schedule());
        BucketRewriter rewriter = new BucketRewriter(host, ledger, cluster, pools, packs, objectContents);
        this.move = new BucketMove(ledger, pools, inProgress, rewriter);
        this.split = new BlockSplit(ledger, roots, rewriter, publisher);
        this.rekey = new Rekey(host, ledger, cluster, roots, publisher);
        this.retirement = new KeyRetirement(host, ledger, cluster, clouds, keys, publisher);
        this.lockRenewal = new LockRenewal(host, ledger, clouds, keys, budget, packs);
        this.jobs =
                new JobRunner(ledger, pools, packJobs, scheduler, move, split, rekey, publisher, retirement, jobLog);

        // Administration and figures.
        ChangeProgress progress = new ChangeProgress(pools, bucket -> publisher.publishedAt(bucket) != null);
        this.audit = new CatalogAuditLog(host, ledger, cluster, progress);
        this.watches = new WatchIndexer(host, ledger);
        this.admin = newAdmin();
        this.status =
                new StatusReport(config, ledger, cluster, clouds, journal, keys, keySources, pools, spool, lockRenewal);
        this.usage = new UsageRecorder(
                host,
                ledger,
                cluster.catalog(),
                clouds,
                journal,
                pools,
                packs,
                tuning,
                budget,
                chunks.traffic(),
                status,
                scheduler,
                ages.clock());

        closers.push(usage::close);
        this.shares = new ShareSurvey(host, ledger, newMarkPhase(), new IndexSweep(ledger, pools, locator));
        this.votes = new ReopenVote(host, cluster);
        closers.push(jobLog::close);
        closers.push(shares::close);
        closers.push(audit::close);
        closers.push(watches::close);
        closers.push(ages.clock()::save);
        closers.push(background::close);
    }

    private PackJobs newPackJobs() {
        CloudAudit cloudAudit = new CloudAudit(host, budget, keys.keyring(), packs);
        LossSurvey lossSurvey = new LossSurvey(ledger, roots, contents, chunks, chunkReader, locator);
        Collector collector = newCollector();
        LocalCopies localCopies = new LocalCopies(cluster, packs, spoolDrainer, recipes);
        return new PackJobs(
                host,
                ledger,
                cluster,
                clouds,
                pools,
                new Scrub(host, ledger, clouds, keys, packs, indexer, cloudAudit, spoolDrainer, repair, lossSurvey),
                repair,
                collector,
                new Purge(host, ledger, clouds, journal, historyExpiry, collector, publisher, localCopies),
                new CloudReplacement(host, ledger, cluster, clouds, keys, budget, packs, cloudAudit, repair, journal),
                reserves);
    }

    private MarkPhase newMarkPhase() {
        return new MarkPhase(host, ledger, inProgress, roots, chunkReader, locator);
    }

    private Collector newCollector() {
        PackVerifier verifier = new PackVerifier(budget, keys.keyring(), packs, packReader);
        return new Collector(
                ledger,
                ages,
                pools,
                packs,
                recipes,
                inProgress,
                newMarkPhase(),
                new OverlapMerge(
                        host, ledger, budget, packs, packReader, verifier, locator, chunks, blocks, objectContents),
                new CollectionPlanner(ledger, ages, budget, packs, packWriter),
                new Compactor(host, budget, keys.keyring(), packs, locator, packReader, packWriter, verifier),
                new IndexSweep(ledger, pools, locator),
                hints,
                ownIndex,
                new BlobSweep(host, ledger, clouds, ages, packs, inProgress, publisher),
                historyExpiry,
                alarms::beforeExpiry,
                new Erasure(
                        host, ledger, budget, packs, packReader, verifier, inProgress, roots, locator, objectContents),
                () -> uploadExpiry.abortIdle(config.schedule().uploadExpiry()));
    }

    private Admin newAdmin() {
        Runnable publishSoon = () -> background.wake(BackgroundJobs.PUBLISHER);
        var users = new CatalogUsers(host, ages.clock(), ledger, keys.keyring(), new KeyUse(host, cluster.catalog()));
        return new Admin(
                users,
                new CatalogTenants(ledger),
                new CatalogBucketSettings(host, ledger, pools, roots, publisher::publishedAt, publishSoon, watches),
                new CatalogKits(host, ledger, pools, roots, config.escrow(), publisher::tryRefresh),
                new CatalogTokens(host, ledger),
                audit,
                new CatalogMachines(ages.clock(), ledger, pools, roots, users, watches),
                jobLog,
                new CatalogAlertLog(cluster),
                new CatalogPrices(host, ledger));
    }

    void startMaintenance() {
        ages.clock().save();
        clouds.whenOneReturns(ledger.maintenance()::checkSoon);
        host.start("recipe cache", recipes::adoptFiles);
        addRepair();
        if (!ledger.readOnly()) {
            addWritingJobs();
        }
        jobLog.start();
        background.start();
        audit.start();
        watches.start();
        usage.start();
    }

    private void addRepair() {
        JournalQuorum configured = ConfigCheck.journalQuorum(config);
        BackgroundRepair repairs = new BackgroundRepair(
                host,
                ledger,
                cluster,
                clouds,
                keys,
                indexer,
                repair,
                journal,
                configured,
                packJobs::finishReplacements,
                work -> jobLog.record(JobLog.AUTOMATIC, Map.of("kind", "repair"), work::apply));
        background.onShipper(BackgroundJobs.REPAIR, repairs::step);
        packs.whenDegraded(() -> {
            background.wake(BackgroundJobs.REPAIR);
            background.wake(LossWatch.NAME);
        });
        clouds.whenOneReturns(() -> {
            repairs.cloudReturned();
            background.wake(BackgroundJobs.REPAIR);
            publisher.cloudReturned();
            background.wake(BackgroundJobs.PUBLISHER);
        });
    }

    private void addWritingJobs() {
        ledger.commitChangeLocally(horizon::begin);
        reserves.start();
        background.onEveryGateway(new Loop(host, "reserve", reserves::step));
        background.onEveryGateway(spoolDrainer.loop());
        background.onShipper("schedule", scheduler::step);
        background.onShipper("deletion alarm", new ReviewSchedule(host, ledger, alarms)::step);
        background.onShipper(
                LossWatch.NAME, new LossWatch(host, ledger, packs, roots, inProgress, chunkReader, locator)::step);
        background.onShipper("hints", hints::step);
        background.onShipper("own chunks", ownIndex::backfill);
        background.onShipper("bucket move", move::resume);
        background.onShipper("block split", split::resume);
        background.onShipper("rekey", rekey::resume);
        background.onShipper(KeyRetirement.NAME, retirement::step);
        retirement.start();
        background.onShipper(LockRenewal.NAME, lockRenewal::step);
        background.onShipper(BackgroundJobs.PUBLISHER, publisher::step);
        background.onShipper(BackgroundJobs.LIFECYCLE, new Lifecycle(ledger, ages, versions, uploadExpiry)::step);
    }

    /// See [LockRenewal#finish].
    List<String> renewLocks() {
        return lockRenewal.finish();
    }

    @VisibleForTesting
    Ledger ledger() {
        return ledger;
    }

    @VisibleForTesting
    Pools pools() {
        return pools;
    }

    @VisibleForTesting
    Roots roots() {
        return roots;
    }

    @VisibleForTesting
    Contents contents() {
        return contents;
    }

    RecoveryCompletion recoveryCompletion() {
        return new RecoveryCompletion(
                ledger,
                clouds,
                indexer,
                new UnreadableObjects(ledger, roots, chunkReader, locator),
                new PastStore(ledger, ages.clock(), pools, versions, uploadExpiry, audit));
    }

    @Override
    public Imports imports() {
        return imports;
    }

    @Override
    public OwnChunks ownChunks() {
        return ownChunks;
    }

    @Override
    public History history() {
        return history;
    }

    @Override
    public DeletionAlarms alarms() {
        return alarms;
    }

    @Override
    public Maintenance maintenance() {
        return jobs;
    }

    @Override
    public Admin admin() {
        return admin;
    }

    @Override
    public Meters meters() {
        return usage;
    }

    @Override
    public @Nullable StorageShares shares() {
        return shares.latest();
    }

    @Override
    public Setup setup() {
        return new RunningSetup(config, host, cluster, keys, ledger, votes);
    }

    @Override
    public Buckets buckets() {
        return buckets;
    }

    @Override
    public StoredObjects objects() {
        return objects;
    }

    @Override
    public Uploads uploads() {
        return uploads;
    }

    @Override
    public StoreStatus status() {
        clouds.probeAll();
        return status.now(
                ImmutableList.copyOf(Iterables.concat(jobs.warnings(), rewinder.warnings(), status.advice())));
    }

    @Override
    public boolean reachesCatalog() {
        return cluster.inTouch();
    }

    @Override
    public @Nullable CatalogFault catalogFault() {
        return cluster.catalog().fault();
    }

    @Override
    public boolean stopped() {
        return ledger.stopped() != null;
    }

    @Override
    public CompletableFuture<Void> expelled() {
        return cluster.expelled();
    }

    /// The bytes of the budget that reads and writes hold now.
    public long memoryInUse() {
        return budget.used();
    }

    /// Closes all but the clouds.
    void stop() {
        closers.forEach(Runnable::run);
    }

    @Override
    public void close() {
        stop();
        clouds.all().forEach(cloud -> cloud.config().cloud().close());
    }
}
