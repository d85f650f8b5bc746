package strew.store.publish;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import strew.cloud.BlobContent;
import strew.store.StoreException;
import strew.store.clouds.CloudSet;
import strew.store.clouds.Fanout;
import strew.store.clouds.Listings;
import strew.store.clouds.StoredBlob;
import strew.store.clouds.TrackedCloud;
import strew.store.journal.Ledger;
import strew.store.pool.Pool;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;

/// What the clouds hold of the publications, during one refresh: it uploads what is wanted, and then deletes the rest.
final class PublishedBlobs {
    private static final Duration LINGER = Duration.ofSeconds(20);
    private static final int WIDTH = 8;

    private final Host host;
    private final Ledger ledger;
    private final Map<TrackedCloud, Set<String>> held = new LinkedHashMap<>();
    private final Map<TrackedCloud, Set<String>> wanted = new LinkedHashMap<>();
    private final Map<String, String> leftOut = new TreeMap<>();

    PublishedBlobs(Host host, Ledger ledger, CloudSet clouds) {
        this.host = host;
        this.ledger = ledger;
        for (TrackedCloud cloud : clouds.all()) {
            try {
                Set<String> names = new LinkedHashSet<>();
                Listings.stream(cloud, PublicationCodec.PREFIX).forEachRemaining(blob -> names.add(blob.name()));
                held.put(cloud, names);
            } catch (StoreException e) {
                leftOut.put(cloud.name(), e.getMessage());
            }
        }
    }

    /// The clouds that may hold something outdated, or lack something, each with the reason.
    Map<String, String> leftOut() {
        return leftOut;
    }

    /// Puts a page or a map on the pool's clouds, and gives its name.
    String post(Pool pool, byte[] blob) {
        String name = PublicationCodec.nameOf(blob);
        post(pool, name, blob);
        return name;
    }

    /// Fails unless any k of the pool's clouds then include one that has the blob.
    void post(Pool pool, String name, byte[] blob) {
        ledger.ensureLease();
        List<TrackedCloud> lacking = lacking(pool, name);
        int have = reached(pool).size() - lacking.size();
        int needed = pool.n() - pool.k() + 1;
        Predicate<Set<String>> enough = took -> have + took.size() >= needed;
        Fanout<StoredBlob> puts = Fanout.all(
                host,
                lacking,
                (cloud, backend) -> cloud.reserve().putCopyDrawing(backend, name, BlobContent.of(blob)),
                enough,
                LINGER);
        for (TrackedCloud cloud : lacking) {
            if (puts.answers().containsKey(cloud)) {
                names(held, cloud).add(name);
            } else {
                leftOut.put(cloud.name(), "It did not take a blob.");
            }
        }
        puts.require(enough, "Publishing needs %d of pool %s's clouds".formatted(needed, pool.name()));
    }

    /// Copies pages or maps to the pool's clouds that lack them. False if one is whole on no cloud.
    boolean spread(Pool pool, Collection<String> names) {
        for (String name : names) {
            if (!lacking(pool, name).isEmpty() && !copy(pool, name)) {
                return false;
            }
        }
        return true;
    }

    boolean everywhere(Pool pool, Collection<String> names) {
        return names.stream().allMatch(name -> lacking(pool, name).isEmpty());
    }

    private boolean copy(Pool pool, String name) {
        for (TrackedCloud cloud : held.keySet()) {
            try {
                if (names(held, cloud).contains(name)) {
                    post(pool, name, cloud.await(backend -> {
                        byte[] blob = backend.getWhole(name, PublicationCodec.MAX_BYTES);
                        if (!PublicationCodec.nameOf(blob).equals(name)) {
                            throw new IOException("It has altered " + name);
                        }
                        return blob;
                    }));
                    return true;
                }
            } catch (StoreException _) {
                // Another cloud may have it, and else it is made again.
            }
        }
        return false;
    }

    void keep(Collection<TrackedCloud> clouds, Collection<String> names) {
        clouds.forEach(cloud -> names(wanted, cloud).addAll(names));
    }

    /// Deletes whatever is not kept.
    void sweep() {
        held.forEach((cloud, names) -> {
            List<String> outdated = new ArrayList<>(names);
            outdated.removeAll(names(wanted, cloud));
            try {
                // Backwards, so that the heads go first.
                Prefetcher.forEach(
                        host,
                        outdated.reversed(),
                        WIDTH,
                        name -> {
                            ledger.deleter().delete(cloud, name);
                            return name;
                        },
                        _ -> {});
            } catch (StoreException e) {
                leftOut.put(cloud.name(), e.getMessage());
            }
        });
    }

    private List<TrackedCloud> reached(Pool pool) {
        return pool.clouds().stream().filter(held::containsKey).toList();
    }

    private List<TrackedCloud> lacking(Pool pool, String name) {
        return reached(pool).stream()
                .filter(cloud -> !names(held, cloud).contains(name))
                .toList();
    }

    private static Set<String> names(Map<TrackedCloud, Set<String>> byCloud, TrackedCloud cloud) {
        return byCloud.computeIfAbsent(cloud, _ -> new HashSet<>());
    }
}
