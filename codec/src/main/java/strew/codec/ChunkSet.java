package strew.codec;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Some of a block's chunks, by their places in it. It never changes.
public final class ChunkSet {
    public static final ChunkSet NONE = new ChunkSet(new BitSet());

    /// All of a block of one.
    public static final ChunkSet FIRST = new ChunkSet(BitSet.valueOf(new long[] {1}));

    private final BitSet places;

    private ChunkSet(BitSet places) {
        this.places = places;
    }

    public static ChunkSet range(int first, int count) {
        if (first == 0 && count == 1) {
            return FIRST;
        }
        BitSet places = new BitSet(first + count);
        places.set(first, first + count);
        return new ChunkSet(places);
    }

    public static ChunkSet of(IntStream places) {
        return new ChunkSet(places.collect(BitSet::new, BitSet::set, BitSet::or));
    }

    /// Reads a count of bytes, and then a bit for each place, the lowest first.
    public static ChunkSet read(ByteBuffer in) {
        byte[] bytes = new byte[Byte.toUnsignedInt(in.get())];
        in.get(bytes);
        return new ChunkSet(BitSet.valueOf(bytes));
    }

    public void write(ByteBuffer out) {
        byte[] bytes = places.toByteArray();
        out.put((byte) bytes.length).put(bytes);
    }

    public int writtenBytes() {
        return 1 + Math.ceilDiv(places.length(), Byte.SIZE);
    }

    public int size() {
        return places.cardinality();
    }

    public boolean isEmpty() {
        return places.isEmpty();
    }

    public boolean contains(int place) {
        return place >= 0 && places.get(place);
    }

    public boolean containsAll(ChunkSet other) {
        for (int from = other.places.nextSetBit(0); from >= 0; ) {
            int to = other.places.nextClearBit(from);
            if (places.nextClearBit(from) < to) {
                return false;
            }
            from = other.places.nextSetBit(to);
        }
        return true;
    }

    public ChunkSet union(ChunkSet other) {
        if (containsAll(other)) {
            return this;
        }
        BitSet both = (BitSet) places.clone();
        both.or(other.places);
        return new ChunkSet(both);
    }

    public IntStream stream() {
        return places.stream();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ChunkSet that && places.equals(that.places);
    }

    @Override
    public int hashCode() {
        return places.hashCode();
    }

    @Override
    public String toString() {
        return places.toString();
    }
}
