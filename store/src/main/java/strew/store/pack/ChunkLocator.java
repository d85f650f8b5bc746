package strew.store.pack;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkId;
import strew.store.StoreException;
import strew.store.catalog.View;
import strew.store.clouds.CloudRecord;
import strew.store.config.DedupScope;
import strew.store.pool.Pool;
import strew.store.pool.TenantId;

/// Answers "where is this chunk?", by joining the chunk index to the packs' records.
///
/// A chunk may have several copies, and each method is one rule for choosing among them. Answers are in the order of
/// the ids. A copy in a retired pack never counts.
public final class ChunkLocator {
    private static final int LOOKUP_TRIES = 8;

    /// The copy that collection keeps, and the other packs that hold the chunk.
    public record Kept(Extent best, List<PackId> others) {}

    private record Found(Extent extent, boolean condemned) {
        Pack pack() {
            return extent.pack();
        }
    }

    private final View catalog;
    private final Packs packs;
    private final Set<Integer> poolsWithHints = ConcurrentHashMap.newKeySet();

    public ChunkLocator(View catalog, Packs packs) {
        this.catalog = catalog;
        this.packs = packs;
    }

    /// The first copy that k clouds can serve now, or else the one with the most clouds up.
    ///
    /// @param owner whose copies come first, so that the work does not depend on other tenants' copies
    /// @param ruledOut the packs that this read has already failed on
    /// @param none thrown for a chunk with no other copy
    public List<Extent> bestToRead(
            Pool pool,
            List<ChunkId> ids,
            @Nullable TenantId owner,
            Set<PackId> ruledOut,
            Supplier<StoreException> none) {
        Join join = new Join();
        long up = pool.upMask();
        ToIntFunction<Found> reachable = found -> Long.bitCount(found.pack().held() & up);
        Comparator<Copy> ownFirst =
                Comparator.comparing(copy -> owner == null || !copy.owners().contains(owner));
        Predicate<Copy> untried = copy -> !ruledOut.contains(copy.pack());
        Function<List<Copy>, Optional<Found>> choose =
                copies -> join.live(copies.stream().filter(untried).sorted(ownFirst))
                        .filter(found -> reachable.applyAsInt(found) >= pool.k())
                        .findFirst()
                        .or(() -> join.live(copies.stream().filter(untried)).max(Comparator.comparingInt(reachable)));

        List<List<Copy>> copies = copies(pool, ids);
        List<Extent> best = new ArrayList<>(ids.size());
        for (int i = 0; i < ids.size(); i++) {
            Optional<Found> chosen = choose.apply(copies.get(i));
            // Collection may have moved the chunk between the read of the index and the read of its pack's record.
            for (int tries = 0; chosen.isEmpty() && tries < LOOKUP_TRIES; tries++) {
                chosen = choose.apply(copies(pool, List.of(ids.get(i))).getFirst());
            }
            best.add(chosen.orElseThrow(none).extent());
        }
        return best;
    }

    /// The ids that a tenant's write need not store: they have a copy in its scope, in a pack that is dependable and
    /// not condemned. Unless the scope is global, nothing that this reads depends on what other tenants hold.
    public Set<ChunkId> countingForDedup(Pool pool, List<ChunkId> ids, TenantId tenant) {
        List<ChunkId> likely = hinted(pool, ids, tenant);
        if (likely.isEmpty()) {
            return Set.of();
        }
        List<List<Copy>> inScope = copies(pool, likely).stream()
                .map(copies -> copies.stream()
                        .filter(copy -> pool.scope() == DedupScope.GLOBAL
                                || copy.owners().contains(tenant))
                        .toList())
                .toList();
        Join join = new Join();
        long trusted = inScope.stream().allMatch(List::isEmpty) ? 0 : trustedClouds(pool);
        Set<ChunkId> stored = new HashSet<>();
        for (int i = 0; i < likely.size(); i++) {
            if (join.live(inScope.get(i).stream())
                    .anyMatch(found -> !found.condemned() && packs.isDependable(pool, found.pack(), trusted))) {
                stored.add(likely.get(i));
            }
        }
        return stored;
    }

    /// The copy with the most blobs, then one that is not condemned, then the oldest.
    public List<Optional<Kept>> bestToKeep(Pool pool, List<ChunkId> ids) {
        Comparator<Found> better = Comparator.<Found>comparingInt(
                        found -> found.pack().holders())
                .thenComparing(found -> !found.condemned())
                .thenComparingLong(found -> -found.pack().created())
                .thenComparing(found -> found.pack().id());
        return each(pool, ids, live -> {
            List<Found> all = live.toList();
            return all.stream()
                    .max(better)
                    .map(best -> new Kept(
                            best.extent(),
                            all.stream()
                                    .map(found -> found.pack().id())
                                    .filter(id -> !id.equals(best.pack().id()))
                                    .toList()));
        });
    }

    /// The copy with the most blobs. A kit is told of only one, and may read it much later.
    public List<Optional<Extent>> bestToPublish(Pool pool, List<ChunkId> ids) {
        return each(
                pool,
                ids,
                live -> live.max(Comparator.comparingInt(found -> found.pack().holders()))
                        .map(Found::extent));
    }

    /// The copies that could take the place of a condemned one: on every cloud, and not condemned themselves.
    public List<List<Extent>> standIns(Pool pool, List<ChunkId> ids) {
        return each(
                pool,
                ids,
                live -> live.filter(found -> !found.condemned() && found.pack().whole())
                        .map(Found::extent)
                        .toList());
    }

    /// Whether some copy still has k blobs, as far as the catalog knows.
    public List<Boolean> recoverable(Pool pool, List<ChunkId> ids) {
        return each(pool, ids, live -> live.anyMatch(found -> found.pack().holders() >= pool.k()));
    }

    /// Whether the index has every one of the chunks, in whatever pack.
    public boolean allIndexed(Pool pool, List<ChunkId> ids) {
        return copies(pool, ids).stream().noneMatch(List::isEmpty);
    }

    /// Tells whether a copy is in a live pack. Use it for one batch of rows, since it remembers the packs' records.
    Predicate<Copy> inLivePack() {
        Join join = new Join();
        return copy -> join.pack(copy).isPresent();
    }

    private <T> List<T> each(Pool pool, List<ChunkId> ids, Function<Stream<Found>, T> rule) {
        Join join = new Join();
        return copies(pool, ids).stream()
                .map(copies -> rule.apply(join.live(copies.stream())))
                .toList();
    }

    private List<List<Copy>> copies(Pool pool, List<ChunkId> ids) {
        return ChunkIndex.find(catalog, pool.id(), ids);
    }

    /// The ids that the tenant seems to own, or all of them if the pool has no [Hints].
    private List<ChunkId> hinted(Pool pool, List<ChunkId> ids, TenantId tenant) {
        if (ids.isEmpty() || !hasHints(pool)) {
            return ids;
        }
        List<Boolean> hinted = Hints.find(catalog, pool.id(), tenant, ids);
        return IntStream.range(0, ids.size())
                .filter(hinted::get)
                .mapToObj(ids::get)
                .toList();
    }

    private boolean hasHints(Pool pool) {
        if (!poolsWithHints.contains(pool.id())
                && pool.scope() == DedupScope.TWO_STAGE
                && Hints.complete(catalog, pool.id())) {
            poolsWithHints.add(pool.id());
        }
        return poolsWithHints.contains(pool.id());
    }

    /// A replaced cloud is up before the catalog has learnt which blobs it lacks.
    private long trustedClouds(Pool pool) {
        List<byte @Nullable []> records =
                catalog.getAll(Lists.transform(pool.clouds(), cloud -> CloudRecord.key(cloud.name())));
        return pool.upMask() & pool.mask(i -> !CloudRecord.isRebuilding(records.get(i)));
    }

    /// Reads each pack's record once, and only when a rule comes to it. It serves one batch of ids.
    private final class Join {
        private final Map<PackId, Optional<Packs.Standing>> known = new HashMap<>();

        Optional<Packs.Standing> pack(Copy copy) {
            return known.computeIfAbsent(copy.pack(), packs::standing);
        }

        Stream<Found> live(Stream<Copy> copies) {
            return copies.flatMap(copy -> pack(copy).stream()
                    .map(standing -> new Found(
                            new Extent(standing.pack(), copy.ordinal(), copy.offset(), copy.length(), copy.owners()),
                            standing.condemned())));
        }
    }
}
