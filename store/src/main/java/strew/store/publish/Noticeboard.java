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
import strew.store.clouds.Fanout;
import strew.store.clouds.Listings;
import strew.store.clouds.Member;
import strew.store.pool.Pool;
import strew.store.runtime.Ahead;
import strew.store.upkeep.Plant;

/// What the clouds hold of the publications, during one refresh: it takes in what is wanted, and then deletes the rest.
final class Noticeboard {
    private static final Duration LINGER = Duration.ofSeconds(20);
    private static final int WIDTH = 8;

    private final Plant plant;
    private final Map<Member, Set<String>> held = new LinkedHashMap<>();
    private final Map<Member, Set<String>> wanted = new LinkedHashMap<>();
    private final Map<String, String> leftOut = new TreeMap<>();

    Noticeboard(Plant plant) {
        this.plant = plant;
        for (Member member : plant.members().all()) {
            try {
                Set<String> names = new LinkedHashSet<>();
                Listings.stream(member, Blobs.PREFIX).forEachRemaining(blob -> names.add(blob.name()));
                held.put(member, names);
            } catch (StoreException e) {
                leftOut.put(member.name(), e.getMessage());
            }
        }
    }

    /// The clouds that may hold something outdated, or lack something, each with the reason.
    Map<String, String> leftOut() {
        return leftOut;
    }

    /// Puts a page or a map on the pool's clouds, and gives its name.
    String post(Pool pool, byte[] blob) {
        String name = Blobs.nameOf(blob);
        post(pool, name, blob);
        return name;
    }

    /// Fails unless any k of the pool's clouds then include one that has the blob.
    void post(Pool pool, String name, byte[] blob) {
        plant.ledger().ensureLease();
        List<Member> lacking = lacking(pool, name);
        int have = reached(pool).size() - lacking.size();
        int needed = pool.n() - pool.k() + 1;
        Predicate<Set<String>> enough = took -> have + took.size() >= needed;
        Fanout<String> puts = Fanout.all(
                plant.host(),
                lacking,
                (member, cloud) -> member.reserve().putCopyDrawing(cloud, name, BlobContent.of(blob)),
                enough,
                LINGER);
        for (Member member : lacking) {
            if (puts.answers().containsKey(member)) {
                names(held, member).add(name);
            } else {
                leftOut.put(member.name(), "It did not take a blob.");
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
        for (Member member : held.keySet()) {
            try {
                if (names(held, member).contains(name)) {
                    post(pool, name, member.await(cloud -> {
                        byte[] blob = cloud.getWhole(name, Blobs.MAX_BYTES);
                        if (!Blobs.nameOf(blob).equals(name)) {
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

    void keep(Collection<Member> clouds, Collection<String> names) {
        clouds.forEach(member -> names(wanted, member).addAll(names));
    }

    /// Deletes whatever is not kept.
    void sweep() {
        held.forEach((member, names) -> {
            List<String> outdated = new ArrayList<>(names);
            outdated.removeAll(names(wanted, member));
            try {
                // Backwards, so that the heads go first.
                Ahead.forEach(
                        plant.host(),
                        outdated.reversed(),
                        WIDTH,
                        name -> {
                            plant.ledger().ensureLease();
                            member.delete(name);
                            return name;
                        },
                        _ -> {});
            } catch (StoreException e) {
                leftOut.put(member.name(), e.getMessage());
            }
        });
    }

    private List<Member> reached(Pool pool) {
        return pool.members().stream().filter(held::containsKey).toList();
    }

    private List<Member> lacking(Pool pool, String name) {
        return reached(pool).stream()
                .filter(member -> !names(held, member).contains(name))
                .toList();
    }

    private static Set<String> names(Map<Member, Set<String>> byCloud, Member member) {
        return byCloud.computeIfAbsent(member, _ -> new HashSet<>());
    }
}
