package strew.store.config;

import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.codec.chunking.Chunkers;
import strew.codec.dispersal.Schemes;

/// A pool as configured. The store checks it, on its own and against what it has stored, when it opens.
///
/// @param z how many clouds together must learn nothing, for a scheme with that parameter. Null takes its default.
/// @param chunkSize the average length of a chunk, in bytes
/// @param writeQuorum how many clouds must hold a pack before a write succeeds, or null for the default
/// @param blockSize the usual length of a block, or 0 for a block for each chunk
/// @param gzip whether DEFLATE is stored as tokens
public record PoolConfig(
        String name,
        List<String> clouds,
        int k,
        String scheme,
        @Nullable Integer z,
        String chunker,
        int chunkSize,
        DedupScope dedup,
        String keySource,
        @Nullable Integer writeQuorum,
        int blockSize,
        boolean gzip) {
    public static final int DEFAULT_BLOCK_SIZE = 1 << 20;
    public static final int LEAST_BLOCK_SIZE = 16 << 10;

    /// Reads and collection reserve memory for a block of this size, whatever the pool's setting is now.
    public static final int MOST_BLOCK_SIZE = 1 << 20;

    public static final String DEFAULT_SCHEME = Schemes.DEFAULT;
    public static final String DEFAULT_CHUNKER = Chunkers.DEFAULT;
    public static final int DEFAULT_CHUNK_SIZE = defaultChunkSize(DEFAULT_CHUNKER);
    public static final List<String> CHUNKERS = Chunkers.NAMES;
    public static final String EMBEDDED_KEY_SOURCE = "embedded";

    public PoolConfig {
        clouds = List.copyOf(clouds);
        if (z == null && Schemes.takesZ(scheme)) {
            z = Schemes.DEFAULT_Z;
        }
    }

    /// With the default block size, and gzip stored as tokens.
    public PoolConfig(
            String name,
            List<String> clouds,
            int k,
            String scheme,
            @Nullable Integer z,
            String chunker,
            int chunkSize,
            DedupScope dedup,
            String keySource,
            @Nullable Integer writeQuorum) {
        this(name, clouds, k, scheme, z, chunker, chunkSize, dedup, keySource, writeQuorum, DEFAULT_BLOCK_SIZE, true);
    }

    public PoolConfig withBlockSize(int bytes) {
        return new PoolConfig(
                name, clouds, k, scheme, z, chunker, chunkSize, dedup, keySource, writeQuorum, bytes, gzip);
    }

    public PoolConfig withGzip(boolean on) {
        return new PoolConfig(
                name, clouds, k, scheme, z, chunker, chunkSize, dedup, keySource, writeQuorum, blockSize, on);
    }

    /// With the scheme's own z, and the default chunker.
    public PoolConfig(
            String name,
            List<String> clouds,
            int k,
            String scheme,
            int chunkSize,
            DedupScope dedup,
            String keySource,
            @Nullable Integer writeQuorum) {
        this(name, clouds, k, scheme, null, DEFAULT_CHUNKER, chunkSize, dedup, keySource, writeQuorum);
    }

    /// Whether a write must store more than k blobs. Not if the pool has only k clouds, or its `write_quorum` is k.
    public boolean wantsSpare() {
        return k < clouds.size() && (writeQuorum == null || writeQuorum > k);
    }

    public static int defaultChunkSize(String chunker) {
        return Chunkers.usualLength(chunker);
    }
}
