package strew.codec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// A recipe entry: all that it takes to find, open and check one chunk.
public final class ChunkRef {
    private static final int CHECK_BYTES = 16;

    public static final int BYTES = Secret.BYTES + CHECK_BYTES + Integer.BYTES;

    public static final int LABEL_BYTES = CHECK_BYTES + Integer.BYTES;

    private final Secret secret;
    private final byte[] check;
    private final int length;

    public ChunkRef(Secret secret, Fingerprint fingerprint, int length) {
        this(secret, fingerprint.prefix(CHECK_BYTES), length);
    }

    private ChunkRef(Secret secret, byte[] check, int length) {
        if (length < 0) {
            throw new IllegalArgumentException("a chunk's length cannot be " + length);
        }
        this.secret = secret;
        this.check = check;
        this.length = length;
    }

    /// Reads an entry.
    ///
    /// @throws IllegalArgumentException if the length is negative
    public static ChunkRef read(ByteBuffer in) {
        Secret secret = Secret.read(in);
        byte[] check = new byte[CHECK_BYTES];
        in.get(check);
        return new ChunkRef(secret, check, bigEndian(in, in.getInt()));
    }

    public void write(ByteBuffer out) {
        secret.write(out);
        out.put(check).putInt(bigEndian(out, length));
    }

    public Secret secret() {
        return secret;
    }

    /// The length of the chunk's plain bytes.
    public int length() {
        return length;
    }

    /// The start of the fingerprint, and the length. It identifies the chunk to someone who has its bytes, and decrypts
    /// nothing.
    public byte[] label() {
        return label(check, length);
    }

    static byte[] label(byte[] fingerprint, int length) {
        return ByteBuffer.allocate(LABEL_BYTES)
                .put(fingerprint, 0, CHECK_BYTES)
                .putInt(length)
                .array();
    }

    boolean matches(Fingerprint fingerprint) {
        return MessageDigest.isEqual(check, fingerprint.prefix(CHECK_BYTES));
    }

    /// What is stored must not depend on how the caller set up its buffer.
    private static int bigEndian(ByteBuffer buffer, int value) {
        return ByteOrder.BIG_ENDIAN.equals(buffer.order()) ? value : Integer.reverseBytes(value);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ChunkRef that
                && length == that.length
                && secret.equals(that.secret)
                && MessageDigest.isEqual(check, that.check);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(check);
    }

    @Override
    public String toString() {
        return "ChunkRef[" + secret.id() + ", " + length + " bytes]";
    }
}
