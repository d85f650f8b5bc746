package strew.store.engine;

import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import strew.store.Buckets;
import strew.store.CatalogFault;
import strew.store.Maintenance;
import strew.store.StoreStatus;
import strew.store.StoredObjects;
import strew.store.Uploads;
import strew.store.access.CatalogAuditLog;
import strew.store.access.CatalogBucketSettings;
import strew.store.access.CatalogKits;
import strew.store.access.CatalogTenants;
import strew.store.access.CatalogTokens;
import strew.store.access.CatalogUsers;
import strew.store.access.Goals;
import strew.store.access.WatchIndexer;
import strew.store.admin.Admin;
import strew.store.chunk.ChunkReader;
import strew.store.chunk.ChunkStore;
import strew.store.config.Tuning;
import strew.store.content.Contents;
import strew.store.jobs.JobRunner;
import strew.store.jobs.Plant;
import strew.store.journal.Ledger;
import strew.store.keys.Keyring;
import strew.store.objects.Authority;
import strew.store.objects.CatalogBuckets;
import strew.store.objects.CatalogObjects;
import strew.store.objects.CatalogUploads;
import strew.store.objects.InProgress;
import strew.store.objects.Namespace;
import strew.store.objects.Roots;
import strew.store.pack.Indexer;
import strew.store.pack.OtherSpools;
import strew.store.pack.PackReader;
import strew.store.pack.PackWriter;
import strew.store.pack.Packs;
import strew.store.pack.RecipeCache;
import strew.store.pack.Spool;
import strew.store.publish.Publisher;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;
import strew.store.usage.Ages;
import strew.store.usage.Meters;

/// A running store.
public final class Engine implements Store {
    private final Parts parts;
    private final Deque<Runnable> closers;
    private final MemoryBudget budget;
    private final Buckets buckets;
    private final StoredObjects objects;
    private final Uploads uploads;
    private final Plant plant;
    private final JobRunner jobs;
    private final CatalogAuditLog audit;
    private final WatchIndexer watches;
    private final Admin admin;
    private final UsageRecorder bookkeeper;

    /// `closers` are run in order on closing.
    Engine(Parts parts, Deque<Runnable> closers) {
        this.parts = parts;
        this.closers = closers;
        Host host = parts.host();
        Ledger ledger = parts.ledger();
        Keyring keyring = parts.keys().keyring();
        Tuning tuning = parts.config().tuning();
        this.budget = new MemoryBudget(host, tuning.memoryBudget());

        Spool spool =
                new Spool(host.folder(parts.config().stateDirectory().resolve("spool")), keyring, tuning.spoolBytes());
        Packs packs =
                new Packs(host, ledger, parts.cluster(), spool, parts.config().pools());
        RecipeCache recipes =
                new RecipeCache(parts.config().stateDirectory().resolve("recipes"), tuning.recipeCacheBytes());
        PackWriter packWriter = new PackWriter(host, ledger, keyring, packs, recipes, tuning);
        OtherSpools otherSpools = new OtherSpools(host, parts.cluster(), keyring.sealer(), packs);
        PackReader packReader = new PackReader(host, keyring, packs, otherSpools, tuning);
        ChunkReader chunkReader = new ChunkReader(host, ledger, packs, packReader, recipes);
        ChunkStore chunks = new ChunkStore(host, budget, ledger.local(), parts.pools(), packs, packWriter);
        Contents contents = new Contents(host, budget, chunks, chunkReader);
        Ages ages = new Ages(host, parts.catalog());
        Namespace names = new Namespace(
                host,
                ledger,
                keyring,
                parts.pools(),
                contents,
                new Roots(host, ages, parts.pools(), keyring, new Authority(host, ledger, keyring)),
                ages);
        this.objects = new CatalogObjects(names);
        this.uploads = new CatalogUploads(names);

        Indexer indexer = new Indexer(host, budget, ledger, parts.pools(), packReader);
        this.plant = new Plant(
                names,
                parts.cluster(),
                new InProgress(parts.cluster(), names, packs),
                parts.clouds(),
                parts.keys(),
                budget,
                packs,
                packReader,
                packWriter,
                indexer,
                recipes,
                chunks,
                chunkReader);
        Publisher publisher = new Publisher(plant);
        this.jobs = new JobRunner(plant, parts.config(), parts.journal(), publisher);
        this.buckets = new CatalogBuckets(names, jobs::expireSoon);
        this.audit = new CatalogAuditLog(host, ledger, parts.cluster(), new Goals(plant, publisher));
        this.watches = new WatchIndexer(host, ledger);
        this.admin = new Admin(
                new CatalogUsers(names),
                new CatalogTenants(ledger),
                new CatalogBucketSettings(names, publisher::publishedAt, jobs::publishSoon, watches),
                new CatalogKits(names, parts.config().escrow(), publisher::tryRefresh),
                new CatalogTokens(host, ledger),
                audit);
        this.bookkeeper = new UsageRecorder(parts, chunks.flow(), budget, jobs, packs);
        closers.push(bookkeeper::close);
        closers.push(audit::close);
        closers.push(watches::close);
        closers.push(jobs::close);
    }

    void startMaintenance() {
        parts.clouds().whenOneReturns(parts.ledger().maintenance()::checkSoon);
        parts.host().start("recipe cache", plant.recipes()::adoptFiles);
        jobs.start();
        audit.start();
        watches.start();
        bookkeeper.start();
    }

    Plant plant() {
        return plant;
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
        return bookkeeper;
    }

    @Override
    public Setup setup() {
        return new RunningSetup(parts);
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
        parts.clouds().probeAll();
        return StatusReport.of(parts, plant.packs().spool(), jobs.warnings());
    }

    @Override
    public boolean reachesCatalog() {
        return parts.cluster().inTouch();
    }

    @Override
    public @Nullable CatalogFault catalogFault() {
        return parts.catalog().fault();
    }

    @Override
    public boolean stopped() {
        return parts.ledger().stopped() != null;
    }

    @Override
    public CompletableFuture<Void> expelled() {
        return parts.cluster().expelled();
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
        parts.clouds().all().forEach(cloud -> cloud.config().cloud().close());
    }
}
