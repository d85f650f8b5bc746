package strew.store.engine;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.CloudSet;
import strew.store.clouds.LineageRecord;
import strew.store.clouds.TrackedCloud;
import strew.store.cluster.Cluster;
import strew.store.cluster.ClusterLock;
import strew.store.cluster.Membership;
import strew.store.cluster.SingleGateway;
import strew.store.config.CloudConfig;
import strew.store.config.StoreConfig;
import strew.store.journal.Ledger;
import strew.store.journal.Upgrade;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalQuorum;
import strew.store.keys.Keyring;
import strew.store.keys.RecoveryKey;
import strew.store.keys.Sealer;
import strew.store.keysource.KeySources;
import strew.store.keysource.SourceCheck;
import strew.store.objects.AclIndex;
import strew.store.objects.OlderCounts;
import strew.store.pack.HintBackfill;
import strew.store.pack.LockState;
import strew.store.pool.Pools;
import strew.store.runtime.Host;
import strew.store.setup.Adoption;
import strew.store.setup.ConfigCheck;
import strew.store.setup.KeyringManager;
import strew.store.setup.LastSettings;
import strew.store.setup.LockCheck;
import strew.store.setup.PoolLayout;

/// Opens a store: creates it if it is new, and takes in the clouds and pools that the configuration has added.
public final class StoreOpener {
    private final StoreConfig config;
    private final Host host;
    private final Cluster cluster;
    private final Catalog catalog;
    private final Deque<Runnable> closers;

    private StoreOpener(StoreConfig config, Host host, Cluster cluster, Deque<Runnable> closers) {
        this.config = config;
        this.host = host;
        this.cluster = cluster;
        this.catalog = cluster.catalog();
        this.closers = closers;
    }

    static Path catalogPlace(StoreConfig config) {
        return catalogPlace(config.stateDirectory());
    }

    static Path catalogPlace(Path stateDirectory) {
        return stateDirectory.resolve("catalog");
    }

    /// If it fails, the clouds are left open.
    public static Engine open(StoreConfig config, Host host, Catalogs catalogs) {
        ConfigCheck.run(config);
        if (!catalogs.exists(catalogPlace(config))) {
            // Before anything is made, so that a refusal leaves nothing behind.
            SourceCheck.requireAvailable(config);
            LockCheck.require(host, config.clouds());
            try {
                requireUnusedClouds(config, host);
            } catch (StoreException e) {
                if (!catalogs.exists(catalogPlace(config))) { // Or else another gateway has just made the store.
                    throw e;
                }
            }
        }
        Engine engine = open(config, host, catalogs.open(catalogPlace(config)), catalogs.shared(), null);
        engine.startMaintenance();
        return engine;
    }

    /// Opens a catalog that no other gateway knows of yet.
    static Engine openRecovered(StoreConfig config, Host host, Catalog catalog, RecoveryKey key) {
        return open(config, host, catalog, false, key);
    }

    /// Takes over the catalog. With no `key`, it is read from its file.
    private static Engine open(
            StoreConfig config, Host host, Catalog catalog, boolean shared, @Nullable RecoveryKey key) {
        Deque<Runnable> closers = new ArrayDeque<>(List.of(catalog::close));
        try {
            Upgrade.run(host, catalog);
            Cluster cluster =
                    shared ? Membership.join(host, catalog, ConfigCheck.layout(config)) : new SingleGateway(catalog);
            closers.push(cluster::close);
            return new ClusterLock(host, cluster, Cluster.Role.OPENING)
                    .take("a start", Progress.NONE, () -> new StoreOpener(config, host, cluster, closers).run(key));
        } catch (RuntimeException e) {
            closers.forEach(Runnable::run);
            throw e;
        }
    }

    private static void requireUnusedClouds(StoreConfig config, Host host) {
        StoreException unreachable = null;
        for (CloudConfig configured : config.clouds()) {
            try {
                Adoption.requireUnused(host, configured);
            } catch (StoreException e) {
                // That another cloud holds a store is the more useful thing to say.
                if (e.reason() == StoreException.Reason.REFUSED) {
                    throw e;
                }
                unreachable = e;
            }
        }
        if (unreachable != null) {
            throw unreachable;
        }
    }

    private Engine run(@Nullable RecoveryKey key) {
        LineageRecord.require(catalog, config.lineage());
        if (!KeyringManager.present(catalog)) {
            createKeys();
        } else if (cluster.shared() && Files.notExists(config.recoveryKeyFile())) {
            throw StoreException.refused(
                    "The database holds a store already: copy its recovery key to %s.", config.recoveryKeyFile());
        }
        OlderCounts.complete(catalog);
        AclIndex.complete(catalog);
        boolean isNew = JournalQuorum.stored(catalog) == null;
        KeyringManager keys = KeyringManager.open(
                host, cluster, config, key != null ? key : RecoveryKey.read(config.recoveryKeyFile()));
        Sealer sealer = keys.keyring().sealer();
        CloudSet clouds = new CloudSet(
                host,
                sealer,
                config.clouds(),
                name -> Optional.ofNullable(CloudRecord.find(catalog, name))
                        .map(CloudRecord::generation)
                        .orElse(TrackedCloud.ANY_GENERATION));
        closers.push(clouds::close);
        LockState.markVersioned(catalog, clouds.all());
        JournalQuorum quorum = ConfigCheck.journalQuorum(config).joinedWith(JournalQuorum.stored(catalog));
        JournalClouds journal =
                new JournalClouds(host, clouds, sealer, quorum, config.tuning().writeDeadline());
        Ledger ledger = new Ledger(host, cluster, journal, config);
        closers.push(ledger::close);
        PoolLayout layout = new PoolLayout(host, catalog, config.pools());

        KeySources sources = new KeySources(host, config, keys.keyring());
        closers.push(sources::close);
        boolean recovering = key != null;
        if (!recovering && !ledger.readOnly()) {
            sources.start();
        }

        Pools pools = layout.open(clouds, keys.keyring(), sources);
        if (!isNew) {
            clouds.probeAll();
        }
        if (!ledger.readOnly()) {
            ConfigCompatibility.require(config, catalog);
            if (!isNew && !recovering) {
                LockCheck.require(
                        host,
                        clouds.all().stream()
                                .filter(cloud -> cloud.up() || CloudRecord.find(catalog, cloud.name()) == null)
                                .map(TrackedCloud::config)
                                .toList());
            }
            ledger.checkAtStart();
            List<CloudRecord> added = adoptNewClouds(keys, clouds);
            layout.forgetDroppedPacks(ledger);
            ledger.commitChangeLocally(transaction -> {
                added.forEach(configured -> transaction.put(CloudRecord.key(configured.name()), configured));
                CloudRecord.all(catalog).stream()
                        .filter(configured -> clouds.find(configured.name()) == null)
                        .forEach(configured -> transaction.delete(CloudRecord.key(configured.name())));
                LockState.adopt(transaction, clouds.all());
                layout.store(transaction);
                LastSettings.store(transaction, config);
                quorum.store(transaction);
            });
            closers.push(HintBackfill.start(host, ledger, pools)::close);
            ledger.start();
        }
        clouds.startWatching();
        if (isNew) {
            ledger.flush();
        }
        return new Engine(config, host, cluster, keys, clouds, journal, ledger, pools, sources, closers);
    }

    private void createKeys() {
        requireUnusedClouds(config, host);
        if (!Files.exists(config.recoveryKeyFile())) {
            RecoveryKey.create(host).write(config.recoveryKeyFile());
        }
        RecoveryKey key = RecoveryKey.read(config.recoveryKeyFile());
        KeyringManager.save(catalog, key, Keyring.create(host).wrap(key));
    }

    private List<CloudRecord> adoptNewClouds(KeyringManager keys, CloudSet clouds) {
        List<CloudRecord> added = new ArrayList<>();
        for (TrackedCloud cloud : clouds.all()) {
            if (CloudRecord.find(catalog, cloud.name()) == null) {
                Adoption.requireFree(host, cloud.config(), keys.keyring().sealer(), false);
                // A removed cloud may have had this name, and an older export must not take its place for this one.
                int generation =
                        CloudRecord.all(catalog).isEmpty() ? 0 : host.random().nextInt(1 << 10, 1 << 30);
                Adoption.mark(host, cloud.config(), keys, generation);
                cloud.expect(cloud.config(), generation);
                added.add(new CloudRecord(cloud.name(), generation, false));
            }
        }
        if (!added.isEmpty()) {
            clouds.probeAll();
        }
        return added;
    }
}
