package strew.store.collect;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import strew.codec.ChunkKind;
import strew.store.jobs.Plant;
import strew.store.pack.Indexer;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pack.PackRows;
import strew.store.pool.Pool;

/// Which packs a collection lets go of, and what that costs and frees.
///
/// @param drop those with no marked chunk
/// @param rewrite those whose marked chunks move first, oldest first so that neighbours stay neighbours
record CollectionPlan(
        List<Pack> drop, List<Pack> rewrite, long spared, long liveBytes, long downloadBytes, long reclaimedBytes) {
    static final Comparator<Pack> OLDEST_FIRST =
            Comparator.comparingLong(Pack::created).thenComparing(Pack::id);

    // So what is kept is at most 1.18 times what is live, and a rewrite frees at least a sixth of what it writes.
    private static final double SPARSE = 0.85;

    private static final int MEMORY_A_PACK = 400;
    private static final int MEMORY_A_BLOB = 150;

    private record PackGroup(int pool, ChunkKind kind) {}

    /// Divides the packs so that a plan for one part holds about a quarter of the memory budget at most.
    static List<Predicate<Pack>> parts(Plant plant, Marks marks) {
        long memory = Streams.stream(PackRows.all(plant.ledger().local()))
                .filter(pack -> pack.live() && (wasteful(marks, pack) || small(plant, pack)))
                .mapToLong(pack ->
                        MEMORY_A_PACK + (long) MEMORY_A_BLOB * pack.blobs().size())
                .sum();
        long parts = 1 + memory * 4 / plant.budget().total();
        return LongStream.range(0, parts)
                .<Predicate<Pack>>mapToObj(
                        part -> pack -> Math.floorMod(pack.id().high(), parts) == part)
                .toList();
    }

    /// Plans among the live packs that `eligible` accepts.
    static CollectionPlan make(Plant plant, Marks marks, Predicate<Pack> eligible, long maxDownload) {
        List<Pack> candidates = new ArrayList<>();
        long spared = 0;
        long liveBytes = 0;
        for (Pack pack : Iterables.filter(PackRows.all(plant.ledger().local()), Pack::live)) {
            liveBytes += marks.liveLength(pack.id()) * pack.blobs().size();
            if (eligible.test(pack) && (wasteful(marks, pack) || small(plant, pack))) {
                if (mayGoNow(plant, marks, pack)) {
                    candidates.add(pack);
                } else {
                    spared += wasteful(marks, pack) ? 1 : 0;
                }
            }
        }
        // The most freed for each byte fetched comes first, in case the budget runs out.
        candidates.sort(Comparator.comparingDouble(pack -> (double) marks.liveLength(pack.id()) / pack.length()));
        List<Pack> chosen = new ArrayList<>();
        Set<PackId> fetched = new HashSet<>();
        long download = 0;
        for (List<Pack> packs :
                Multimaps.asMap(Multimaps.index(candidates, Pack::pool)).values()) {
            Set<PackId> tooMany = beyond(Rewriting.room(plant.poolOf(packs.getFirst())), marks, packs);
            candidates.removeIf(pack -> tooMany.contains(pack.id()));
        }
        for (Pack pack : withoutLoners(marks, candidates)) {
            List<Pack> reads = readsFor(plant, marks, pack)
                    .filter(read -> !fetched.contains(read.id()))
                    .toList();
            long cost = reads.stream()
                    .mapToLong(read -> plant.poolOf(read).download(read.length(), read.held()))
                    .sum();
            if (cost <= maxDownload - download) {
                download += cost;
                reads.forEach(read -> fetched.add(read.id()));
                chosen.add(pack);
            } else {
                spared++;
            }
        }
        chosen.sort(OLDEST_FIRST);
        return new CollectionPlan(
                chosen.stream().filter(pack -> marks.liveLength(pack.id()) == 0).toList(),
                chosen.stream().filter(pack -> marks.liveLength(pack.id()) > 0).toList(),
                spared,
                liveBytes,
                download,
                chosen.stream()
                        .mapToLong(pack -> (pack.length() - marks.liveLength(pack.id())) * pack.holders())
                        .sum());
    }

    Set<PackId> ids() {
        return Stream.concat(drop.stream(), rewrite.stream()).map(Pack::id).collect(Collectors.toSet());
    }

    static boolean wasteful(Marks marks, Pack pack) {
        return marks.liveLength(pack.id()) < SPARSE * (pack.length() - pack.tailLength())
                || !marks.countsOn(pack.id()).isEmpty();
    }

    private static boolean small(Plant plant, Pack pack) {
        return PackSize.of(plant, plant.poolOf(pack), pack.kind()).isFarAbove(pack);
    }

    private static boolean mayGoNow(Plant plant, Marks marks, Pack pack) {
        Pool pool = plant.poolOf(pack);
        Instant created = Instant.ofEpochMilli(pack.created());
        boolean stillBilled = pool.clouds().stream()
                .map(cloud -> cloud.config().minimumBilled())
                .anyMatch(minimum ->
                        minimum.isPositive() && !plant.ages().passed(pack.id().name(), created, minimum));
        boolean canRewrite = Long.bitCount(pool.upMask()) == pool.n() && pack.holders() >= pool.k();
        // Nobody knows what an unindexed pack holds, and it may be the better copy.
        boolean unknown = Indexer.isQueued(plant.ledger().local(), pack.id()) && pack.holders() >= pool.k();
        return !stillBilled && !unknown && (marks.liveLength(pack.id()) == 0 || canRewrite);
    }

    /// Merging frees nothing, so these packs, which are only small, stay once the room is spent.
    private static Set<PackId> beyond(long room, Marks marks, List<Pack> candidates) {
        long left = room
                - candidates.stream()
                        .filter(pack -> wasteful(marks, pack))
                        .mapToLong(pack -> marks.liveLength(pack.id()))
                        .sum();
        Set<PackId> tooMany = new HashSet<>();
        for (Pack pack : candidates.stream()
                .filter(pack -> !wasteful(marks, pack))
                .sorted(Comparator.comparingInt(Pack::length))
                .toList()) {
            left -= pack.length();
            if (left < 0) {
                tooMany.add(pack.id());
            }
        }
        return tooMany;
    }

    /// A small pack with nothing to merge with would only be written again as it is.
    private static List<Pack> withoutLoners(Marks marks, List<Pack> candidates) {
        Map<PackGroup, Long> moving = candidates.stream()
                .filter(pack -> marks.liveLength(pack.id()) > 0)
                .collect(Collectors.groupingBy(pack -> new PackGroup(pack.pool(), pack.kind()), Collectors.counting()));
        return candidates.stream()
                .filter(pack ->
                        wasteful(marks, pack) || moving.getOrDefault(new PackGroup(pack.pool(), pack.kind()), 0L) > 1)
                .toList();
    }

    private static Stream<Pack> readsFor(Plant plant, Marks marks, Pack pack) {
        return Stream.concat(
                marks.liveLength(pack.id()) > 0 ? Stream.of(pack) : Stream.empty(),
                marks.countsOn(pack.id()).stream().flatMap(id -> Stream.ofNullable(plant.livePack(id))));
    }
}
