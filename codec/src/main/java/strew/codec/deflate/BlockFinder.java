package strew.codec.deflate;

import java.util.stream.IntStream;

/// Finds where a DEFLATE block begins, in bytes that start within a stream, as a part of an upload does. It tries each
/// bit, with the cheapest tests first, as rapidgzip does (Knespel and Brunst, 2023).
final class BlockFinder {
    static final int NONE = -1;

    /// A shorter stored block is too like other data.
    private static final int LEAST_STORED = 1024;

    private static final int PRECODE_BITS = 7;
    private static final int BYTES_A_STEP = 6;

    /// How much of a complete precode four lengths of three bits fill.
    private static final int[] SPACE = IntStream.range(0, 1 << 12)
            .map(four -> IntStream.range(0, 4)
                    .map(i -> Huffman.spaceOf(Bits.low(four >>> (3 * i), 3)) >>> (Huffman.MAX_BITS - PRECODE_BITS))
                    .sum())
            .toArray();

    private BlockFinder() {}

    /// The bit at which a block begins that is not its stream's last, in about the bytes from `from` up to `to`. It
    /// reads up to [BlockCode#MOST_HEADER_BYTES] further.
    static int find(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at += BYTES_A_STEP) {
            int count = Math.min(BYTES_A_STEP, to - at);
            long word = Bits.longAt(bytes, at);
            // A dynamic block that is not the last begins with the bits 0, 0 and 1.
            long starts = ~word & ~(word >>> 1) & (word >>> 2) & ((1L << (count * Byte.SIZE)) - 1);
            for (; starts != 0; starts &= starts - 1) {
                int bit = at * Byte.SIZE + Long.numberOfTrailingZeros(starts);
                if (hasCompletePrecode(bytes, bit + 3) && BlockCode.read(bytes, bit + 3) != null) {
                    return bit;
                }
            }
            for (int i = at; i < at + count; i++) {
                if (bytes[i] == 0 && isStored(Bits.longAt(bytes, i + 1))) {
                    return i * Byte.SIZE;
                }
            }
        }
        return NONE;
    }

    private static boolean hasCompletePrecode(byte[] bytes, int bit) {
        int count = 4 + Bits.low(Bits.peek(bytes, bit + 10), 4);
        long lengths = Bits.peek(bytes, bit + 14) & ((1L << (3 * count)) - 1);
        int space = 0;
        for (int shift = 0; shift < 60; shift += 12) {
            space += SPACE[Bits.low(lengths >>> shift, 12)];
        }
        return space == 1 << PRECODE_BITS;
    }

    private static boolean isStored(long lengths) {
        return Bits.low(lengths, 16) >= LEAST_STORED && Bits.low(lengths ^ (lengths >>> 16), 16) == 0xffff;
    }
}
