package strew.codec.deflate;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import strew.codec.deflate.BlockHeader.Kind;

/// How one DEFLATE block writes its tokens.
record BlockCode(BlockHeader header, Huffman literals, Huffman distances) {
    /// No description is longer, with the eight bytes that are read at once.
    static final int MOST_HEADER_BYTES = 600;

    static final BlockCode FIXED = fixed(Kind.FIXED);

    /// Its codes are not used.
    static final BlockCode STORED = fixed(Kind.STORED);

    private static final int[] PRECODE_ORDER = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    private static final int REPEAT = 16;
    private static final int FEW_ZEROS = 17;

    private static BlockCode fixed(Kind kind) {
        byte[] lengths = new byte[288 + 32];
        Arrays.fill(lengths, 0, 288, (byte) 8);
        Arrays.fill(lengths, 144, 256, (byte) 9);
        Arrays.fill(lengths, 256, 280, (byte) 7);
        Arrays.fill(lengths, 288, lengths.length, (byte) 5);
        return new BlockCode(
                new BlockHeader(kind, new byte[0], 0, 0),
                requireNonNull(Huffman.of(lengths, 0, 288)),
                requireNonNull(Huffman.of(lengths, 288, lengths.length)));
    }

    /// Reads the description that follows a dynamic block's first three bits, or gives null if it is not valid.
    static @Nullable BlockCode read(byte[] bytes, int from) {
        long sizes = Bits.peek(bytes, from);
        int literalCount = Alphabet.FIRST_LENGTH + Bits.low(sizes, 5);
        int total = literalCount + 1 + Bits.low(sizes >>> 5, 5);
        int precodeCount = 4 + Bits.low(sizes >>> 10, 4);
        if (literalCount > Alphabet.LITERALS_AND_LENGTHS || total - literalCount > Alphabet.DISTANCES) {
            return null;
        }
        byte[] precodeLengths = new byte[PRECODE_ORDER.length];
        long listed = Bits.peek(bytes, from + 14);
        for (int i = 0; i < precodeCount; i++) {
            precodeLengths[PRECODE_ORDER[i]] = (byte) Bits.low(listed >>> (3 * i), 3);
        }
        Huffman precode = Huffman.of(precodeLengths, 0, precodeLengths.length);
        byte[] lengths = new byte[total];
        int end =
                precode == null ? -1 : readLengths(bytes, from + 14 + 3 * precodeCount, precode, lengths, literalCount);
        if (end < 0 || lengths[Alphabet.END_OF_BLOCK] == 0) {
            return null;
        }
        Huffman literals = Huffman.of(lengths, 0, literalCount);
        Huffman distances = Huffman.of(lengths, literalCount, total);
        if (literals == null || distances == null) {
            return null;
        }
        byte[] description = Arrays.copyOfRange(bytes, from >>> 3, Bits.bytesFor(end));
        return new BlockCode(new BlockHeader(Kind.DYNAMIC, description, from & 7, end - from), literals, distances);
    }

    /// Gives the bit at which they end, or −1. It stops once the literals overfill their code, as noise soon does.
    private static int readLengths(byte[] bytes, int from, Huffman precode, byte[] lengths, int literalCount) {
        int at = from;
        int space = 0;
        for (int filled = 0; filled < lengths.length; ) {
            long bits = Bits.peek(bytes, at);
            int found = precode.decode(bits);
            int symbol = found >>> 4;
            int extraBits = symbol < REPEAT ? 0 : symbol == REPEAT ? 2 : symbol == FEW_ZEROS ? 3 : 7;
            int least = symbol < REPEAT ? 1 : symbol <= FEW_ZEROS ? 3 : 11;
            int end = filled + least + Bits.low(bits >>> (found & 15), extraBits);
            if (found == 0 || end > lengths.length || (symbol == REPEAT && filled == 0)) {
                return -1;
            }
            byte length = symbol < REPEAT ? (byte) symbol : symbol == REPEAT ? lengths[filled - 1] : 0;
            space += Huffman.spaceOf(length) * Math.max(0, Math.min(end, literalCount) - filled);
            if (space > 1 << Huffman.MAX_BITS) {
                return -1;
            }
            Arrays.fill(lengths, filled, end, length);
            filled = end;
            at += (found & 15) + extraBits;
        }
        return at;
    }
}
