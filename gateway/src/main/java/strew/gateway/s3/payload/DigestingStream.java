package strew.gateway.s3.payload;

import java.io.IOException;
import java.io.InputStream;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import strew.gateway.s3.checksum.Algorithm;
import strew.gateway.s3.checksum.Checksum;
import strew.gateway.s3.checksum.Digester;

/// Counts and hashes the bytes that are read through it.
public final class DigestingStream extends BlockStream {
    private final InputStream in;
    private final TrailingMd5 md5 = new TrailingMd5();
    private final Map<Algorithm, Digester> digesters = new EnumMap<>(Algorithm.class);
    private long size;

    public DigestingStream(InputStream in, Set<Algorithm> algorithms) {
        this.in = in;
        algorithms.forEach(algorithm -> digesters.put(algorithm, algorithm.start()));
    }

    @Override
    int readSome(byte[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, length);
        if (count > 0) {
            size += count;
            md5.update(into, offset, count);
            for (Digester digester : digesters.values()) {
                digester.update(into, offset, count);
            }
        }
        return count;
    }

    long size() {
        return size;
    }

    /// Ends the hashing. Call it once, at the end of the stream.
    public Digests finish() {
        var checksums = new EnumMap<Algorithm, Checksum>(Algorithm.class);
        digesters.forEach((algorithm, digester) -> checksums.put(algorithm, Checksum.of(algorithm, digester.finish())));
        return new Digests(HexFormat.of().formatHex(md5.finish()), checksums);
    }
}
