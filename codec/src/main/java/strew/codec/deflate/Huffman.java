package strew.codec.deflate;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// A canonical Huffman code, which follows from the lengths of its codewords.
final class Huffman {
    static final int MAX_BITS = 15;

    /// Longer codewords are rare. A table for them all would make a stream of tiny blocks slow.
    private static final int TABLE_BITS = 10;

    private final byte[] lengths;
    private final int[] counts;

    /// The symbols in the order of their codewords.
    private final short[] sorted;

    /// Each symbol's codeword, reversed, since a stream has its highest bit first.
    private final short[] codewords;

    private final short[] table;

    private Huffman(byte[] lengths, int[] counts, int longest) {
        this.lengths = lengths;
        this.counts = counts;
        this.sorted = new short[lengths.length];
        this.codewords = new short[lengths.length];
        this.table = new short[1 << Math.min(longest, TABLE_BITS)];
        int[] nextCodeword = new int[MAX_BITS + 1];
        int[] nextPlace = new int[MAX_BITS + 1];
        for (int length = 1; length < longest; length++) {
            nextCodeword[length + 1] = (nextCodeword[length] + counts[length]) << 1;
            nextPlace[length + 1] = nextPlace[length] + counts[length];
        }
        for (int symbol = 0; symbol < lengths.length; symbol++) {
            int length = lengths[symbol];
            if (length > 0) {
                int codeword = Integer.reverse(nextCodeword[length]++) >>> (Integer.SIZE - length);
                codewords[symbol] = (short) codeword;
                sorted[nextPlace[length]++] = (short) symbol;
                for (int at = codeword; length <= TABLE_BITS && at < table.length; at += 1 << length) {
                    table[at] = (short) ((symbol << 4) | length);
                }
            }
        }
    }

    /// Null unless the lengths make a complete code, or one with at most one codeword, which is what zlib accepts.
    static @Nullable Huffman of(byte[] lengths, int from, int to) {
        int[] counts = new int[MAX_BITS + 1];
        int longest = 0;
        int space = 0;
        for (int symbol = from; symbol < to; symbol++) {
            int length = lengths[symbol];
            counts[length]++;
            longest = Math.max(longest, length);
            space += spaceOf(length);
        }
        boolean complete = space == 1 << MAX_BITS;
        return complete || (longest <= 1 && counts[1] <= 1)
                ? new Huffman(Arrays.copyOfRange(lengths, from, to), counts, longest)
                : null;
    }

    /// How much of the 2^15 that a complete code fills one codeword takes.
    static int spaceOf(int length) {
        return length == 0 ? 0 : 1 << (MAX_BITS - length);
    }

    /// The symbol that these bits begin with, times 16, plus its codeword's length. It is 0 if there is none.
    int decode(long bits) {
        int found = table[(int) bits & (table.length - 1)];
        return found != 0 ? found : decodeLong(bits);
    }

    private int decodeLong(long bits) {
        int codeword = Integer.reverse((int) bits);
        int first = 0;
        int place = 0;
        for (int length = 1; length <= MAX_BITS; length++) {
            int rank = (codeword >>> (Integer.SIZE - length)) - first;
            if (rank < counts[length]) {
                return (sorted[place + rank] << 4) | length;
            }
            place += counts[length];
            first = (first + counts[length]) << 1;
        }
        return 0;
    }

    /// 0 for a symbol that has no codeword.
    int length(int symbol) {
        return symbol < lengths.length ? lengths[symbol] : 0;
    }

    int codeword(int symbol) {
        return symbol < lengths.length ? codewords[symbol] : 0;
    }
}
