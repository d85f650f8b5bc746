package strew.codec.deflate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/// Writes gzip members that no compressor would: blocks of every kind and of any length, with random codes of up to 15
/// bits, random tokens, and padding that is not zero.
final class OddStream {
    private static final int[] PRECODE_ORDER = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};

    private final Random random;
    private final BitSet bits = new BitSet();
    private int length;

    private OddStream(Random random) {
        this.random = random;
    }

    static byte[] member(Random random, int aboutBytes) {
        OddStream out = new OddStream(random);
        out.put(0x088b1f, 32);
        out.put(random.nextLong(), 48);
        int mostTokens = 1 << random.nextInt(1, 14);
        for (boolean last = false; !last; ) {
            last = out.length / 8 > aboutBytes;
            out.put(last ? 1 : 0, 1);
            out.block(random.nextInt(3), random.nextInt(mostTokens));
        }
        out.put(random.nextLong(), 64);
        return Arrays.copyOf(out.bits.toByteArray(), (out.length + 7) / 8);
    }

    private void block(int type, int tokens) {
        put(type, 2);
        if (type == 0) {
            put(random.nextInt(), -length & 7);
            put(tokens | (~tokens << 16), 32);
            IntStream.range(0, tokens).forEach(_ -> put(random.nextInt(), 8));
            return;
        }
        Huffman literals = type == 1 ? BlockCode.FIXED.literals() : randomCode(286, 256);
        Huffman distances = type == 1 ? BlockCode.FIXED.distances() : randomCode(30, random.nextInt(30));
        if (type == 2) {
            describe(literals, distances);
        }
        int[] symbols = used(literals, 286).filter(symbol -> symbol != 256).toArray();
        int[] reaches = used(distances, 30).toArray();
        for (int i = 0; i < tokens && symbols.length > 0; i++) {
            int symbol = symbols[random.nextInt(symbols.length)];
            put(literals, symbol);
            if (symbol > 256) {
                // The last of these would be a second way to write the longest match.
                put(symbol == 284 ? random.nextInt(31) : random.nextInt(), Alphabet.lengthExtraBits(symbol));
                int reach = reaches[random.nextInt(reaches.length)];
                put(distances, reach);
                put(random.nextInt(), Alphabet.distanceExtraBits(reach));
            }
        }
        put(literals, 256);
    }

    private static IntStream used(Huffman code, int symbols) {
        return IntStream.range(0, symbols).filter(symbol -> code.length(symbol) > 0);
    }

    /// Splits leaves of a tree at random.
    private Huffman randomCode(int symbols, int needed) {
        List<Integer> leaves = new ArrayList<>(List.of(0));
        for (int splits = random.nextInt(symbols); splits > 0; splits--) {
            int leaf = random.nextBoolean() ? leaves.size() - 1 : random.nextInt(leaves.size());
            if (leaves.get(leaf) < 15) {
                leaves.set(leaf, leaves.get(leaf) + 1);
                leaves.add(leaves.get(leaf));
            }
        }
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, symbols).boxed().toList());
        Collections.shuffle(order, random);
        Collections.swap(order, 0, order.indexOf(needed));
        byte[] lengths = new byte[symbols];
        IntStream.range(0, leaves.size()).forEach(i -> lengths[order.get(i)] = (byte) Math.max(1, leaves.get(i)));
        return Huffman.of(lengths, 0, symbols);
    }

    /// Each length takes four bits, and no run is used.
    private void describe(Huffman literals, Huffman distances) {
        put(29 | (29 << 5) | (15 << 10), 14);
        Arrays.stream(PRECODE_ORDER).forEach(symbol -> put(symbol < 16 ? 4 : 0, 3));
        IntStream.concat(
                        IntStream.range(0, 286).map(literals::length),
                        IntStream.range(0, 30).map(distances::length))
                .forEach(each -> put(Integer.reverse(each) >>> 28, 4));
    }

    private void put(Huffman code, int symbol) {
        put(code.codeword(symbol), code.length(symbol));
    }

    private void put(long value, int count) {
        for (int i = 0; i < count; i++) {
            bits.set(length++, ((value >>> i) & 1) != 0);
        }
    }
}
