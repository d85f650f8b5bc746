package strew.store.collect;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.content.Content;
import strew.store.jobs.Plant;
import strew.store.journal.ReadView;
import strew.store.objects.Inventory;
import strew.store.objects.ObjectRows;
import strew.store.pack.ChunkIndex;
import strew.store.pack.Copy;
import strew.store.pack.PackId;
import strew.store.pack.Packs;
import strew.store.pool.Tenant;
import strew.store.recipe.Entry;
import strew.store.recipe.RecipeWalk;

/// Which chunks are live: one bit a chunk, for each tenant that uses its pack.
///
/// Of a chunk's copies only the best is marked. The packs of the others remember which packs they count on.
final class Marks {
    /// One tenant's marks in a pack. There may be millions, so those of a pack are chained and need no collection.
    private static final class Use {
        final long tenant;
        final BitSet bits = new BitSet();
        final @Nullable Use next;
        /// Of the chunks that this tenant was the first to mark.
        int length;

        Use(long tenant, @Nullable Use next) {
            this.tenant = tenant;
            this.next = next;
        }
    }

    private final Plant plant;
    private final Map<PackId, Use> uses = new HashMap<>();
    private final Map<PackId, Set<PackId>> countsOn = new HashMap<>();
    private boolean ownersDiffer;

    private Marks(Plant plant) {
        this.plant = plant;
    }

    /// Marks all that is on the clouds' side of the journal, and all that is being read. Fails if it cannot see all.
    static Marks take(Plant plant, Progress progress) {
        Marks marks = new Marks(plant);
        marks.retake(progress);
        return marks;
    }

    /// Marks afresh, in the memory that the earlier marks had. After a failure the marks must not be used.
    void retake(Progress progress) {
        uses.clear();
        countsOn.clear();
        ownersDiffer = false;
        if (!plant.ledger().readOnly()) {
            plant.ledger().flush();
        }
        try (ReadView state = plant.ledger().durable()) {
            // After the state is fixed: a read that begins later sees that state or a newer one.
            plant.inProgress().pinned().forEach(this::mark);
            long total = state.view().tally(ObjectRows.COUNT);
            long done = 0;
            for (Inventory.Item item : Inventory.of(state.view())) {
                progress.step("marking objects", Math.min(total, done++), total);
                mark(plant.names().roots().content(item.bucket(), item.record()));
            }
        }
    }

    private void mark(Content content) {
        if (content.root() == null) {
            return;
        }
        try {
            RecipeWalk.run(
                    content.root(),
                    ref -> plant.chunkReader().readRecipe(content.pool(), ref),
                    entries -> mark(content, entries));
        } catch (StoreException e) {
            throw new StoreException(
                    e.reason(), "Collection deletes nothing until it can read every recipe. " + e.getMessage(), e);
        }
    }

    /// Gives the entries that this tenant had not marked before.
    private List<Entry> mark(Content content, List<Entry> entries) {
        List<List<Copy>> found = ChunkIndex.find(
                plant.ledger().local(),
                content.pool().id(),
                Lists.transform(entries, entry -> entry.ref().secret().id()));
        Function<PackId, Optional<Packs.Standing>> finder = plant.packs().finder();
        Comparator<Packs.Standing> better = Comparator.<Packs.Standing>comparingInt(
                        standing -> standing.pack().holders())
                .thenComparing(standing -> !standing.condemned())
                .thenComparingLong(standing -> -standing.pack().created())
                .thenComparing(standing -> standing.pack().id());
        List<Entry> fresh = new ArrayList<>();
        for (int i = 0; i < entries.size(); i++) {
            List<Copy> copies = found.get(i).stream()
                    .filter(copy -> finder.apply(copy.pack()).isPresent())
                    .toList();
            Copy best = copies.stream()
                    .max(Comparator.comparing(copy -> finder.apply(copy.pack()).orElseThrow(), better))
                    .orElseThrow(() -> new StoreException(
                            StoreException.Reason.DAMAGED,
                            "A chunk is in no pack that can be read. `strew scrub` names the objects that need it."));
            copies.stream()
                    .filter(copy -> !copy.pack().equals(best.pack()))
                    .forEach(copy -> countsOn.computeIfAbsent(copy.pack(), _ -> new TreeSet<>())
                            .add(best.pack()));
            if (set(best, content.tenant())) {
                fresh.add(entries.get(i));
            }
        }
        return fresh;
    }

    private boolean set(Copy copy, Tenant tenant) {
        Use use = useOf(copy.pack(), tenant);
        if (use.bits.get(copy.ordinal())) {
            return false;
        }
        use.length += owners(copy.pack(), copy.ordinal()).isEmpty() ? copy.length() : 0;
        use.bits.set(copy.ordinal());
        ownersDiffer |= !copy.owners().equals(List.of(tenant));
        return true;
    }

    private Use useOf(PackId pack, Tenant tenant) {
        for (Use use = uses.get(pack); use != null; use = use.next) {
            if (use.tenant == tenant.number()) {
                return use;
            }
        }
        return uses.compute(pack, (_, others) -> new Use(tenant.number(), others));
    }

    /// The tenants that use a copy: none if it is dead.
    List<Tenant> owners(PackId pack, int ordinal) {
        List<Tenant> owners = new ArrayList<>();
        for (Use use = uses.get(pack); use != null; use = use.next) {
            if (use.bits.get(ordinal)) {
                owners.add(new Tenant(use.tenant));
            }
        }
        return List.copyOf(owners.reversed());
    }

    /// How much of each of the pack's blobs is live.
    long liveLength(PackId pack) {
        long length = 0;
        for (Use use = uses.get(pack); use != null; use = use.next) {
            length += use.length;
        }
        return length;
    }

    /// The packs that hold the marked copies of this pack's live but unmarked chunks.
    Set<PackId> countsOn(PackId pack) {
        return countsOn.getOrDefault(pack, Set.of());
    }

    /// Whether the index may be wrong about who uses some chunk.
    boolean ownersDiffer() {
        return ownersDiffer;
    }
}
