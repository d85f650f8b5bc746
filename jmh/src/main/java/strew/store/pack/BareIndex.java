package strew.store.pack;

import com.google.common.collect.Iterables;
import java.util.List;
import strew.codec.ChunkId;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;

/// Opens the chunk index, which is private to its package, to the benchmark that measures it with no store around it.
public final class BareIndex {
    private BareIndex() {}

    public static void add(Transaction transaction, Pack pack, List<DispersedChunk> blocks) {
        Hints.keep(transaction, pack.pool());
        ChunkIndex.add(transaction, pack, blocks);
    }

    public static long countRows(View catalog, int pool) {
        return Iterables.size(catalog.rows(ChunkIndex.prefix(pool)));
    }

    public static long countFound(View catalog, int pool, List<ChunkId> ids) {
        return ChunkIndex.find(catalog, pool, ids).stream()
                .filter(copies -> !copies.isEmpty())
                .count();
    }
}
