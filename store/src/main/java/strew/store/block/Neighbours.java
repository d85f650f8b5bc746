package strew.store.block;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkId;
import strew.codec.ChunkRef;
import strew.codec.ChunkSet;
import strew.codec.Fingerprint;
import strew.codec.Manifest;

/// The blocks that one write has lately found or made, by their chunks' fingerprints. A chunk that follows a known one
/// is usually in the same block, and so needs no look-up.
///
/// They stay safe to name, because collection waits for the write.
final class Neighbours {
    private static final int MOST_CHUNKS = 4096;

    static final int MOST_MEMORY = MOST_CHUNKS * (Manifests.MEMORY_A_CHUNK + 64);

    /// A block that the write may name.
    static final class Known {
        final List<Manifest.Chunk> chunks;
        /// Null for a block of this write, of which it may name all.
        private final @Nullable ChunkSet usable;
        /// Null while the block is being filled.
        @Nullable
        ChunkRef ref;
        /// Whether the cap on fragmentation has let it in.
        boolean admitted;

        Known(List<Manifest.Chunk> chunks, @Nullable ChunkSet usable, @Nullable ChunkRef ref) {
            this.chunks = chunks;
            this.usable = usable;
            this.ref = ref;
            this.admitted = usable == null || chunks.size() == 1;
        }

        boolean offers(int place) {
            return place < chunks.size() && (usable == null || usable.contains(place));
        }

        int length() {
            return requireNonNull(ref).length();
        }
    }

    /// One chunk of such a block.
    record Place(Known block, int index) {
        /// Of a block that has ended.
        ChunkRef ref() {
            return requireNonNull(block.ref);
        }

        /// The place after this one, if that has the chunk.
        @Nullable
        Place followedBy(Fingerprint chunk) {
            return block.offers(index + 1)
                            && block.chunks.get(index + 1).fingerprint().equals(chunk)
                    ? new Place(block, index + 1)
                    : null;
        }
    }

    private final Map<Fingerprint, Place> places = new HashMap<>();
    /// The least recently used first, each with its id. A block enters once it has one.
    private final SequencedMap<Known, ChunkId> blocks = new LinkedHashMap<>(16, 0.75f, true);
    private final Set<ChunkId> ids = new HashSet<>();
    private int chunks;

    @Nullable
    Place find(Fingerprint chunk) {
        return places.get(chunk);
    }

    boolean has(ChunkId block) {
        return ids.contains(block);
    }

    void used(Known block) {
        var _ = blocks.get(block);
    }

    /// Notes a chunk of a block that is being filled.
    void add(Place place) {
        places.put(place.block().chunks.get(place.index()).fingerprint(), place);
    }

    /// Takes in a whole block, and forgets the oldest others if there are too many chunks.
    void add(Known block, ChunkId id) {
        for (int i = 0; i < block.chunks.size(); i++) {
            if (block.offers(i)) {
                places.merge(
                        block.chunks.get(i).fingerprint(),
                        new Place(block, i),
                        (was, now) -> was.block().admitted ? was : now);
            }
        }
        blocks.put(block, id);
        ids.add(id);
        chunks += block.chunks.size();
        while (chunks > MOST_CHUNKS) {
            Map.Entry<Known, ChunkId> oldest = requireNonNull(blocks.pollFirstEntry());
            ids.remove(oldest.getValue());
            chunks -= oldest.getKey().chunks.size();
            for (Manifest.Chunk chunk : oldest.getKey().chunks) {
                places.computeIfPresent(
                        chunk.fingerprint(), (_, place) -> place.block() == oldest.getKey() ? null : place);
            }
        }
    }
}
