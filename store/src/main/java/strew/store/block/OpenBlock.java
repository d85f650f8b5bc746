package strew.store.block;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Set;
import strew.codec.Block;
import strew.codec.ChunkSet;
import strew.codec.Manifest;
import strew.store.block.Neighbours.Known;
import strew.store.block.Neighbours.Place;
import strew.store.chunk.HashedChunk;
import strew.store.pool.Pool;

/// The block that a write is filling, and then the next.
///
/// Where a block ends depends on its chunks, so writes of the same bytes soon make the same blocks even if they began
/// at different places.
final class OpenBlock {
    /// It ends once the write has gone this many blocks' lengths past its start, so that a read needs it only briefly.
    private static final int REACH = 8;

    /// A write may begin within another's chunk, as a part does, and its first few chunks are then unlike any other's.
    /// So these chunks of a write have hints too.
    private static final Set<Long> HINTED_AT_FIRST = Set.of(2L, 6L);

    /// A chunk, which lies in `bytes` from `offset`.
    ///
    /// @param objectBytes how many of the object's bytes it counts for
    /// @param expected how many bytes may follow at once, to size the buffer
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    record Addition(byte[] bytes, int offset, HashedChunk chunk, int objectBytes, int expected, int mostBetweenHints) {}

    private final int target;
    private byte[] bytes = new byte[0];
    private int length;
    private Known known = empty();
    private BitSet hinted = new BitSet();
    private int objectBytes;
    private int sinceHint;
    private boolean runEnded = true;
    private long began;
    private long added;

    /// @param target the usual length of its blocks
    OpenBlock(int target) {
        this.target = target;
    }

    private static Known empty() {
        return new Known(new ArrayList<>(), null, null);
    }

    boolean isEmpty() {
        return known.chunks.isEmpty();
    }

    int memory() {
        return bytes.length;
    }

    /// Whether it must end before this chunk.
    boolean lacksRoomFor(HashedChunk chunk) {
        return !isEmpty() && length + chunk.length() > Pool.longestBlock(target);
    }

    boolean isBehind(long position) {
        return !isEmpty() && position - began > (long) REACH * target;
    }

    /// Whether it ends with the chunk that was just added. From three quarters of the target on, one does about every
    /// third of the target.
    boolean endsWith(HashedChunk chunk) {
        return known.chunks.size() == Manifest.MAX_CHUNKS
                || (length >= target / 4 * 3
                        && Math.floorMod(chunk.fingerprint().hashCode(), Math.max(1, target / 3)) < chunk.length());
    }

    /// A chunk that would have come here is elsewhere.
    void endRun() {
        if (!runEnded && !isEmpty()) {
            hinted.set(known.chunks.size() - 1);
        }
        runEnded = true;
    }

    /// @param position how many bytes of the write come before it
    Place add(Addition addition, long position) {
        HashedChunk chunk = addition.chunk();
        int index = known.chunks.size();
        int needed = length + chunk.length() + Block.tableLength(index + 2, 0);
        if (bytes.length < needed) {
            int most = Pool.longestBlock(target) + Block.tableLength(Manifest.MAX_CHUNKS, 0);
            bytes = Arrays.copyOf(bytes, Math.max(needed, Math.min(most, 2 * needed + addition.expected())));
        }
        System.arraycopy(addition.bytes(), addition.offset(), bytes, length, chunk.length());
        began = index == 0 ? position : began;
        length += chunk.length();
        objectBytes += addition.objectBytes();
        sinceHint += chunk.length();
        if (HINTED_AT_FIRST.contains(added++)
                || runEnded
                || sinceHint > Math.min(target / 8 * 5, addition.mostBetweenHints())) {
            hinted.set(index);
            sinceHint = 0;
        }
        runEnded = false;
        known.chunks.add(chunk.line());
        return new Place(known, index);
    }

    /// A block that has ended. Its bytes are valid until the next chunk is added.
    record Ended(Known known, Block block, HintedManifest manifest, int objectBytes) {}

    Ended end() {
        endRun();
        Manifest manifest = new Manifest(known.chunks);
        Ended ended = new Ended(
                known,
                Block.of(manifest, bytes),
                new HintedManifest(manifest, ChunkSet.of(hinted.stream())),
                objectBytes);
        known = empty();
        hinted = new BitSet();
        length = 0;
        objectBytes = 0;
        return ended;
    }

    /// Lets go of the buffer of an empty block.
    void release() {
        bytes = new byte[0];
    }
}
