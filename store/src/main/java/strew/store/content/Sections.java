package strew.store.content;

import com.google.common.collect.Lists;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import strew.codec.Block;
import strew.codec.ChunkRef;
import strew.codec.Slice;
import strew.codec.deflate.BadSectionException;
import strew.codec.deflate.Labels;
import strew.codec.deflate.Section;
import strew.store.StoreException;
import strew.store.chunk.ChunkReader;
import strew.store.recipe.Entry;
import strew.store.runtime.MemoryBudget;

/// Reads the sections of pinned content, which hold its DEFLATE as tokens.
final class Sections {
    private final MemoryBudget budget;
    private final ChunkReader reader;

    Sections(MemoryBudget budget, ChunkReader reader) {
        this.budget = budget;
        this.reader = reader;
    }

    /// The slices that a leaf of the recipe is read from: those of a section's stored form, or else itself.
    List<Entry> slicesOf(Content content, Entry leaf) {
        return leaf.isSection()
                ? Entry.decodeNode(reader.readRecipe(content.pool(), content.tenant(), leaf.ref()))
                : List.of(leaf);
    }

    /// The caller holds none of the budget.
    Labels labels(Content content, Entry section) {
        Entry first = slicesOf(content, section).getFirst();
        try (var _ = budget.reserve(memoryFor(content, first.ref().length()))) {
            return Labels.read(fetch(content, List.of(first), true).getFirst());
        }
    }

    /// What fetching blocks of this many bytes takes.
    long memoryFor(Content content, long blockBytes) {
        return reader.mostShareBytes(content.pool(), blockBytes) + blockBytes;
    }

    /// A section's bytes. It holds no more than `room` of its blocks at once, or one.
    ByteBuffer read(Content content, Entry section, long room) {
        List<Entry> slices = slicesOf(content, section);
        byte[] stored = new byte[lengthOf(slices)];
        ByteBuffer out = ByteBuffer.wrap(stored);
        List<Entry> round = new ArrayList<>();
        Set<ChunkRef> blocks = new HashSet<>();
        long taken = 0;
        for (Entry slice : slices) {
            if (!blocks.contains(slice.ref())
                    && !round.isEmpty()
                    && taken + slice.ref().length() > room) {
                fetch(content, round, false).forEach(out::put);
                round.clear();
                blocks.clear();
                taken = 0;
            }
            taken += blocks.add(slice.ref()) ? slice.ref().length() : 0;
            round.add(slice);
        }
        fetch(content, round, false).forEach(out::put);
        return decode(stored, section);
    }

    /// A leaf's bytes, given a block for each of its slices in turn.
    static ByteBuffer bytesOf(Entry leaf, List<Entry> slices, Iterator<Block> blocks) {
        if (!leaf.isSection()) {
            return view(leaf, blocks.next());
        }
        byte[] stored = new byte[lengthOf(slices)];
        ByteBuffer out = ByteBuffer.wrap(stored);
        slices.forEach(slice -> out.put(view(slice, blocks.next())));
        return decode(stored, leaf);
    }

    /// @param keep whether their blocks are to stay in the cache, for the next sections
    private List<ByteBuffer> fetch(Content content, List<Entry> slices, boolean keep) {
        List<Slice> wanted = Lists.transform(slices, Entry::slice);
        Iterator<Block> blocks = reader.readForClient(
                        content.pool(), content.tenant(), wanted, keep ? wanted : List.of(), _ -> {})
                .iterator();
        return slices.stream().map(slice -> view(slice, blocks.next())).toList();
    }

    private static ByteBuffer view(Entry slice, Block block) {
        return block.slice(slice.slice().first(), slice.slice().count());
    }

    private static int lengthOf(List<Entry> slices) {
        return Math.toIntExact(slices.stream().mapToLong(Entry::span).sum());
    }

    private static ByteBuffer decode(byte[] stored, Entry section) {
        try {
            return Section.decode(stored, Math.toIntExact(section.span()));
        } catch (BadSectionException e) {
            throw new StoreException(
                    StoreException.Reason.DAMAGED,
                    "A section of gzip cannot be read: %s.".formatted(e.getMessage()),
                    e);
        }
    }
}
