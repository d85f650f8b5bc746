package strew.store.repair;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.View;
import strew.store.chunk.ChunkReader;
import strew.store.content.Content;
import strew.store.journal.Ledger;
import strew.store.objects.Inventory;
import strew.store.objects.ObjectRows;
import strew.store.objects.Roots;
import strew.store.pack.ChunkLocator;
import strew.store.pool.Pool;
import strew.store.recipe.Entry;
import strew.store.recipe.RecipeWalk;

/// Counts the objects that cannot be read just after a recovery, when the index holds only the packs that k clouds
/// have answered for. It downloads recipes, and no data.
public final class UnreadableObjects {
    private final Ledger ledger;
    private final Roots roots;
    private final ChunkReader chunkReader;
    private final ChunkLocator locator;

    public UnreadableObjects(Ledger ledger, Roots roots, ChunkReader chunkReader, ChunkLocator locator) {
        this.ledger = ledger;
        this.roots = roots;
        this.chunkReader = chunkReader;
        this.locator = locator;
    }

    /// Older versions count too. A bucket with none is left out.
    public SortedMap<String, Long> byBucket(Progress progress) {
        View catalog = ledger.local();
        long total = catalog.tally(ObjectRows.COUNT);
        long seen = 0;
        SortedMap<String, Long> counts = new TreeMap<>();
        for (Inventory.Item item : Inventory.of(catalog)) {
            if (item.isObject()) {
                progress.step("counting the objects that cannot be read", seen++, total);
                if (!isReadable(roots.content(item.bucket(), item.record()))) {
                    counts.merge(item.bucket().name(), 1L, Long::sum);
                }
            }
        }
        return counts;
    }

    private boolean isReadable(Content content) {
        if (content.root() == null) {
            return true;
        }
        Pool pool = content.pool();
        boolean[] whole = {true};
        try {
            RecipeWalk.run(content.root(), ref -> chunkReader.readRecipe(pool, ref), entries -> {
                whole[0] = whole[0] && locator.allIndexed(pool, Entry.needs(entries));
                return whole[0] ? entries : List.of();
            });
        } catch (StoreException _) {
            return false;
        }
        return whole[0];
    }
}
