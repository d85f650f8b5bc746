package strew.store.content;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import strew.codec.ChunkRef;
import strew.store.Splice;
import strew.store.StoreException;
import strew.store.chunk.ChunkReader;
import strew.store.chunk.HashedChunk;
import strew.store.recipe.RecipeCursor;
import strew.store.runtime.MemoryBudget;

/// Adds chunks that are already stored to one write.
///
/// They pass the same test as a chunk that came with its bytes, so collection needs no rule for them. One that fails
/// it, being condemned or another tenant's, is read from its pinned source and stored again.
public final class Splicer {
    private static final int BATCH_BYTES = 1 << 20;

    /// A source's cursor, kept since one range mostly follows another.
    private record Place(RecipeCursor cursor, long offset) {}

    private final MemoryBudget budget;
    private final ChunkReader reader;
    private final ContentWriter writer;
    private final Map<Content, Place> places = new HashMap<>();

    Splicer(MemoryBudget budget, ChunkReader reader, ContentWriter writer) {
        this.budget = budget;
        this.reader = reader;
        this.writer = writer;
    }

    /// The source must be pinned.
    public void copy(Content source, long offset, long length, Consumer<byte[]> labels) {
        if (offset < 0 || length <= 0 || length > source.size() - offset) {
            throw notWholeChunks();
        }
        RecipeCursor cursor = cursorAt(source, offset);
        for (long left = length; left > 0; ) {
            List<ChunkRef> batch = new ArrayList<>();
            for (long end = Math.max(0, left - BATCH_BYTES);
                    left > end;
                    left -= batch.getLast().length()) {
                RecipeCursor.Step step = cursor.next();
                if (step.skip() > 0 || step.ref().length() > left) {
                    throw notWholeChunks();
                }
                labels.accept(step.ref().label());
                batch.add(step.ref());
            }
            take(source, batch);
        }
        places.put(source, new Place(cursor, offset + length));
    }

    public BitSet holds(List<Splice.Proven> chunks) {
        BitSet held = new BitSet();
        held.set(0, chunks.size());
        writer.data().unknownAmong(refsOf(chunks)).forEach(held::clear);
        return held;
    }

    public void skip(List<Splice.Proven> chunks) {
        List<ChunkRef> refs = refsOf(chunks);
        if (!writer.data().unknownAmong(refs).isEmpty()) {
            throw new StoreException(
                    StoreException.Reason.CONFLICT, "A chunk that was to be skipped is no longer held.");
        }
        writer.data().countSkipped(refs);
        writer.name(refs);
    }

    private List<ChunkRef> refsOf(List<Splice.Proven> chunks) {
        return writer.data()
                .refsOf(Lists.transform(chunks, chunk -> HashedChunk.of(chunk.length(), chunk.fingerprint())));
    }

    private RecipeCursor cursorAt(Content source, long offset) {
        Place last = places.remove(source);
        if (last == null || last.offset() > offset) {
            return new RecipeCursor(
                    ref -> reader.readRecipe(source.pool(), source.tenant(), ref),
                    requireNonNull(source.root()),
                    offset);
        }
        last.cursor().skip(offset - last.offset());
        return last.cursor();
    }

    private void take(Content source, List<ChunkRef> refs) {
        if (!writer.mayName(source)) {
            rewrite(source, refs);
            return;
        }
        Set<Integer> unknown = new LinkedHashSet<>(writer.data().unknownAmong(refs));
        if (!unknown.isEmpty()) {
            List<ChunkRef> wanted = unknown.stream().map(refs::get).toList();
            try (var _ = budget.reserve(memoryFor(source, wanted))) {
                List<byte[]> chunks = reader.read(source.pool(), source.tenant(), wanted);
                writer.data().restore(wanted, Bytes.concat(chunks.toArray(byte[][]::new)));
            }
        }
        writer.data()
                .countSkipped(IntStream.range(0, refs.size())
                        .filter(i -> !unknown.contains(i))
                        .mapToObj(refs::get)
                        .toList());
        writer.name(refs);
    }

    private void rewrite(Content source, List<ChunkRef> refs) {
        try (var _ = budget.reserve(memoryFor(source, refs))) {
            writer.write(Bytes.concat(
                    reader.read(source.pool(), source.tenant(), refs).toArray(byte[][]::new)));
        }
    }

    /// The chunks apart and joined, and their shares as read and as written.
    private static long memoryFor(Content source, List<ChunkRef> refs) {
        long bytes = refs.stream().mapToLong(ChunkRef::length).sum();
        return 2 * (bytes + source.pool().dispersed(bytes));
    }

    private static StoreException notWholeChunks() {
        return new StoreException(StoreException.Reason.CONFLICT, "The range is not of whole chunks of its base.");
    }
}
