package strew.store.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import strew.codec.Threshold;
import strew.codec.chunking.Chunkers;
import strew.codec.dispersal.Schemes;
import strew.store.StoreException;
import strew.store.config.CloudConfig;
import strew.store.config.PoolConfig;
import strew.store.config.Quorums;
import strew.store.config.StoreConfig;
import strew.store.journal.log.JournalQuorum;
import strew.store.keysource.SourceCheck;

/// What a configuration must satisfy on its own.
public final class ConfigCheck {
    private ConfigCheck() {}

    public static void run(StoreConfig config) {
        Set<String> clouds = distinct(Lists.transform(config.clouds(), CloudConfig::name), "Two clouds are named %s.");
        distinct(Lists.transform(config.pools(), PoolConfig::name), "Two pools are named %s.");
        if (config.pools().isEmpty()) {
            throw StoreException.refused("The configuration has no pool: add a [[pool]] with its clouds and k.");
        }
        config.pools().forEach(pool -> check(pool, clouds));
        SourceCheck.names(config);
        journalQuorum(config);
        if (config.escrow() && clouds.size() > 64) {
            throw StoreException.refused("escrow works with up to 64 clouds, and there are %d.", clouds.size());
        }
    }

    /// The journal's clouds, and how many of them a write needs.
    public static JournalQuorum journalQuorum(StoreConfig config) {
        List<String> clouds = config.clouds().stream()
                .filter(CloudConfig::journal)
                .map(CloudConfig::name)
                .sorted()
                .toList();
        int spare = config.pools().stream()
                .mapToInt(pool -> pool.clouds().size() - pool.k())
                .max()
                .orElse(0);
        int needed = Quorums.forJournal(clouds.size(), spare);
        if (needed > clouds.size()) {
            throw StoreException.refused(
                    "The journal needs at least %d clouds and has %d: take `journal = false` off more of them.",
                    needed, clouds.size());
        }
        return new JournalQuorum(List.of(new JournalQuorum.Group(clouds, needed)));
    }

    /// A hash of what gateways that share a catalog must agree on. Each may have its own paths, credentials and tuning.
    public static String layout(StoreConfig config) {
        Stream<String> pools = config.pools().stream()
                .map(pool -> Arrays.asList(
                                pool.name(),
                                pool.clouds(),
                                pool.k(),
                                pool.scheme(),
                                pool.z(),
                                pool.chunker(),
                                pool.chunkSize(),
                                pool.blockSize(),
                                pool.gzip(),
                                pool.dedup())
                        .toString());
        Stream<String> clouds = config.clouds().stream()
                .map(cloud -> cloud.name() + " " + cloud.journal() + (cloud.lock() == null ? "" : " " + cloud.lock()))
                .sorted();
        String all = Stream.concat(pools, clouds).toList() + " " + config.escrow();
        return Hashing.sha256().hashString(all, UTF_8).toString();
    }

    /// How many clouds can work out the recovery key: as many as any pool needs, if it is in escrow.
    public static OptionalInt escrowThreshold(StoreConfig config) {
        return config.escrow() ? config.pools().stream().mapToInt(PoolConfig::k).max() : OptionalInt.empty();
    }

    private static void check(PoolConfig pool, Set<String> clouds) {
        String name = pool.name();
        int n = pool.clouds().size();
        for (String cloud : pool.clouds()) {
            if (!clouds.contains(cloud)) {
                throw StoreException.refused("Pool %s: clouds names %s, but no [[cloud]] has that name.", name, cloud);
            }
            if (Collections.frequency(pool.clouds(), cloud) > 1) {
                throw StoreException.refused("Pool %s: clouds names %s twice.", name, cloud);
            }
        }
        if (n < 1 || n > 64) {
            throw StoreException.refused("Pool %s: clouds must name from 1 to 64 clouds, not %d.", name, n);
        }
        if (pool.k() < 1 || pool.k() > n) {
            throw StoreException.refused("Pool %s: k must be from 1 to its %d clouds, not %d.", name, n, pool.k());
        }
        if (pool.writeQuorum() != null && (pool.writeQuorum() < pool.k() || pool.writeQuorum() > n)) {
            throw StoreException.refused(
                    "Pool %s: write_quorum must be from k = %d to its %d clouds, not %d.",
                    name, pool.k(), n, pool.writeQuorum());
        }
        tryToMake(name, "scheme", () -> Schemes.named(pool.scheme(), new Threshold(pool.k(), n), pool.z()));
        tryToMake(name, "chunker or chunk_size", () -> Chunkers.named(pool.chunker(), pool.chunkSize(), new byte[32]));
    }

    private static void tryToMake(String pool, String key, Supplier<?> maker) {
        try {
            var _ = maker.get();
        } catch (IllegalArgumentException e) {
            throw StoreException.refused("Pool %s: %s is wrong: %s.", pool, key, e.getMessage());
        }
    }

    private static Set<String> distinct(List<String> names, String complaint) {
        Set<String> seen = new HashSet<>();
        for (String name : names) {
            if (!seen.add(name)) {
                throw new StoreException(StoreException.Reason.REFUSED, complaint.formatted(name));
            }
        }
        return seen;
    }
}
