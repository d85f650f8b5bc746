package strew.store.engine;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.cloud.CloudException;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.catalog.Transaction;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.config.CloudConfig;
import strew.store.config.StoreConfig;
import strew.store.journal.Replay;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalQuorum;
import strew.store.keys.BrokenSealException;
import strew.store.keys.KeyRoster;
import strew.store.keys.Keyring;
import strew.store.keys.RecoveryKey;
import strew.store.pack.Pack;
import strew.store.pack.PackRows;
import strew.store.pool.PoolRecord;
import strew.store.runtime.Host;
import strew.store.runtime.Task;
import strew.store.setup.ConfigCheck;
import strew.store.setup.KeyringManager;
import strew.store.setup.PoolLayout;

/// Proves that a configuration and a key recover a store, from the clouds alone: it unwraps the keyring, reads the
/// markers and replays the journal. It writes nothing, and reads no pack.
public final class RecoveryCheck {
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final int MAX_KEYRING_BYTES = 1 << 20;
    private static final int ATTEMPTS = 3;
    private static final int BATCH = 1000;

    private final Host host;
    private final StoreConfig config;
    private final RecoveryKey key;
    private final Progress progress;
    private final Map<String, String> unproven = new TreeMap<>();

    public RecoveryCheck(Host host, StoreConfig config, RecoveryKey key, Progress progress) {
        this.host = host;
        this.config = config;
        this.key = key;
        this.progress = progress;
    }

    /// Fails unless a recovery would succeed with the store's newest key. Leaves the clouds open.
    ///
    /// @param storeId the store that it must be, if that is known
    /// @return the clouds that the recovery would have to do without, each with the reason
    public Map<String, String> run(@Nullable String storeId) {
        ConfigCheck.run(config);
        progress.step("finding the keyring", 0, 0);
        Keyring keyring = findKeyring(storeId);
        try (CloudSet clouds =
                new CloudSet(host, keyring.sealer(), config.clouds(), _ -> TrackedCloud.ANY_GENERATION)) {
            clouds.probeAllPatiently();
            for (TrackedCloud cloud : clouds.all()) {
                if (!cloud.up()) {
                    unproven.put(cloud.name(), String.valueOf(cloud.problem()));
                }
            }
            Catalog catalog = replay(keyring, clouds);
            requirePools(catalog);
            return unproven;
        }
    }

    /// Asks every cloud, since any of them may be the one that is left.
    private Keyring findKeyring(@Nullable String storeId) {
        Map<String, Task<Keyring>> fetches = new LinkedHashMap<>();
        config.clouds()
                .forEach(configured ->
                        fetches.put(configured.name(), new Task<>(host, "keys", () -> fetch(configured))));
        long began = host.nanoTime();
        Keyring found = null;
        for (var fetch : fetches.entrySet()) {
            Task<Keyring> task = fetch.getValue();
            if (!host.await(task.result(), PATIENCE.minus(host.since(began)))) {
                task.cancel(new IOException("no longer wanted"));
                unproven.put(fetch.getKey(), "It does not answer.");
            } else if (!task.succeeded()) {
                unproven.put(fetch.getKey(), describe(task.result().exceptionNow()));
            } else if (storeId != null
                    && !storeId.equals(task.result().resultNow().storeId())) {
                unproven.put(fetch.getKey(), "It holds another store.");
            } else if (found == null) {
                found = task.result().resultNow();
            }
        }
        if (found == null) {
            throw StoreException.refused(
                    "No cloud gives this store's keyring for the key in %s. The key has been retired or is another"
                            + " store's, or the clouds are not where the configuration says.%s",
                    config.recoveryKeyFile(), describeUnproven());
        }
        return found;
    }

    private Keyring fetch(CloudConfig configured) throws IOException {
        return Keyring.unwrap(host, key, configured.cloud().getWhole(key.keyringName(), MAX_KEYRING_BYTES));
    }

    private static String describe(Throwable failure) {
        return switch (failure) {
            case BrokenSealException seal -> "Its keyring " + seal.getMessage() + ".";
            case CloudException refusal
            when refusal.kind() == CloudException.Kind.NOT_FOUND -> "It has no keyring for this key.";
            default -> String.valueOf(failure.getMessage());
        };
    }

    private Catalog replay(Keyring keyring, CloudSet clouds) {
        for (int attempt = 1; ; attempt++) {
            try {
                return replayOnce(keyring, clouds);
            } catch (StoreException e) {
                // A running gateway may have replaced segments with a checkpoint meanwhile.
                if (attempt == ATTEMPTS || e.reason() != StoreException.Reason.DAMAGED) {
                    throw e;
                }
            }
        }
    }

    private Catalog replayOnce(Keyring keyring, CloudSet clouds) {
        var everyCloud = new JournalQuorum(
                List.of(new JournalQuorum.Group(Lists.transform(config.clouds(), CloudConfig::name), 0)));
        var journal = new JournalClouds(
                host,
                clouds,
                keyring.sealer(),
                ConfigCheck.journalQuorum(config).joinedWith(everyCloud),
                config.tuning().writeDeadline());

        var catalog = new LayoutCatalog();
        var replay = new Replay(host, journal, catalog, null, progress);
        replay.run(false);
        if (KeyRoster.stored(catalog).hasRetired(key.id()) || KeyringManager.replaced(catalog, key.id())) {
            throw StoreException.refused(
                    "The key in %s has been replaced by a newer one: put that in its place, or if it is lost, run"
                            + " `strew key replace` on a gateway that is running.",
                    config.recoveryKeyFile());
        }
        for (TrackedCloud cloud : clouds.up()) {
            // One that has the marker and no record was taken in a moment ago.
            CloudRecord stored = CloudRecord.find(catalog, cloud.name());
            if (stored != null && stored.generation() != cloud.generationSeen()) {
                unproven.put(cloud.name(), "It has been replaced, and this is its old place.");
            }
        }
        List<String> doubts = replay.finish(name -> !unproven.containsKey(name));
        if (!doubts.isEmpty()) {
            throw StoreException.refused("%s%s", String.join(" ", doubts), describeUnproven());
        }
        return catalog;
    }

    private void requirePools(Catalog catalog) {
        for (List<Pack> packs : Iterables.partition(PackRows.all(catalog), BATCH)) {
            Transaction transaction = new Transaction(catalog);
            packs.forEach(pack -> PackRows.count(transaction, pack, 1));
            catalog.apply(transaction.batch());
        }
        var _ = new PoolLayout(host, catalog, config.pools());
        ConfigCompatibility.requireJournalClouds(config, catalog);
        List<String> named = Lists.transform(config.clouds(), CloudConfig::name);
        List<PackRows.Tally> tallies = PackRows.tallies(catalog);
        for (PoolRecord pool : PoolRecord.all(catalog)) {
            long proven = pool.clouds().stream()
                    .filter(name -> named.contains(name) && !unproven.containsKey(name))
                    .count();
            if (proven < pool.k()
                    && tallies.stream().anyMatch(tally -> tally.pool() == pool.id() && tally.livePacks() > 0)) {
                throw StoreException.refused(
                        "Pool %s needs %d of its clouds, and %d can be read.%s",
                        pool.name(), pool.k(), proven, describeUnproven());
            }
        }
    }

    private String describeUnproven() {
        return unproven.entrySet().stream()
                .map(each -> " Cloud %s: %s".formatted(each.getKey(), each.getValue()))
                .collect(Collectors.joining());
    }
}
