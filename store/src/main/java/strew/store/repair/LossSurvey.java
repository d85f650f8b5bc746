package strew.store.repair;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import strew.codec.ChunkKind;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.chunk.ChunkWriter;
import strew.store.content.Content;
import strew.store.jobs.Plant;
import strew.store.journal.ReadView;
import strew.store.objects.Inventory;
import strew.store.objects.ObjectRows;
import strew.store.pack.ChunkIndex;
import strew.store.pack.Copy;
import strew.store.pack.PackId;
import strew.store.pack.Packs;
import strew.store.pool.Pool;
import strew.store.recipe.Entry;
import strew.store.recipe.RecipeWalk;

/// Finds the objects that need a chunk which no longer can be read, and saves what can be saved of broken packs.
///
/// A pack whose blobs are damaged on too many clouds may still have whole chunks, if the damage is in other places.
final class LossSurvey {
    private final Plant plant;
    private final boolean salvage;

    LossSurvey(Plant plant, boolean salvage) {
        this.plant = plant;
        this.salvage = salvage;
    }

    /// Gives how many records are lost. Fails if an outage keeps it from telling.
    long run(Consumer<Maintenance.LostObject> lost, Progress progress) {
        long count = 0;
        long seen = 0;
        try (ReadView state = plant.ledger().possiblyStale()) {
            for (Inventory.Item item : Inventory.of(state.view())) {
                progress.step("looking for lost objects", seen++, state.view().tally(ObjectRows.COUNT));
                if (!isWhole(plant.names().roots().content(item.bucket(), item.record()))) {
                    lost.accept(item.describe(state.view()));
                    count++;
                }
            }
        }
        return count;
    }

    private boolean isWhole(Content content) {
        if (content.root() == null) {
            return true;
        }
        Pool pool = content.pool();
        try (var _ = plant.names().contents().writes().begin();
                ChunkWriter data = plant.chunks().writer(pool, ChunkKind.DATA, content.tenant());
                ChunkWriter nodes = plant.chunks().writer(pool, ChunkKind.RECIPE, content.tenant())) {
            RecipeWalk.run(content.root(), ref -> plant.chunkReader().readRecipe(pool, ref), entries -> {
                for (Entry entry : doubtful(pool, entries)) {
                    // The cache may have the last copy of a recipe chunk.
                    byte[] chunk = entry.height() > 0
                            ? plant.chunkReader().readRecipe(pool, entry.ref())
                            : plant.chunkReader()
                                    .read(pool, List.of(entry.ref()))
                                    .getFirst();
                    if (salvage) {
                        (entry.height() > 0 ? nodes : data).restore(List.of(entry.ref()), chunk);
                    }
                }
                return entries;
            });
            data.flush();
            nodes.flush();
            data.await();
            nodes.await();
            return true;
        } catch (StoreException e) {
            if (e.reason() == StoreException.Reason.DAMAGED) {
                return false;
            }
            throw e;
        }
    }

    private List<Entry> doubtful(Pool pool, List<Entry> entries) {
        List<List<Copy>> copies = ChunkIndex.find(
                plant.ledger().local(),
                pool.id(),
                Lists.transform(entries, entry -> entry.ref().secret().id()));
        Function<PackId, Optional<Packs.Standing>> finder = plant.packs().finder();
        Predicate<Copy> sound = copy -> finder.apply(copy.pack())
                .filter(found -> found.pack().holders() >= pool.k())
                .isPresent();
        return IntStream.range(0, entries.size())
                .filter(i -> copies.get(i).stream().noneMatch(sound))
                .mapToObj(entries::get)
                .toList();
    }
}
