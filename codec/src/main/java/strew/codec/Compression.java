package strew.codec;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import strew.codec.dispersal.Payload;
import strew.codec.dispersal.Payload.Encoding;

/// One zstd frame a chunk. Contexts are costly to make and hold native memory, so all threads share a few.
final class Compression {
    /// Longer chunks stay raw, which bounds what a frame can make a reader allocate.
    static final int MAX_LENGTH = 16 << 20;

    /// Level 5 stores 4 to 8% less of a block than level 3, in twice the time. A lone chunk gains too little.
    static final int LEVEL = 5;

    private static final int SHORT_LEVEL = 3;
    private static final int SHORT_LENGTH = 64 << 10;

    // Below this range a sample saves little. Above it one sample is too coarse.
    private static final int MIN_SAMPLED_LENGTH = 2 << 10;
    private static final int MAX_SAMPLED_LENGTH = 64 << 10;
    private static final int SAMPLE_RUNS = 64;
    private static final int SAMPLE_RUN_BYTES = 16;

    /// How much more often than by chance two sampled bytes may be equal. Entropy coding would then save about 1%.
    private static final double MAX_COINCIDENCE = 1.06;

    private static final int STEP = 128;
    private static final int STRETCHES = 8;
    private static final int NOTED_BITS = 10;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private static final int MAX_IDLE = 2 * Runtime.getRuntime().availableProcessors();
    private static final BlockingQueue<ZstdCompressCtx> COMPRESSORS = new ArrayBlockingQueue<>(MAX_IDLE);
    private static final BlockingQueue<ZstdDecompressCtx> DECOMPRESSORS = new ArrayBlockingQueue<>(MAX_IDLE);

    private Compression() {}

    /// Gives a shorter payload, or the chunk itself.
    static Payload shrink(Payload chunk) {
        if (chunk.length() > MAX_LENGTH || looksRandom(chunk)) {
            return chunk;
        }
        Payload frame = compress(chunk, chunk.length() > SHORT_LENGTH ? LEVEL : SHORT_LEVEL);
        return frame.length() < chunk.length() ? frame : chunk;
    }

    static Payload compress(Payload plain, int level) {
        byte[] frame = new byte[(int) Zstd.compressBound(plain.length())];
        ZstdCompressCtx idle = COMPRESSORS.poll();
        ZstdCompressCtx context = idle != null ? idle : new ZstdCompressCtx();
        try {
            int length = context.setLevel(level)
                    .compressByteArray(frame, 0, frame.length, plain.array(), plain.offset(), plain.length());
            return Payload.of(Encoding.ZSTD, frame, 0, length);
        } finally {
            if (!COMPRESSORS.offer(context)) {
                context.close();
            }
        }
    }

    /// Judges a long payload in pieces, since one sample of it would be too coarse.
    private static boolean looksRandom(Payload payload) {
        int pieces = Math.max(1, Math.ceilDiv(payload.length(), MAX_SAMPLED_LENGTH));
        int length = payload.length() / pieces;
        for (int i = 0; i < pieces; i++) {
            Payload piece = Payload.of(Encoding.RAW, payload.array(), payload.offset() + i * length, length);
            if (!looksUniform(piece) || looksRepetitive(piece)) {
                return false;
            }
        }
        return true;
    }

    /// Whether any of a few sampled stretches occurs again. Words are recorded every `STEP` bytes, and looked up at
    /// every offset of a stretch `STEP` long, so a repeat is found at any distance.
    private static boolean looksRepetitive(Payload chunk) {
        byte[] bytes = chunk.array();
        int from = chunk.offset();
        int[] noted = new int[1 << NOTED_BITS];
        for (int at = STEP; at + Long.BYTES <= chunk.length(); at += STEP) {
            noted[slot((long) LONGS.get(bytes, from + at))] = at;
        }
        for (int stretch = 0; stretch < STRETCHES; stretch++) {
            int start = chunk.length() / STRETCHES * stretch;
            for (int at = start; at < start + STEP; at++) {
                long word = (long) LONGS.get(bytes, from + at);
                int other = noted[slot(word)];
                if (other != at && (long) LONGS.get(bytes, from + other) == word) {
                    return true;
                }
            }
        }
        return false;
    }

    private static int slot(long word) {
        return (int) ((word * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - NOTED_BITS));
    }

    /// Whether a sample has all byte values about equally often, so that only repeats could make the chunk shorter.
    private static boolean looksUniform(Payload chunk) {
        if (chunk.length() < MIN_SAMPLED_LENGTH) {
            return false;
        }
        byte[] bytes = chunk.array();
        int[] counts = new int[256];
        int equalPairs = 0;
        // An odd stride does not keep landing on the same field of aligned records.
        int stride = (chunk.length() / SAMPLE_RUNS - 1) | 1;
        for (int run = 0; run < SAMPLE_RUNS; run++) {
            int start = chunk.offset() + run * stride;
            for (int i = 0; i < SAMPLE_RUN_BYTES; i++) {
                equalPairs += counts[bytes[start + i] & 0xFF]++;
            }
        }
        int sampled = SAMPLE_RUNS * SAMPLE_RUN_BYTES;
        double pairs = sampled * (sampled - 1) / 2.0;
        return equalPairs <= MAX_COINCIDENCE * pairs / counts.length;
    }

    /// Gives the raw payload, which may be `longest` bytes long at most.
    static Payload expand(Payload frame, long longest) throws BadSharesException {
        long stated =
                frame.length() == 0 ? -1 : Zstd.getFrameContentSize(frame.array(), frame.offset(), frame.length());
        if (stated < 0 || stated > Math.min(longest, MAX_LENGTH)) {
            throw new BadSharesException("the compressed chunk does not have the length that the recipe gives");
        }
        int length = (int) stated;
        byte[] chunk = new byte[length];
        ZstdDecompressCtx idle = DECOMPRESSORS.poll();
        ZstdDecompressCtx context = idle != null ? idle : new ZstdDecompressCtx();
        try {
            int written = context.decompressByteArray(chunk, 0, length, frame.array(), frame.offset(), frame.length());
            return Payload.of(Encoding.RAW, chunk, 0, written);
        } catch (ZstdException e) {
            throw new BadSharesException("the chunk does not decompress: " + e.getMessage());
        } finally {
            if (!DECOMPRESSORS.offer(context)) {
                context.close();
            }
        }
    }
}
