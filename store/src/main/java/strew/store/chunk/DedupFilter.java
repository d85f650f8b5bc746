package strew.store.chunk;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkId;
import strew.store.catalog.View;
import strew.store.clouds.CloudRecord;
import strew.store.config.DedupScope;
import strew.store.pack.ChunkIndex;
import strew.store.pack.Copy;
import strew.store.pack.Hints;
import strew.store.pack.PackId;
import strew.store.pack.Packs;
import strew.store.pool.Pool;
import strew.store.pool.Tenant;

/// Which of a pool's stored chunks a tenant's write may skip.
///
/// Unless the scope is global, nothing that it reads depends on what other tenants hold.
final class DedupFilter {
    private final Pool pool;
    private final View catalog;
    private final Packs packs;
    private volatile boolean hintsComplete;

    DedupFilter(Pool pool, View catalog, Packs packs) {
        this.pool = pool;
        this.catalog = catalog;
        this.packs = packs;
    }

    /// The ids that have a copy in the tenant's scope, in a pack that is dependable and not condemned.
    Set<ChunkId> among(List<ChunkId> ids, Tenant tenant) {
        List<ChunkId> likely = likelyAmong(ids, tenant);
        if (likely.isEmpty()) {
            return Set.of();
        }
        List<List<Copy>> inScope = new ArrayList<>();
        for (List<Copy> copies : ChunkIndex.find(catalog, pool.id(), likely)) {
            inScope.add(copies.stream()
                    .filter(copy ->
                            pool.scope() == DedupScope.GLOBAL || copy.owners().contains(tenant))
                    .toList());
        }
        Function<PackId, Optional<Packs.Standing>> finder = packs.finder();
        long up = inScope.stream().allMatch(List::isEmpty) ? 0 : trustedClouds();
        Predicate<Copy> counts = copy -> finder.apply(copy.pack())
                .filter(found -> !found.condemned() && packs.isDependable(pool, found.pack(), up))
                .isPresent();
        Set<ChunkId> held = new HashSet<>();
        for (int i = 0; i < likely.size(); i++) {
            if (inScope.get(i).stream().anyMatch(counts)) {
                held.add(likely.get(i));
            }
        }
        return held;
    }

    private List<ChunkId> likelyAmong(List<ChunkId> ids, Tenant tenant) {
        if (ids.isEmpty() || !goesByHints()) {
            return ids;
        }
        List<Boolean> hinted = Hints.find(catalog, pool.id(), tenant, ids);
        return IntStream.range(0, ids.size())
                .filter(hinted::get)
                .mapToObj(ids::get)
                .toList();
    }

    private boolean goesByHints() {
        if (!hintsComplete && pool.scope() == DedupScope.TWO_STAGE && Hints.complete(catalog, pool.id())) {
            hintsComplete = true;
        }
        return hintsComplete;
    }

    /// A replaced cloud is up before the catalog has learnt which blobs it lacks.
    private long trustedClouds() {
        List<byte @Nullable []> records =
                catalog.getAll(Lists.transform(pool.clouds(), cloud -> CloudRecord.key(cloud.name())));
        return pool.upMask() & pool.mask(i -> !CloudRecord.isRebuilding(records.get(i)));
    }
}
