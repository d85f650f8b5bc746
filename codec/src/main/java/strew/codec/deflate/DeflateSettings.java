package strew.codec.deflate;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import strew.codec.Secret;

/// The sizes and the secret by which streams are cut. All sizes follow from a pool's chunks.
public final class DeflateSettings {
    /// With longer chunks, a section would take too much memory.
    public static final int MOST_CHUNK_LENGTH = 256 << 10;

    /// A chunk whose tokens would take more than so many times its bytes is left as it is.
    private static final int MOST_GROWTH = 4;

    private static final int MOST_UNIT = 16 << 10;
    private static final int MOST_SEARCH = 256 << 10;
    private static final int SEARCHED_PART = 16;

    private final int unit;
    private final int maxChunkLength;
    private final long hashOffset;
    private final long hashMultiplier;

    /// The seed is the chunker's.
    public DeflateSettings(int averageChunkLength, int maxChunkLength, byte[] seed) {
        ByteBuffer keys = ByteBuffer.wrap(Secret.of(seed).newMac().doFinal("strew token hash".getBytes(US_ASCII)));
        this.unit = Math.min(averageChunkLength, MOST_UNIT);
        this.maxChunkLength = maxChunkLength;
        this.hashOffset = keys.getLong();
        this.hashMultiplier = keys.getLong() | 1;
    }

    /// How far to search for a block's header, in a write of this many bytes, or after a stream of this many.
    static int searchAllowance(long bytes) {
        return (int) Math.min(MOST_SEARCH, bytes / SEARCHED_PART);
    }

    /// Less DEFLATE in a row than this is left as it is. An edit would change most of its tokens' few chunks.
    public int leastRun() {
        return 8 * unit;
    }

    int leastSection() {
        return 12 * unit;
    }

    /// Beyond the least, a section ends about once in so many bytes.
    int sectionSpread() {
        return 5 * unit;
    }

    /// A section ends with the chunk that takes it to this length.
    int fullSection() {
        return 24 * unit;
    }

    /// Or with the one that takes its tokens to this.
    int fullTokens() {
        return 36 * unit;
    }

    /// A section waits for the end of its last chunk of tokens while at most so many more bytes come.
    int mostWait() {
        return 4 * unit;
    }

    int tokenChunkLength() {
        return unit / 2;
    }

    int mostTokenChunkLength() {
        return 2 * unit;
    }

    /// The most that the tokens of a chunk of this length may take.
    int tokenAllowance(int chunkLength) {
        return MOST_GROWTH * chunkLength + unit;
    }

    long hashOffset() {
        return hashOffset;
    }

    long hashMultiplier() {
        return hashMultiplier;
    }

    /// What reading one section takes: its stored form, and its bytes.
    public long memoryToRead() {
        long bytes = (long) fullSection() + maxChunkLength;
        return 2 * bytes + fullTokens() + tokenAllowance(maxChunkLength) + 2L * mostTokenChunkLength();
    }

    /// What a write takes while it looks for streams.
    public long memoryToSearch() {
        return maxChunkLength + 4L * Containers.MOST_HEADER_BYTES;
    }

    /// What it takes besides, once it has found one: a section as it comes and as it is read back, and what follows it.
    public long memoryToWrite() {
        return 2 * memoryToRead() - fullSection() + mostWait() + 4L * mostTokenChunkLength();
    }
}
