package strew.store.engine;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import strew.store.catalog.View;
import strew.store.pack.Pack;
import strew.store.pack.PackRows;
import strew.store.pack.Spool;
import strew.store.pack.UnneededLosses;
import strew.store.pool.Pool;
import strew.store.pool.Pools;

/// How well the live packs are held. A spooled blob keeps its pack from being lost or unreadable, but is no spare
/// cloud.
///
/// @param lost packs that have fewer than k blobs
/// @param unneeded more such packs, which no object needs
/// @param owed packs that lack a blob, and can be repaired
/// @param withoutSpare those of them that have no more than k blobs on the clouds
/// @param spareClouds for each pool, how many more clouds its worst placed pack can lose, the lost ones aside
record PackHealth(long lost, long unneeded, long owed, long withoutSpare, Map<String, Integer> spareClouds) {
    private record Group(int pool, long held) {}

    static PackHealth of(View catalog, Pools pools, Spool spool) {
        List<PackRows.Tally> tallies = PackRows.tallies(catalog).stream()
                .filter(tally -> tally.livePacks() > 0)
                .toList();
        // Only a second failure makes the spool matter, and only then is it read.
        Multiset<Group> spooled = tallies.stream().anyMatch(tally -> isOneShort(pools.withId(tally.pool()), tally))
                ? count(catalog, spool)
                : HashMultiset.create();
        long lost = 0;
        long owed = 0;
        long withoutSpare = 0;
        Map<String, Integer> spare = new LinkedHashMap<>();
        pools.all().forEach(pool -> spare.put(pool.name(), Long.bitCount(pool.upMask()) - pool.k()));
        for (PackRows.Tally tally : tallies) {
            Pool pool = pools.withId(tally.pool());
            int holders = Long.bitCount(tally.held());
            long helped = spooled.count(new Group(tally.pool(), tally.held()));
            long whole = holders >= pool.k() ? tally.livePacks() : holders == pool.k() - 1 ? helped : 0;
            lost += tally.livePacks() - whole;
            if (whole > 0 && holders < pool.n()) {
                owed += whole;
                withoutSpare += holders <= pool.k() ? whole : 0;
                int margin = Long.bitCount(tally.held() & pool.upMask()) - pool.k();
                spare.merge(pool.name(), margin < 0 && helped == whole ? margin + 1 : margin, Math::min);
            }
        }
        long unneeded = lost > 0 && UnneededLosses.hold(catalog) ? lost : 0;
        return new PackHealth(lost - unneeded, unneeded, owed, withoutSpare, spare);
    }

    private static boolean isOneShort(Pool pool, PackRows.Tally tally) {
        long up = pool.upMask();
        return Long.bitCount(tally.held()) == pool.k() - 1
                || (Long.bitCount(up) >= pool.k() && Long.bitCount(tally.held() & up) == pool.k() - 1);
    }

    private static Multiset<Group> count(View catalog, Spool spool) {
        Multiset<Group> groups = HashMultiset.create();
        if (spool.used() > 0) {
            spool.forEachBatch(blobs -> blobs.forEach(blob -> {
                Pack pack = PackRows.find(catalog, blob.pack());
                if (pack != null && pack.live() && Long.numberOfTrailingZeros(spool.clouds(pack)) == blob.cloud()) {
                    groups.add(new Group(pack.pool(), pack.held()));
                }
            }));
        }
        return groups;
    }
}
