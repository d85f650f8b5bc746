package strew.store.block;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.store.block.Neighbours.Known;
import strew.store.block.Neighbours.Place;
import strew.store.chunk.HashedChunk;

/// Bounds what reading an object fetches, by turning down the matches that name a large block for a few of its chunks.
/// This is capping (Lillibridge, Eshghi and Bhagwat, 2013), counted in bytes.
final class FragmentationCap {
    /// Each byte of the object allows this many bytes of stored blocks.
    private static final int AMPLIFICATION = 8;

    /// So that a long stretch that reads well does not pay for a later one that would not.
    private static final long MOST_SAVED = 64 << 20;

    private long allowance;

    /// Clears the places of a batch that it turns down. The blocks that are put to the best use are let in first.
    void apply(List<HashedChunk> batch, @Nullable Place[] places) {
        Map<Known, Long> matched = new LinkedHashMap<>();
        for (int i = 0; i < places.length; i++) {
            Place place = places[i];
            allowance = Math.min(
                    MOST_SAVED, allowance + (long) AMPLIFICATION * batch.get(i).length());
            if (place != null && !place.block().admitted) {
                matched.merge(place.block(), (long) batch.get(i).length(), Long::sum);
            }
        }
        matched.entrySet().stream()
                .sorted(Comparator.comparingDouble(use -> (double) use.getKey().length() / use.getValue()))
                .map(Map.Entry::getKey)
                .forEachOrdered(block -> {
                    block.admitted = block.length() <= allowance;
                    allowance -= block.admitted ? block.length() : 0;
                });
        for (int i = 0; i < places.length; i++) {
            Place place = places[i];
            places[i] = place != null && place.block().admitted ? place : null;
        }
    }
}
