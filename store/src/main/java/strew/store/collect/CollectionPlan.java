package strew.store.collect;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import strew.store.pack.Pack;
import strew.store.pack.PackId;

/// Which packs a collection retires, and what that costs and frees.
///
/// @param drop those with no marked chunk
/// @param rewrite those whose marked chunks move first, oldest first so that neighbours stay neighbours
record CollectionPlan(
        List<Pack> drop, List<Pack> rewrite, long spared, long liveBytes, long downloadBytes, long reclaimedBytes) {
    static final Comparator<Pack> OLDEST_FIRST =
            Comparator.comparingLong(Pack::created).thenComparing(Pack::id);

    // With this threshold, what is kept is at most 1.18 times what is live, and a rewrite frees at least a sixth of
    // what it writes.
    private static final double SPARSE = 0.85;

    Set<PackId> ids() {
        return Stream.concat(drop.stream(), rewrite.stream()).map(Pack::id).collect(Collectors.toSet());
    }

    static boolean wasteful(Marks marks, Pack pack) {
        return marks.liveLength(pack.id()) < SPARSE * (pack.length() - pack.tailLength())
                || marks.mustErase(pack)
                || !marks.countsOn(pack.id()).isEmpty();
    }
}
