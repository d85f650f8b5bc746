package strew.codec.dispersal;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import strew.codec.Fingerprint;

/// What a scheme disperses: some bytes, and how they encode the chunk. It is a view, so the bytes must not change.
public final class Payload {
    public enum Encoding {
        RAW,
        ZSTD,
        /// Several zstd frames, each of one kind of the bytes.
        COLUMNS
    }

    private final Encoding encoding;
    private final byte[] array;
    private final int offset;
    private final int length;
    private final @Nullable Fingerprint fingerprint;

    private Payload(Encoding encoding, byte[] array, int offset, int length, @Nullable Fingerprint fingerprint) {
        this.encoding = encoding;
        this.array = array;
        this.offset = Objects.checkFromIndexSize(offset, length, array.length);
        this.length = length;
        this.fingerprint = fingerprint;
    }

    public static Payload raw(byte[] bytes) {
        return of(Encoding.RAW, bytes, 0, bytes.length);
    }

    public static Payload of(Encoding encoding, byte[] array, int offset, int length) {
        return new Payload(encoding, array, offset, length, null);
    }

    /// The same payload, remembering the hash of its bytes. Hashing is most of the cost of coding a chunk.
    public Payload withFingerprint(Fingerprint known) {
        return new Payload(encoding, array, offset, length, known);
    }

    /// The SHA-256 of the payload's bytes. For a raw payload, that is the chunk's fingerprint.
    public Fingerprint fingerprint() {
        return fingerprint != null ? fingerprint : Fingerprint.of(array, offset, length);
    }

    public Encoding encoding() {
        return encoding;
    }

    /// The array behind the view, not a copy.
    public byte[] array() {
        return array;
    }

    public int offset() {
        return offset;
    }

    public int length() {
        return length;
    }

    /// A copy of the payload's bytes.
    public byte[] toByteArray() {
        return Arrays.copyOfRange(array, offset, offset + length);
    }
}
