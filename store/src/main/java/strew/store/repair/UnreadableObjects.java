package strew.store.repair;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.View;
import strew.store.content.Content;
import strew.store.jobs.Plant;
import strew.store.objects.Inventory;
import strew.store.objects.ObjectRows;
import strew.store.pack.ChunkIndex;
import strew.store.pool.Pool;
import strew.store.recipe.Entry;
import strew.store.recipe.RecipeWalk;

/// Counts the objects that cannot be read just after a recovery, when the index holds only the packs that k clouds
/// have answered for. It downloads recipes, and no data.
public final class UnreadableObjects {
    private UnreadableObjects() {}

    /// Older versions count too. A bucket with none is left out.
    public static SortedMap<String, Long> byBucket(Plant plant, Progress progress) {
        View catalog = plant.ledger().local();
        long total = catalog.tally(ObjectRows.COUNT);
        long seen = 0;
        SortedMap<String, Long> counts = new TreeMap<>();
        for (Inventory.Item item : Inventory.of(catalog)) {
            if (item.isObject()) {
                progress.step("counting the objects that cannot be read", seen++, total);
                if (!isReadable(plant, plant.names().roots().content(item.bucket(), item.record()))) {
                    counts.merge(item.bucket().name(), 1L, Long::sum);
                }
            }
        }
        return counts;
    }

    private static boolean isReadable(Plant plant, Content content) {
        if (content.root() == null) {
            return true;
        }
        Pool pool = content.pool();
        boolean[] whole = {true};
        try {
            RecipeWalk.run(content.root(), ref -> plant.chunkReader().readRecipe(pool, ref), entries -> {
                whole[0] = whole[0] && areIndexed(plant, pool, entries);
                return whole[0] ? entries : List.of();
            });
        } catch (StoreException _) {
            return false;
        }
        return whole[0];
    }

    private static boolean areIndexed(Plant plant, Pool pool, List<Entry> entries) {
        return ChunkIndex.find(
                        plant.ledger().local(),
                        pool.id(),
                        Lists.transform(entries, entry -> entry.ref().secret().id()))
                .stream()
                .noneMatch(List::isEmpty);
    }
}
