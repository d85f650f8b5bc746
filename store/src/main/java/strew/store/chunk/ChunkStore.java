package strew.store.chunk;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import strew.codec.ChunkKind;
import strew.store.pack.ChunkLocator;
import strew.store.pack.PackWriter;
import strew.store.pool.Pool;
import strew.store.pool.Pools;
import strew.store.pool.TenantId;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;
import strew.store.usage.ObjectTraffic;

/// Every pool's chunks.
public final class ChunkStore {
    private final Host host;
    private final MemoryBudget budget;
    private final ObjectTraffic traffic = new ObjectTraffic();
    private final Map<Integer, Map<ChunkKind, Packer>> packers = new HashMap<>();

    public ChunkStore(Host host, MemoryBudget budget, Pools pools, ChunkLocator locator, PackWriter writer) {
        this.host = host;
        this.budget = budget;
        for (Pool pool : pools.all()) {
            DedupClaims claims = new DedupClaims(pool, locator);
            packers.put(
                    pool.id(),
                    Maps.toMap(List.of(ChunkKind.values()), kind -> new Packer(host, pool, kind, writer, claims)));
        }
    }

    public ObjectTraffic traffic() {
        return traffic;
    }

    public ChunkWriter writer(Pool pool, ChunkKind kind, TenantId tenant) {
        return new ChunkWriter(
                host,
                budget,
                requireNonNull(requireNonNull(packers.get(pool.id())).get(kind)),
                tenant,
                traffic);
    }
}
