package strew.codec;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// All that it takes to find, open and check one block, which may be a single chunk.
public final class ChunkRef {
    /// How much of a fingerprint a label has, and a reference of version 1.
    private static final int SHORT_CHECK_BYTES = 16;

    public static final int MAX_BYTES = Secret.BYTES + 1 + Sha256.BYTES + Integer.BYTES + Short.BYTES;
    public static final int LABEL_BYTES = SHORT_CHECK_BYTES + Integer.BYTES;

    private final Secret secret;
    private final byte[] check;
    private final int length;
    private final int chunks;

    /// Of one chunk.
    public ChunkRef(Secret secret, Fingerprint fingerprint, int length) {
        this(secret, fingerprint.prefix(Sha256.BYTES), length, 1);
    }

    public ChunkRef(Secret secret, Manifest manifest) {
        this(secret, manifest.fingerprint().prefix(Sha256.BYTES), manifest.length(), manifest.size());
    }

    private ChunkRef(Secret secret, byte[] check, int length, int chunks) {
        if (length < 0 || chunks < 1 || chunks > Manifest.MAX_CHUNKS) {
            throw new IllegalArgumentException("a block cannot have %d bytes in %d chunks".formatted(length, chunks));
        }
        this.secret = secret;
        this.check = check;
        this.length = length;
        this.chunks = chunks;
    }

    /// Of a chunk whose fingerprint and length are not known. Only a keyed scheme's own check vouches for it.
    public static ChunkRef bySecret(Secret secret, int maxLength) {
        return new ChunkRef(secret, new byte[0], maxLength, 1);
    }

    /// Reads a reference, from a big-endian buffer.
    ///
    /// @throws IllegalArgumentException if a number is out of range
    public static ChunkRef read(ByteBuffer in) {
        Secret secret = Secret.read(in);
        int checkBytes = in.get();
        if (checkBytes != SHORT_CHECK_BYTES && checkBytes != Sha256.BYTES) {
            throw new IllegalArgumentException("a check cannot have " + checkBytes + " bytes");
        }
        return new ChunkRef(secret, next(in, checkBytes), in.getInt(), in.getShort());
    }

    /// As [#read], for a reference in a recipe chunk of version 1.
    public static ChunkRef readVersion1(ByteBuffer in) {
        return new ChunkRef(Secret.read(in), next(in, SHORT_CHECK_BYTES), in.getInt(), 1);
    }

    private static byte[] next(ByteBuffer in, int count) {
        byte[] bytes = new byte[count];
        in.get(bytes);
        return bytes;
    }

    public void write(ByteBuffer out) {
        secret.write(out);
        out.put((byte) check.length).put(check).putInt(length).putShort((short) chunks);
    }

    /// As [#readVersion1] reads it.
    public void writeVersion1(ByteBuffer out) {
        secret.write(out);
        out.put(check, 0, SHORT_CHECK_BYTES).putInt(length);
    }

    public Secret secret() {
        return secret;
    }

    /// The plain bytes of all its chunks.
    public int length() {
        return length;
    }

    public int chunks() {
        return chunks;
    }

    /// For a single chunk: the start of the fingerprint, and the length. It identifies the chunk to someone who has
    /// its bytes, and decrypts nothing.
    public byte[] label() {
        return label(check, length);
    }

    /// The label, followed by the rest of the fingerprint. A reference of version 1 has no more.
    public byte[] longLabel() {
        return longLabel(check, length);
    }

    static byte[] longLabel(byte[] fingerprint, int length) {
        return ByteBuffer.allocate(fingerprint.length + Integer.BYTES)
                .put(label(fingerprint, length))
                .put(fingerprint, SHORT_CHECK_BYTES, fingerprint.length - SHORT_CHECK_BYTES)
                .array();
    }

    static byte[] label(byte[] fingerprint, int length) {
        return ByteBuffer.allocate(LABEL_BYTES)
                .put(fingerprint, 0, SHORT_CHECK_BYTES)
                .putInt(length)
                .array();
    }

    /// The length of the chunk that has this label.
    public static int lengthIn(byte[] label) {
        return ByteBuffer.wrap(label).getInt(SHORT_CHECK_BYTES);
    }

    boolean checked() {
        return check.length > 0;
    }

    /// Whether it names the block with this manifest.
    public boolean matches(Manifest manifest) {
        return checked()
                && manifest.size() == chunks
                && manifest.length() == length
                && MessageDigest.isEqual(check, manifest.fingerprint().prefix(check.length));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ChunkRef that
                && length == that.length
                && chunks == that.chunks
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
