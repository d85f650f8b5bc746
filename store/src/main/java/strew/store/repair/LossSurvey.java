package strew.store.repair;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import strew.codec.Block;
import strew.codec.ChunkKind;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.chunk.ChunkReader;
import strew.store.chunk.ChunkStore;
import strew.store.chunk.ChunkWriter;
import strew.store.content.Content;
import strew.store.content.Contents;
import strew.store.journal.Ledger;
import strew.store.journal.ReadView;
import strew.store.objects.Inventory;
import strew.store.objects.ObjectRows;
import strew.store.objects.Roots;
import strew.store.pack.ChunkLocator;
import strew.store.pool.Pool;
import strew.store.recipe.Entry;
import strew.store.recipe.RecipeWalk;

/// Finds the objects that need a chunk which no longer can be read, and saves what can be saved of broken packs.
///
/// A pack whose blobs are damaged on too many clouds may still have whole chunks, if the damage is in other places.
public final class LossSurvey {
    private final Ledger ledger;
    private final Roots roots;
    private final Contents contents;
    private final ChunkStore chunks;
    private final ChunkReader chunkReader;
    private final ChunkLocator locator;

    public LossSurvey(
            Ledger ledger,
            Roots roots,
            Contents contents,
            ChunkStore chunks,
            ChunkReader chunkReader,
            ChunkLocator locator) {
        this.ledger = ledger;
        this.roots = roots;
        this.contents = contents;
        this.chunks = chunks;
        this.chunkReader = chunkReader;
        this.locator = locator;
    }

    /// Gives how many records are lost. Fails if an outage keeps it from telling.
    long run(boolean salvage, Consumer<Maintenance.LostObject> lost, Progress progress) {
        long count = 0;
        long seen = 0;
        try (ReadView state = ledger.possiblyStale()) {
            for (Inventory.Item item : Inventory.of(state.view())) {
                progress.step("looking for lost objects", seen++, state.view().tally(ObjectRows.COUNT));
                if (!isWhole(roots.content(item.bucket(), item.record()), salvage)) {
                    lost.accept(item.describe(state.view()));
                    count++;
                }
            }
        }
        return count;
    }

    private boolean isWhole(Content content, boolean salvage) {
        if (content.root() == null) {
            return true;
        }
        Pool pool = content.pool();
        try (var _ = contents.writes().begin();
                ChunkWriter data = chunks.writer(pool, ChunkKind.DATA, content.tenant());
                ChunkWriter nodes = chunks.writer(pool, ChunkKind.RECIPE, content.tenant())) {
            RecipeWalk.run(content.root(), ref -> chunkReader.readRecipe(pool, ref), entries -> {
                for (Entry entry : doubtful(pool, entries)) {
                    if (entry.height() > 0) {
                        // The cache may have the last copy of a recipe chunk.
                        byte[] node = chunkReader.readRecipe(pool, entry.ref());
                        if (salvage) {
                            nodes.addUnder(entry.ref().secret(), node);
                            nodes.endBatch();
                        }
                    } else {
                        List<Block> block = chunkReader.read(pool, null, List.of(entry.slice()));
                        if (salvage) {
                            data.restore(List.of(entry.slice()), block);
                        }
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
        List<Boolean> recoverable = locator.recoverable(pool, Entry.needs(entries));
        return IntStream.range(0, entries.size())
                .filter(i -> !recoverable.get(i))
                .mapToObj(entries::get)
                .toList();
    }
}
