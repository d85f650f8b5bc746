package strew.store.content;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import strew.codec.chunking.Chunker;
import strew.keyservice.segment.Segments;
import strew.store.chunk.HashedChunk;
import strew.store.runtime.Host;

/// Cuts one stream into chunks, and those into the batches that get their keys together.
///
/// A batch is whatever the buffer holds, or one segment for a source that keys segments. Where those end depends on the
/// content alone, never on how it arrived.
final class Batcher {
    private static final int BATCH_BYTES = 1 << 20;

    private final Host host;
    private final Chunker chunker;
    private final boolean bySegment;
    /// The chunks at the buffer's start that are hashed, and have not been taken.
    private final List<HashedChunk> held = new ArrayList<>();

    Batcher(Host host, Chunker chunker, boolean bySegment) {
        this.host = host;
        this.chunker = chunker;
        this.bySegment = bySegment;
    }

    /// A buffer of this length, when full, always holds a batch.
    int bufferLength() {
        return bySegment ? Segments.LONG_BYTES + chunker.maxLength() : Math.max(BATCH_BYTES, 2 * chunker.maxLength());
    }

    /// Takes batches.
    interface Taker {
        /// Gives how many of the chunks it took: all, unless it may leave some, and at least one.
        int take(List<HashedChunk> batch, int offset, boolean mayLeave);
    }

    /// Hands on each whole batch with its offset, and gives the bytes taken. The rest must begin the next buffer.
    int take(byte[] buffer, int length, boolean ended, Taker taker) {
        cut(buffer, length, ended);
        int taken = 0;
        for (int count = nextBatch(ended); count > 0; count = bySegment ? nextBatch(ended) : 0) {
            List<HashedChunk> batch = held.subList(0, taker.take(held.subList(0, count), taken, !bySegment && !ended));
            taken += lengthOf(batch);
            batch.clear();
        }
        return taken;
    }

    private void cut(byte[] buffer, int length, boolean ended) {
        int at = lengthOf(held);
        IntStream.Builder bounds = IntStream.builder().add(at);
        while (length - at >= (ended ? 1 : chunker.maxLength())) {
            at += chunker.cut(buffer, at, length);
            bounds.add(at);
        }
        held.addAll(HashedChunk.all(host, buffer, bounds.build().toArray()));
    }

    private int nextBatch(boolean ended) {
        if (!bySegment) {
            return held.size();
        }
        int length = 0;
        for (int i = 0; i < held.size(); i++) {
            HashedChunk piece = held.get(i);
            length += piece.length();
            if (Segments.endsWith(piece.request(), piece.length(), length)) {
                return i + 1;
            }
        }
        return ended ? held.size() : 0;
    }

    private static int lengthOf(List<HashedChunk> pieces) {
        return pieces.stream().mapToInt(HashedChunk::length).sum();
    }
}
