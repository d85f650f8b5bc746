package strew.gateway.push;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.stream.IntStream;
import strew.codec.chunking.Chunker;
import strew.gateway.s3.protocol.S3Limits;

/// Cuts a stream into chunks as the pool does, and gathers those into parts, so that a part's end forces no cut.
final class PartSplitter {
    static final int FIRST_PART_BYTES = 16 << 20;

    private static final int MOST_DOUBLINGS = 4;
    private static final int PARTS_A_DOUBLING = 1000;

    private final Chunker chunker;
    private final InputStream in;
    private final long expectedSize;
    private byte[] rest = new byte[0];
    private long taken;
    private int parts;
    private boolean ended;

    /// @param expectedSize -1 if unknown. Used only to allocate a smaller buffer for a short file
    PartSplitter(Chunker chunker, InputStream in, long expectedSize) {
        this.chunker = chunker;
        this.in = in;
        this.expectedSize = expectedSize;
    }

    boolean ended() {
        return ended;
    }

    /// Parts grow, so that 10,000 of them hold a stream of unknown length.
    int nextLength() {
        return FIRST_PART_BYTES << Math.min(MOST_DOUBLINGS, parts / PARTS_A_DOUBLING);
    }

    Part next() throws IOException {
        int least = nextLength();
        if (++parts > S3Limits.PARTS) {
            throw new IOException("A push takes about 1.8 TB at most.");
        }
        int full = least + 2 * chunker.maxLength();
        // Reads one byte more than expected, to detect the end.
        byte[] buffer = Arrays.copyOf(
                rest, expectedSize < 0 ? full : Math.clamp(expectedSize - taken + 1, rest.length + 1, full));
        int length = rest.length + in.readNBytes(buffer, rest.length, buffer.length - rest.length);
        if (length == buffer.length && length < full) {
            buffer = Arrays.copyOf(buffer, full); // The file has grown.
            length += in.readNBytes(buffer, length, full - length);
        }
        ended = length < buffer.length;
        IntStream.Builder bounds = IntStream.builder().add(0);
        int at = 0;
        while (at < (ended ? length : least)) {
            at += chunker.cut(buffer, at, length);
            bounds.add(at);
        }
        rest = Arrays.copyOfRange(buffer, at, length);
        taken += at;
        return new Part(parts, buffer, bounds.build().toArray());
    }
}
