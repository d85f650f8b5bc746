package strew.store.block;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkRef;
import strew.codec.Fingerprint;
import strew.store.catalog.View;
import strew.store.chunk.ChunkWriter;
import strew.store.pack.ChunkHints;
import strew.store.pack.ChunkLocator;
import strew.store.pool.Pool;
import strew.store.pool.TenantId;
import strew.store.recipe.RecipeBuilder;
import strew.store.runtime.MemoryBudget;

/// What all writes of blocks share.
public final class Blocks {
    /// Well under a batch, so that one which lies within a block has a chunk with a hint.
    static final int MOST_BETWEEN_HINTS = 640 << 10;

    /// Tokens are looked up a section at a time, and every chunk that is stored again for want of a hint is costly.
    static final int MOST_BETWEEN_TOKEN_HINTS = 128 << 10;

    private static final int MEMORY_A_PROMISE = 256;

    private record Promised(int pool, long prefix) {}

    private final View catalog;
    private final MemoryBudget budget;
    private final ChunkLocator locator;
    private final Manifests manifests;

    /// The chunks that pushes were lately told they may skip. The request that skips one may lack the neighbour whose
    /// hint found it.
    private final Cache<Promised, ChunkHints.Hint> promised;

    public Blocks(View catalog, MemoryBudget budget, ChunkLocator locator, Manifests manifests) {
        this.catalog = catalog;
        this.budget = budget;
        this.locator = locator;
        this.manifests = manifests;
        this.promised = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumSize(budget.total() / 32 / MEMORY_A_PROMISE)
                .build();
    }

    /// Begins one write.
    ///
    /// @param chunkwise whether each chunk must be a block of its own, even if the pool has larger ones
    /// @param recipe is given the slices, in order
    public BlockWriter writer(
            Pool pool,
            TenantId tenant,
            boolean chunkwise,
            ChunkWriter data,
            ChunkWriter recipes,
            RecipeBuilder recipe) {
        return new BlockWriter(this, pool, tenant, chunkwise || pool.blockSize() == 0, data, recipes, recipe);
    }

    public Manifests manifests() {
        return manifests;
    }

    MemoryBudget budget() {
        return budget;
    }

    ChunkLocator locator() {
        return locator;
    }

    List<ChunkHints.@Nullable Hint> hints(Pool pool, List<Long> prefixes) {
        List<ChunkHints.@Nullable Hint> hints = ChunkHints.find(catalog, pool, prefixes);
        for (int i = 0; i < hints.size() && promised.size() > 0; i++) {
            ChunkHints.Hint told = promised.getIfPresent(new Promised(pool.id(), prefixes.get(i)));
            if (hints.get(i) == null) {
                hints.set(i, told);
            }
        }
        return hints;
    }

    void promise(Pool pool, TenantId tenant, Fingerprint chunk, ChunkRef block) {
        promised.put(
                new Promised(pool.id(), pool.hintPrefix(tenant, chunk)),
                new ChunkHints.Hint(block.secret().id(), block.chunks() == 1, tenant.number()));
    }
}
