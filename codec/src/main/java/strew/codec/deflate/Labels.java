package strew.codec.deflate;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import strew.codec.Fingerprint;
import strew.codec.Manifest;
import strew.codec.Sha256;

/// The chunks that a section stands for. A read checks its bytes against them, and a push learns them from here.
///
/// @param before its first chunk of tokens may also hold some of so many bytes before it
/// @param after the same for its last, and the bytes that follow
public record Labels(Manifest manifest, int before, int after) {
    byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(
                        2 * Integer.BYTES + Short.BYTES + manifest.size() * (Sha256.BYTES + Integer.BYTES))
                .putInt(before)
                .putInt(after)
                .putShort((short) manifest.size());
        for (Manifest.Chunk chunk : manifest.chunks()) {
            chunk.fingerprint().write(out);
            out.putInt(chunk.length());
        }
        return out.array();
    }

    /// See [Fingerprint#longLabel].
    public List<byte[]> longLabels() {
        return manifest.chunks().stream()
                .map(chunk -> chunk.fingerprint().longLabel(chunk.length()))
                .toList();
    }

    /// Reads the start of a section's stored form.
    public static Labels read(ByteBuffer in) {
        int before = in.getInt();
        int after = in.getInt();
        List<Manifest.Chunk> chunks = Stream.generate(() -> new Manifest.Chunk(Fingerprint.read(in), in.getInt()))
                .limit(in.getShort())
                .toList();
        return new Labels(new Manifest(chunks), before, after);
    }
}
