package strew.codec.deflate;

/// Puts the Huffman layer back on chunks of tokens. Malformed input makes it run off an array, or give wrong bytes,
/// so its caller checks the result.
final class TokenEncoder {
    private static final int LENGTH_BITS = 5;
    private static final int BYTE_VALUES = 256;

    // Each holds bits times 32, plus how many they are. A length's has its extra bits too.
    private final int[] literalCodes = new int[BYTE_VALUES];
    private final int[] lengthCodes = new int[BYTE_VALUES];
    private final int[] distanceCodes = new int[Alphabet.DISTANCES];

    private final byte[] in;
    private int literalAt;
    private int literalsEnd;
    private int runAt;
    private int matchAt;
    private int matchesLeft;
    /// How far apart the columns of the matches are.
    private int matches;
    private int nextChunk;
    /// The literals that come before the next match, or before the chunk's end.
    private int run;

    private final byte[] out;
    private int at;
    private long pending;
    private int pendingBits;

    /// @param from where in `in` the first chunk begins
    /// @param out needs eight bytes to spare
    TokenEncoder(byte[] in, int from, byte[] out) {
        this.in = in;
        this.nextChunk = from;
        this.out = out;
    }

    /// How many bits it has written.
    long position() {
        return (long) at * Byte.SIZE + pendingBits;
    }

    /// Copies bits that lie in their first byte as they will in the output, and gives how many bytes they were in.
    int copy(int from, int bits) {
        int end = pendingBits + bits;
        System.arraycopy(in, from, out, at, Bits.bytesFor(end));
        out[at] = (byte) ((out[at] & -(1 << pendingBits)) | (int) pending);
        at += end >>> 3;
        pendingBits = end & 7;
        pending = Bits.low(out[at], pendingBits);
        return Bits.bytesFor(end);
    }

    void use(BlockCode code) {
        boolean stored = code.header().kind() == BlockHeader.Kind.STORED;
        for (int value = 0; value < BYTE_VALUES; value++) {
            literalCodes[value] = stored ? (value << LENGTH_BITS) | Byte.SIZE : entry(code.literals(), value, 0, 0);
            int symbol = Alphabet.lengthSymbol(value);
            lengthCodes[value] = entry(
                    code.literals(), symbol, value - Alphabet.lengthBase(symbol), Alphabet.lengthExtraBits(symbol));
        }
        for (int symbol = 0; symbol < distanceCodes.length; symbol++) {
            distanceCodes[symbol] = entry(code.distances(), symbol, 0, 0);
        }
    }

    private static int entry(Huffman code, int symbol, int extra, int extraBits) {
        int length = code.length(symbol);
        return ((code.codeword(symbol) | (extra << length)) << LENGTH_BITS) | (length + extraBits);
    }

    void skip(int tokens) {
        for (int left = tokens; left > 0; left--) {
            while (run == 0 && matchesLeft == 0) {
                openChunk();
            }
            if (run > 0) {
                run--;
                literalAt++;
            } else {
                endMatch();
            }
        }
    }

    void encode(int tokens) {
        for (int left = tokens; left > 0; ) {
            if (run > 0) {
                int count = Math.min(run, left);
                for (int i = 0; i < count; i++) {
                    int code = literalCodes[in[literalAt + i] & 0xff];
                    put(code >>> LENGTH_BITS, Bits.low(code, LENGTH_BITS));
                }
                literalAt += count;
                run -= count;
                left -= count;
            } else if (matchesLeft > 0) {
                putMatch();
                endMatch();
                left--;
            } else {
                openChunk();
            }
        }
    }

    private void putMatch() {
        int lengthCode = lengthCodes[in[matchAt] & 0xff];
        int distance = (in[matchAt + matches] & 0xff) | ((in[matchAt + 2 * matches] & 0xff) << Byte.SIZE);
        int symbol = Alphabet.distanceSymbol(distance);
        int distanceCode = distanceCodes[symbol];
        int extraBits = Alphabet.distanceExtraBits(symbol);
        int first = Bits.low(lengthCode, LENGTH_BITS);
        int second = first + Bits.low(distanceCode, LENGTH_BITS);
        put(
                (lengthCode >>> LENGTH_BITS)
                        | ((long) (distanceCode >>> LENGTH_BITS) << first)
                        | ((long) Bits.low(distance, extraBits) << second),
                second + extraBits);
    }

    private void put(long bits, int count) {
        long all = pending | (bits << pendingBits);
        int total = pendingBits + count;
        Bits.putLong(out, at, all);
        at += total >>> 3;
        pending = all >>> (total & ~7);
        pendingBits = total & 7;
    }

    private void endMatch() {
        matchAt++;
        matchesLeft--;
        readRun();
    }

    private void readRun() {
        run = matchesLeft == 0 ? literalsEnd - literalAt : 0;
        for (int more = TokenChunk.LONG_RUN; matchesLeft > 0 && more == TokenChunk.LONG_RUN; run += more) {
            more = in[runAt++] & 0xff;
        }
        if (run < 0) {
            throw new IllegalArgumentException("a chunk's runs have more literals than it does");
        }
    }

    private void openChunk() {
        TokenChunk chunk = TokenChunk.at(in, nextChunk, in.length);
        if (chunk == null) {
            throw new IllegalArgumentException("the tokens end too soon");
        }
        literalAt = nextChunk + chunk.columnOffset(TokenChunk.LITERALS);
        literalsEnd = literalAt + chunk.literals();
        runAt = nextChunk + chunk.columnOffset(TokenChunk.RUNS);
        matchAt = nextChunk + chunk.columnOffset(TokenChunk.LENGTHS);
        matches = chunk.matches();
        matchesLeft = matches;
        nextChunk += chunk.length();
        readRun();
    }
}
