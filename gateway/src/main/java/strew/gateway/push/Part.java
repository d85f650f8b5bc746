package strew.gateway.push;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import com.google.common.base.Suppliers;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import strew.codec.Fingerprint;
import strew.codec.Sha256;
import strew.gateway.s3.protocol.PushProtocol;

/// Whole chunks that go in one request. For one thread at a time.
final class Part {
    private final int number;
    private final byte[] bytes;
    private final int[] bounds;
    private final Supplier<List<Fingerprint>> fingerprints = Suppliers.memoize(this::hash);

    /// Chunk i is from `bounds[i]` up to `bounds[i + 1]`.
    Part(int number, byte[] bytes, int[] bounds) {
        this.number = number;
        this.bytes = bytes;
        this.bounds = bounds;
    }

    int number() {
        return number;
    }

    int size() {
        return bounds[chunks()];
    }

    int chunks() {
        return bounds.length - 1;
    }

    ByteBuffer chunk(int index) {
        return ByteBuffer.wrap(bytes, bounds[index], length(index));
    }

    byte[] label(int index) {
        return fingerprints.get().get(index).label(length(index));
    }

    /// A hash of the part's content.
    String digest() {
        MessageDigest digest = Sha256.newDigest();
        fingerprints.get().forEach(fingerprint -> fingerprint.feed(digest));
        return HexFormat.of().formatHex(digest.digest());
    }

    /// The request's body.
    ///
    /// @param held by chunk number, the reference to send for each chunk that the gateway has said it holds
    byte[] delta(BaseChunkIndex bases, Map<Integer, byte[]> held) throws IOException {
        long[] places = new long[chunks()];
        for (int chunk = 0; chunk < places.length; chunk++) {
            places[chunk] = bases.find(label(chunk));
        }
        var body = new ByteArrayOutputStream();
        MessageDigest copied = Sha256.newDigest();
        MessageDigest copiedInFull = Sha256.newDigest();
        try (var out = new DataOutputStream(new BufferedOutputStream(
                new ZstdOutputStreamNoFinalizer(body).setWindowLog(PushProtocol.WINDOW_LOG)))) {
            for (int first = 0, end; first < chunks(); first = end) {
                long place = places[first];
                end = first + 1;
                if (place != BaseChunkIndex.ABSENT) {
                    while (end < chunks() && places[end] == place + bounds[end] - bounds[first]) {
                        end++;
                    }
                    out.write(PushProtocol.COPY);
                    out.writeLong(place);
                    out.writeInt(bounds[end] - bounds[first]);
                    for (int chunk = first; chunk < end; chunk++) {
                        copied.update(label(chunk));
                        copiedInFull.update(fingerprints.get().get(chunk).longLabel(length(chunk)));
                    }
                } else if (held.containsKey(first)) {
                    out.write(PushProtocol.HELD);
                    out.write(held.get(first));
                } else {
                    while (end < chunks() && places[end] == BaseChunkIndex.ABSENT && !held.containsKey(end)) {
                        end++;
                    }
                    out.write(PushProtocol.BYTES);
                    out.writeInt(bounds[end] - bounds[first]);
                    out.write(bytes, bounds[first], bounds[end] - bounds[first]);
                }
            }
            out.write(PushProtocol.CHECK);
            out.write(copiedInFull.digest());
            out.write(PushProtocol.END);
            out.write(copied.digest());
        }
        return body.toByteArray();
    }

    private int length(int index) {
        return bounds[index + 1] - bounds[index];
    }

    private List<Fingerprint> hash() {
        return IntStream.range(0, chunks())
                .mapToObj(i -> Fingerprint.of(bytes, bounds[i], length(i)))
                .toList();
    }
}
