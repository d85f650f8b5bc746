package strew.codec;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/// The SHA-256 of some bytes. It would confirm a guess at them, so it is never printed.
public final class Fingerprint {
    private final byte[] bytes;

    private Fingerprint(byte[] bytes) {
        this.bytes = bytes;
    }

    public static Fingerprint of(byte[] data, int offset, int length) {
        return new Fingerprint(Sha256.hash(data, offset, length));
    }

    /// Reads 32 bytes that something trusted has hashed.
    public static Fingerprint read(ByteBuffer in) {
        byte[] bytes = new byte[Sha256.BYTES];
        in.get(bytes);
        return new Fingerprint(bytes);
    }

    /// Only for what is sealed, or hashed again.
    public void write(ByteBuffer out) {
        out.put(bytes);
    }

    /// The [label][ChunkRef#label] of a chunk with this fingerprint.
    public byte[] label(int length) {
        return ChunkRef.label(bytes, length);
    }

    /// The same, followed by the rest of the fingerprint.
    public byte[] longLabel(int length) {
        return ChunkRef.longLabel(bytes, length);
    }

    /// Writes the 32 bytes that a key source may see: the fingerprint's own SHA-256.
    public void writeKeyRequest(byte[] out, int offset) {
        System.arraycopy(Sha256.hash(bytes, 0, bytes.length), 0, out, offset, Sha256.BYTES);
    }

    /// Appends the fingerprint to the message that `mac` is reading.
    public void feed(Mac mac) {
        mac.update(bytes);
    }

    /// Appends the fingerprint to the message that `digest` is reading.
    public void feed(MessageDigest digest) {
        digest.update(bytes);
    }

    byte[] prefix(int length) {
        return Arrays.copyOf(bytes, length);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Fingerprint that && MessageDigest.isEqual(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return "Fingerprint[hidden]";
    }
}
