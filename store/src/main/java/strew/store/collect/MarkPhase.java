package strew.store.collect;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import strew.codec.ChunkRef;
import strew.codec.Slice;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.block.Manifests;
import strew.store.chunk.ChunkReader;
import strew.store.content.Content;
import strew.store.history.HistoryExpiry;
import strew.store.journal.Ledger;
import strew.store.journal.ReadView;
import strew.store.objects.InProgress;
import strew.store.objects.Inventory;
import strew.store.objects.ObjectRows;
import strew.store.objects.RemovedRows;
import strew.store.objects.Roots;
import strew.store.pack.ChunkLocator;
import strew.store.pack.Need;
import strew.store.recipe.Entry;
import strew.store.recipe.RecipeWalk;

/// Finds the live chunks, by walking the recipe of everything that is stored or being read.
public final class MarkPhase {
    private final Ledger ledger;
    private final InProgress inProgress;
    private final Roots roots;
    private final ChunkReader chunkReader;
    private final ChunkLocator locator;

    public MarkPhase(Ledger ledger, InProgress inProgress, Roots roots, ChunkReader chunkReader, ChunkLocator locator) {
        this.ledger = ledger;
        this.inProgress = inProgress;
        this.roots = roots;
        this.chunkReader = chunkReader;
        this.locator = locator;
    }

    /// Marks every durable object and part, all of history, and all that is being read. Fails if any recipe cannot be
    /// read.
    Marks run(Progress progress) {
        Marks marks = new Marks();
        rerun(marks, progress);
        return marks;
    }

    /// As [#run], as if history had expired up to `cutoff`. Only for a dry run.
    Marks estimate(HistoryExpiry.Cutoff cutoff, Progress progress) {
        Marks marks = new Marks();
        mark(marks, item -> item.removed() && cutoff.covers(item.key(), item.record()), progress);
        return marks;
    }

    /// Marks afresh, in the memory that the earlier marks had. After a failure the marks must not be used.
    void rerun(Marks marks, Progress progress) {
        marks.clear();
        mark(marks, _ -> false, progress);
    }

    private void mark(Marks marks, Predicate<Inventory.Item> skipped, Progress progress) {
        if (!ledger.readOnly()) {
            ledger.flush();
        }
        try (ReadView state = ledger.durable()) {
            // After the state is fixed: a read that begins later sees that state or a newer one.
            inProgress.pinned().forEach(content -> mark(marks, content));
            long total = state.view().tally(ObjectRows.COUNT) + state.view().tally(RemovedRows.COUNT);
            long done = 0;
            for (Inventory.Item item : Iterables.filter(Inventory.of(state.view()), skipped.negate()::test)) {
                progress.step("marking objects", Math.min(total, done++), total);
                Content content = roots.content(item.bucket(), item.record());
                if (item.removed()) {
                    markRemoved(marks, content, item);
                } else {
                    mark(marks, content);
                }
            }
        }
    }

    private void markRemoved(Marks marks, Content content, Inventory.Item item) {
        try {
            marks.forHistory(() -> mark(marks, content));
        } catch (StoreException e) {
            if (e.reason() != StoreException.Reason.DAMAGED) {
                throw e;
            }
            throw new StoreException(
                    e.reason(),
                    e.getMessage()
                            + " This one has been deleted from bucket %s, and waits in history: `strew gc --grace 0s` ends all history."
                                    .formatted(item.bucket().name()),
                    e);
        }
    }

    private void mark(Marks marks, Content content) {
        if (content.root() == null) {
            return;
        }
        try {
            RecipeWalk.run(
                    content.root(),
                    ref -> chunkReader.readRecipe(content.pool(), ref),
                    entries -> mark(marks, content, entries));
        } catch (StoreException e) {
            throw new StoreException(
                    e.reason(), "Collection deletes nothing until it can read every recipe. " + e.getMessage(), e);
        }
    }

    /// Gives the entries that this tenant had not marked before.
    private List<Entry> mark(Marks marks, Content content, List<Entry> entries) {
        List<Optional<ChunkLocator.Kept>> found = locator.bestToKeep(content.pool(), Entry.needs(entries));
        List<Entry> fresh = new ArrayList<>();
        List<ChunkRef> manifests = new ArrayList<>();
        for (int i = 0; i < entries.size(); i++) {
            ChunkLocator.Kept chunk = found.get(i)
                    .orElseThrow(() -> new StoreException(
                            StoreException.Reason.DAMAGED,
                            "A chunk is in no pack that can be read. `strew scrub` names the objects that need it."));
            Entry entry = entries.get(i);
            Marks.Novelty added = marks.mark(chunk, content.tenant(), entry.slice());
            if (added != Marks.Novelty.NOTHING) {
                fresh.add(entry);
            }
            if (added == Marks.Novelty.BLOCK && entry.ref().chunks() > 1) {
                manifests.add(
                        Manifests.refOf(content.pool(), entry.ref().secret().id()));
            }
        }
        markManifests(marks, content, Lists.transform(manifests, Slice::whole));
        return fresh;
    }

    /// One that is lost costs only deduplication, so it does not stop the collection.
    private void markManifests(Marks marks, Content content, List<Slice> manifests) {
        if (!manifests.isEmpty()) {
            Iterator<Optional<ChunkLocator.Kept>> found = locator.bestToKeep(
                            content.pool(), manifests.stream().map(Need::of).toList())
                    .iterator();
            manifests.forEach(manifest -> found.next().ifPresent(kept -> marks.mark(kept, content.tenant(), manifest)));
        }
    }
}
