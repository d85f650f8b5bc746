package strew.store.setup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.clouds.CloudSet;
import strew.store.config.DedupScope;
import strew.store.config.PoolConfig;
import strew.store.journal.Ledger;
import strew.store.keys.Keyring;
import strew.store.keysource.KeySources;
import strew.store.objects.BucketRecord;
import strew.store.objects.RemovedBucketRecord;
import strew.store.pack.Pack;
import strew.store.pack.PackRows;
import strew.store.pool.Pool;
import strew.store.pool.PoolRecord;
import strew.store.pool.Pools;
import strew.store.runtime.Host;

/// Compares the configured pools with the stored ones. Refuses any change that would leave stored data unreadable.
public final class PoolLayout {
    private static final Key LAST_ID = Table.SETTING.key().with("last-pool");

    @StoredRecord(version = 1)
    record LastId(int id) {}

    private final List<PoolConfig> configs;
    private final List<PoolRecord> wanted = new ArrayList<>();
    private final List<PoolRecord> dropped;
    private int lastId;

    /// Only reads.
    public PoolLayout(Host host, View catalog, List<PoolConfig> configs) {
        this.configs = configs;
        LastId last = catalog.read(LAST_ID, LastId.class);
        this.lastId = last == null ? 0 : last.id();
        this.dropped = new ArrayList<>(PoolRecord.all(catalog));
        for (PoolConfig config : configs) {
            PoolRecord stored = dropped.stream()
                    .filter(pool -> pool.name().equals(config.name()))
                    .findAny()
                    .orElse(null);
            String change = stored == null ? null : difference(stored, config);
            if (stored != null && change == null) {
                wanted.add(SharedSeeds.upgrade(catalog, stored).writtenWith(config.blockSize()));
                dropped.remove(stored);
            } else if (stored != null && inUse(catalog, stored)) {
                throw StoreException.refused(
                        "Pool %s: %s, and its data could not be read otherwise: put that back, add a pool with the new"
                                + " settings, and use `strew bucket move`. What was deleted counts until it has left history.",
                        config.name(), change);
            } else {
                requireOwnPackages(catalog, config);
                wanted.add(create(host, config));
            }
        }
        for (PoolRecord pool : dropped) {
            if (inUse(catalog, pool)) {
                throw StoreException.refused(
                        "Pool %s (clouds = %s, k = %d) still holds buckets or packs: put it back, empty it with"
                                + " `strew bucket move` and `strew gc`, and then remove it. What was deleted counts"
                                + " until it has left history.",
                        pool.name(), quoted(pool.clouds()), pool.k());
            }
        }
    }

    /// Forgets the retired packs of the pools being removed. A dead cloud would never confirm their deletion, and on
    /// the others collection finds their blobs as strays.
    public void forgetDroppedPacks(Ledger ledger) {
        for (PoolRecord pool : dropped) {
            Iterable<Pack> packs = Iterables.filter(PackRows.all(ledger.local()), pack -> pack.pool() == pool.id());
            for (List<Pack> batch : Iterables.partition(packs, 1000)) {
                ledger.commitChangeLocally(
                        transaction -> batch.forEach(pack -> PackRows.remove(transaction, pack.id())));
            }
        }
    }

    public void store(Transaction transaction) {
        dropped.forEach(pool -> transaction.delete(pool.key()));
        wanted.forEach(pool -> transaction.put(pool.key(), pool));
        transaction.put(LAST_ID, new LastId(lastId));
    }

    public Pools open(CloudSet clouds, Keyring keyring, KeySources sources) {
        return new Pools(IntStream.range(0, wanted.size())
                .mapToObj(i -> new Pool(
                        wanted.get(i),
                        configs.get(i),
                        Lists.transform(wanted.get(i).clouds(), name -> requireNonNull(clouds.find(name))),
                        sources.named(configs.get(i).keySource()),
                        keyring))
                .toList());
    }

    /// A pool that has been emptied counts until its retired packs have gone.
    private void requireOwnPackages(View catalog, PoolConfig config) {
        List<PoolConfig> others = new ArrayList<>(configs);
        PoolRecord.all(catalog).stream()
                .filter(pool -> Iterables.any(PackRows.all(catalog), pack -> pack.pool() == pool.id()))
                .map(SharedPackages::earlier)
                .forEach(others::add);
        SharedPackages.describe(config, others).ifPresent(harm -> {
            throw StoreException.refused(
                    "%s Give them the same k, and each cloud the same place in both, or give one another scheme.",
                    harm);
        });
    }

    private PoolRecord create(Host host, PoolConfig config) {
        return new PoolRecord(
                ++lastId,
                config.name(),
                config.clouds(),
                config.k(),
                config.scheme(),
                config.z(),
                config.chunker(),
                config.chunkSize(),
                host.randomBytes(32),
                config.dedup() == DedupScope.TENANT,
                List.of(),
                config.blockSize() == 0);
    }

    static @Nullable String difference(PoolRecord stored, PoolConfig config) {
        if (!stored.clouds().equals(config.clouds())) {
            return "clouds was " + quoted(stored.clouds()) + ", in that order";
        }
        if (stored.k() != config.k()) {
            return "k was " + stored.k();
        }
        if (!stored.scheme().equals(config.scheme())) {
            return "scheme was \"" + stored.scheme() + "\"";
        }
        if (!Objects.equals(stored.z(), config.z())) {
            return "z was " + stored.z();
        }
        if (!stored.chunker().equals(config.chunker())) {
            return "chunker was \"" + stored.chunker() + "\"";
        }
        if (stored.chunkSize() != config.chunkSize()) {
            return "chunk_size was " + stored.chunkSize();
        }
        if (stored.tenantsApart() != (config.dedup() == DedupScope.TENANT)) {
            return stored.tenantsApart() ? "dedup was \"tenant\"" : "dedup was not \"tenant\"";
        }
        return null;
    }

    private static boolean inUse(View catalog, PoolRecord pool) {
        // A bucket in mid-move may have empty objects, which need no pack, in any pool.
        Predicate<BucketRecord> uses = bucket -> bucket.moving() || bucket.pool() == pool.id();
        return PackRows.tallies(catalog).stream().anyMatch(tally -> tally.pool() == pool.id() && tally.livePacks() > 0)
                || Iterables.any(BucketRecord.all(catalog), uses::test)
                || Iterables.any(
                        RemovedBucketRecord.all(catalog),
                        removed -> uses.test(removed.bucket()) && removed.hasVersions(catalog));
    }

    private static String quoted(List<String> names) {
        return names.stream().collect(Collectors.joining("\", \"", "[\"", "\"]"));
    }
}
