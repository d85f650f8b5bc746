package strew.store.pack;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkId;
import strew.codec.ChunkSet;
import strew.store.StoreException;
import strew.store.catalog.View;
import strew.store.clouds.CloudRecord;
import strew.store.config.DedupScope;
import strew.store.pool.Pool;
import strew.store.pool.TenantId;

/// Answers "where is this chunk?", by joining the chunk index to the packs' records.
///
/// A block may have several copies, and each method is one rule for choosing among them. Answers are in the order of
/// the needs. A copy never counts if it is in a retired pack, or has been thinned of a chunk that is needed.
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
            List<Need> needs,
            @Nullable TenantId owner,
            Set<PackId> ruledOut,
            Supplier<StoreException> none) {
        Join join = new Join();
        long up = pool.upMask();
        ToIntFunction<Found> reachable = found -> Long.bitCount(found.pack().held() & up);
        Comparator<Copy> ownFirst = Comparator.comparing(
                copy -> owner == null || !copy.holding().owners().containsKey(owner));
        Predicate<Copy> untried = copy -> !ruledOut.contains(copy.pack());
        Function<List<Copy>, Optional<Found>> choose =
                copies -> join.live(copies.stream().filter(untried).sorted(ownFirst))
                        .filter(found -> reachable.applyAsInt(found) >= pool.k())
                        .findFirst()
                        .or(() -> join.live(copies.stream().filter(untried)).max(Comparator.comparingInt(reachable)));

        List<List<Copy>> copies = copies(pool, needs);
        List<Extent> best = new ArrayList<>(needs.size());
        for (int i = 0; i < needs.size(); i++) {
            Optional<Found> chosen = choose.apply(copies.get(i));
            // Collection may have moved the chunk between the read of the index and the read of its pack's record.
            for (int tries = 0; chosen.isEmpty() && tries < LOOKUP_TRIES; tries++) {
                chosen = choose.apply(copies(pool, List.of(needs.get(i))).getFirst());
            }
            best.add(chosen.orElseThrow(none).extent());
        }
        return best;
    }

    /// The needs that a tenant's write may skip: they have a copy in its scope, in a pack that is dependable and not
    /// condemned. Unless the scope is global, nothing that this reads depends on what other tenants hold.
    public Set<Need> countingForDedup(Pool pool, List<Need> needs, TenantId tenant) {
        Map<ChunkId, List<ChunkSet>> skippable =
                skippable(pool, needs.stream().map(Need::id).distinct().toList(), tenant);
        return needs.stream()
                .filter(need -> skippable.getOrDefault(need.id(), List.of()).stream()
                        .anyMatch(copy -> copy.containsAll(need.chunks())))
                .collect(Collectors.toSet());
    }

    /// By the same test, the most of a block's chunks that one copy lets a write skip.
    public ChunkSet skippable(Pool pool, ChunkId block, TenantId tenant) {
        return skippable(pool, List.of(block), tenant).getOrDefault(block, List.of()).stream()
                .max(Comparator.comparingInt(ChunkSet::size))
                .orElse(ChunkSet.NONE);
    }

    private Map<ChunkId, List<ChunkSet>> skippable(Pool pool, List<ChunkId> ids, TenantId tenant) {
        List<ChunkId> likely = hinted(pool, ids, tenant);
        if (likely.isEmpty()) {
            return Map.of();
        }
        Function<Holding, ChunkSet> inScope =
                holding -> pool.scope() == DedupScope.GLOBAL ? holding.held() : holding.ownedBy(tenant);
        List<List<Copy>> own = ChunkIndex.find(catalog, pool.id(), likely).stream()
                .map(copies -> copies.stream()
                        .filter(copy -> !inScope.apply(copy.holding()).isEmpty())
                        .toList())
                .toList();
        Join join = new Join();
        long trusted = own.stream().allMatch(List::isEmpty) ? 0 : trustedClouds(pool);
        Map<ChunkId, List<ChunkSet>> skippable = new HashMap<>();
        for (int i = 0; i < likely.size(); i++) {
            skippable.put(
                    likely.get(i),
                    join.live(own.get(i).stream())
                            .filter(found -> !found.condemned() && packs.isDependable(pool, found.pack(), trusted))
                            .map(found -> inScope.apply(found.extent().holding()))
                            .toList());
        }
        return skippable;
    }

    /// What each live copy of a block holds.
    public List<Holding> holdings(Pool pool, ChunkId block) {
        return new Join()
                .live(ChunkIndex.find(catalog, pool.id(), List.of(block)).getFirst().stream())
                .map(found -> found.extent().holding())
                .toList();
    }

    /// The copy with the most blobs, then one that is not condemned, then the fullest, then the oldest.
    public List<Optional<Kept>> bestToKeep(Pool pool, List<Need> needs) {
        Comparator<Found> better = Comparator.<Found>comparingInt(
                        found -> found.pack().holders())
                .thenComparing(found -> !found.condemned())
                .thenComparingInt(found -> found.extent().holding().held().size())
                .thenComparingLong(found -> -found.pack().created())
                .thenComparing(found -> found.pack().id());
        return each(pool, needs, live -> {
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
    public List<Optional<Extent>> bestToPublish(Pool pool, List<Need> needs) {
        return each(
                pool,
                needs,
                live -> live.max(Comparator.comparingInt(found -> found.pack().holders()))
                        .map(Found::extent));
    }

    /// The copies that could take the place of a condemned one: on every cloud, and not condemned themselves.
    public List<List<Extent>> standIns(Pool pool, List<Need> needs) {
        return each(
                pool,
                needs,
                live -> live.filter(found -> !found.condemned() && found.pack().whole())
                        .map(Found::extent)
                        .toList());
    }

    /// Whether some copy still has k blobs, as far as the catalog knows.
    public List<Boolean> recoverable(Pool pool, List<Need> needs) {
        return each(pool, needs, live -> live.anyMatch(found -> found.pack().holders() >= pool.k()));
    }

    /// Whether the index has every one of the chunks, in whatever pack.
    public boolean allIndexed(Pool pool, List<Need> needs) {
        return copies(pool, needs).stream().noneMatch(List::isEmpty);
    }

    /// Tells whether a copy is in a live pack. Use it for one batch of rows, since it remembers the packs' records.
    Predicate<Copy> inLivePack() {
        Join join = new Join();
        return copy -> join.pack(copy).isPresent();
    }

    private <T> List<T> each(Pool pool, List<Need> needs, Function<Stream<Found>, T> rule) {
        Join join = new Join();
        return copies(pool, needs).stream()
                .map(copies -> rule.apply(join.live(copies.stream())))
                .toList();
    }

    private List<List<Copy>> copies(Pool pool, List<Need> needs) {
        List<ChunkId> blocks = needs.stream().map(Need::id).distinct().toList();
        Iterator<List<Copy>> rows = ChunkIndex.find(catalog, pool.id(), blocks).iterator();
        Map<ChunkId, List<Copy>> byBlock = Maps.toMap(blocks, _ -> rows.next());
        return needs.stream()
                .map(need -> Objects.requireNonNull(byBlock.get(need.id())).stream()
                        .filter(copy -> copy.holding().holds(need.chunks()))
                        .toList())
                .toList();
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
                            new Extent(standing.pack(), copy.ordinal(), copy.offset(), copy.length(), copy.holding()),
                            standing.condemned())));
        }
    }
}
