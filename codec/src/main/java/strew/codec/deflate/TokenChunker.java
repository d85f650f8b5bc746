package strew.codec.deflate;

import java.util.ArrayList;
import java.util.List;

/// Cuts a stream of tokens into chunks, at points that the last 32 tokens decide.
///
/// Any change to the cuts stops new data from deduplicating against what is stored.
final class TokenChunker {
    /// What a match counts for, where a literal counts for one.
    static final int MATCH_BYTES = 4;

    /// A chunk, with the numbers of its first token and of the one after its last.
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    record Cut(byte[] bytes, long firstToken, long endToken) {}

    private final int least;
    private final int most;
    private final long chance;
    private final long offset;
    private final long multiplier;
    private final byte[] literals;
    private final byte[] runs;
    private final byte[] lengths;
    private final byte[] lows;
    private final byte[] highs;
    private List<Cut> cuts = new ArrayList<>();
    private int literalCount;
    private int runBytes;
    private int matchCount;
    private int literalsBeforeRun;
    private long window;
    private long cutTokens;

    TokenChunker(DeflateSettings settings) {
        this.least = settings.tokenChunkLength() / 2;
        this.most = settings.mostTokenChunkLength();
        this.chance = (1L << Integer.SIZE) / least;
        this.offset = settings.hashOffset();
        this.multiplier = settings.hashMultiplier();
        this.literals = new byte[most];
        this.runs = new byte[most / MATCH_BYTES + most / TokenChunk.LONG_RUN + 1];
        this.lengths = new byte[most / MATCH_BYTES + 1];
        this.lows = new byte[lengths.length];
        this.highs = new byte[lengths.length];
    }

    void literal(int value) {
        literals[literalCount++] = (byte) value;
        consider(value, 1);
    }

    void match(int length, int distance) {
        int run = literalCount - literalsBeforeRun;
        for (; run >= TokenChunk.LONG_RUN; run -= TokenChunk.LONG_RUN) {
            runs[runBytes++] = (byte) TokenChunk.LONG_RUN;
        }
        runs[runBytes++] = (byte) run;
        literalsBeforeRun = literalCount;
        lengths[matchCount] = (byte) length;
        lows[matchCount] = (byte) distance;
        highs[matchCount++] = (byte) (distance >>> Byte.SIZE);
        consider(((distance + 1) << Byte.SIZE) | length, MATCH_BYTES);
    }

    private void consider(int token, int bytes) {
        window = (window << 2) + token;
        int size = openBytes();
        if (size >= least && (((window + offset) * multiplier) >>> Integer.SIZE < chance * bytes || size >= most)) {
            cut();
        }
    }

    private int openBytes() {
        return literalCount + MATCH_BYTES * matchCount;
    }

    /// Ends the open chunk, unless it is empty.
    void cut() {
        if (openBytes() > 0) {
            byte[] chunk = new TokenChunk(literalCount, runBytes, matchCount)
                    .allocate()
                    .put(literals, 0, literalCount)
                    .put(runs, 0, runBytes)
                    .put(lengths, 0, matchCount)
                    .put(lows, 0, matchCount)
                    .put(highs, 0, matchCount)
                    .array();
            cuts.add(new Cut(chunk, cutTokens, tokens()));
            cutTokens = tokens();
            literalCount = 0;
            literalsBeforeRun = 0;
            runBytes = 0;
            matchCount = 0;
        }
    }

    /// The chunks that have ended since the last call.
    List<Cut> takeCuts() {
        List<Cut> taken = cuts;
        cuts = new ArrayList<>();
        return taken;
    }

    /// How many it has been given.
    long tokens() {
        return cutTokens + literalCount + matchCount;
    }
}
