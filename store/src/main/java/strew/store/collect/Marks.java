package strew.store.collect;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import strew.store.pack.ChunkLocator;
import strew.store.pack.Extent;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pool.TenantId;

/// Which chunks are live: one bit a chunk, for each tenant that uses its pack.
///
/// Of a chunk's copies only the best is marked. For each pack with another copy, it records the packs that hold the
/// marked ones.
final class Marks {
    /// One tenant's marks in a pack. There may be millions, so those of one pack form a linked list, which is smaller
    /// than a map.
    private static final class Use {
        final long tenant;
        final BitSet bits = new BitSet();
        final @Nullable Use next;
        /// The share length of the chunks that this tenant was the first to mark.
        int length;

        Use(long tenant, @Nullable Use next) {
            this.tenant = tenant;
            this.next = next;
        }
    }

    private final Map<PackId, Use> uses = new HashMap<>();
    private final Map<PackId, Set<PackId>> countsOn = new HashMap<>();
    private boolean ownersDiffer;
    private @Nullable Set<PackId> toErase;
    private long markedBytes;
    private long historyBytes;

    void clear() {
        uses.clear();
        countsOn.clear();
        ownersDiffer = false;
        markedBytes = 0;
        historyBytes = 0;
    }

    /// Gives whether this tenant had not marked the chunk before.
    boolean mark(ChunkLocator.Kept chunk, TenantId tenant) {
        for (PackId other : chunk.others()) {
            countsOn.computeIfAbsent(other, _ -> new TreeSet<>())
                    .add(chunk.best().pack().id());
        }
        return set(chunk.best(), tenant);
    }

    private boolean set(Extent copy, TenantId tenant) {
        Use use = useOf(copy.pack().id(), tenant);
        if (use.bits.get(copy.ordinal())) {
            return false;
        }
        if (owners(copy.pack().id(), copy.ordinal()).isEmpty()) {
            use.length += copy.length();
            markedBytes += (long) copy.length() * copy.pack().holders();
        }
        use.bits.set(copy.ordinal());
        ownersDiffer |= !copy.owners().equals(List.of(tenant));
        return true;
    }

    private Use useOf(PackId pack, TenantId tenant) {
        for (Use use = uses.get(pack); use != null; use = use.next) {
            if (use.tenant == tenant.number()) {
                return use;
            }
        }
        return uses.compute(pack, (_, others) -> new Use(tenant.number(), others));
    }

    /// Runs `marking`, and charges to history the chunks that had no mark before.
    void forHistory(Runnable marking) {
        long before = markedBytes;
        marking.run();
        historyBytes += markedBytes - before;
    }

    /// What only history needs, on all clouds together.
    long historyBytes() {
        return historyBytes;
    }

    /// The tenants that use a copy: none if it is dead.
    List<TenantId> owners(PackId pack, int ordinal) {
        List<TenantId> owners = new ArrayList<>();
        for (Use use = uses.get(pack); use != null; use = use.next) {
            if (use.bits.get(ordinal)) {
                owners.add(new TenantId(use.tenant));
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

    boolean hasDead(Pack pack) {
        return liveLength(pack.id()) < pack.length() - pack.tailLength();
    }

    /// From now on, also after a [#clear], these packs must go, and so must any with a dead chunk.
    void erase(Set<PackId> others) {
        toErase = others;
    }

    boolean mustErase(Pack pack) {
        return toErase != null && (hasDead(pack) || toErase.contains(pack.id()));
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
