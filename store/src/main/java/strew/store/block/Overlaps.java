package strew.store.block;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import strew.codec.ChunkId;
import strew.codec.ChunkRef;
import strew.codec.Manifest;
import strew.codec.Slice;
import strew.store.recipe.Entry;

/// Which chunks of some blocks other blocks have too, so that recipes can name those instead.
public final class Overlaps {
    private static final int MEMORY_A_BLOCK = 256;
    private static final int MEMORY_A_RUN = 256;

    /// The chunks from `first` on are those of `target`.
    record Run(int first, Slice target) {
        int end() {
            return first + target.count();
        }
    }

    /// @param offsets where each chunk begins, and where the last ends
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    private record Source(int[] offsets, List<Run> runs) {
        Entry entry(ChunkRef block, int first, int from, int to) {
            return Entry.ofData(new Slice(block, first, to - from), offsets[to] - offsets[from]);
        }
    }

    private final Map<ChunkId, Source> sources = new HashMap<>();
    private final Set<ChunkId> targets = new HashSet<>();
    private long memory;

    /// @param runs in the order of the block's chunks
    void add(ChunkId block, Manifest manifest, List<Run> runs) {
        int[] offsets = new int[manifest.size() + 1];
        for (int i = 0; i < manifest.size(); i++) {
            offsets[i + 1] = offsets[i] + manifest.chunks().get(i).length();
        }
        sources.put(block, new Source(offsets, runs));
        runs.forEach(run -> targets.add(run.target().block().secret().id()));
        memory += MEMORY_A_BLOCK + (long) Integer.BYTES * offsets.length + (long) MEMORY_A_RUN * runs.size();
    }

    /// How many blocks give way to others.
    public int size() {
        return sources.size();
    }

    public long memory() {
        return memory;
    }

    boolean isSource(ChunkId block) {
        return sources.containsKey(block);
    }

    boolean isTarget(ChunkId block) {
        return targets.contains(block);
    }

    /// The same bytes, from the other blocks where they have them.
    public List<Entry> apply(Entry entry) {
        Source source =
                entry.height() > 0 ? null : sources.get(entry.ref().secret().id());
        if (source == null) {
            return List.of(entry);
        }
        List<Entry> entries = new ArrayList<>();
        int at = entry.slice().first();
        int end = at + entry.slice().count();
        for (Run run : source.runs()) {
            int from = Math.max(at, run.first());
            int to = Math.min(end, run.end());
            if (from < to) {
                if (at < from) {
                    entries.add(source.entry(entry.ref(), at, at, from));
                }
                entries.add(source.entry(run.target().block(), run.target().first() + from - run.first(), from, to));
                at = to;
            }
        }
        if (at < end) {
            entries.add(source.entry(entry.ref(), at, at, end));
        }
        return entries;
    }
}
