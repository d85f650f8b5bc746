package strew.keyservice.frame;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.function.Function;
import java.util.zip.CRC32C;

/// `kind ‖ version ‖ body ‖ CRC-32C`. The checksum keeps accidental damage from being mistaken for another key, or for
/// denied access. It does not stop forgery.
public enum Envelope {
    CIPHERTEXT('C', "policy ciphertext"),
    USER_KEY('K', "user key"),
    KEY_STATE('S', "key state"),
    WINDER('W', "winding key"),
    UNWINDER('U', "unwinding key");

    private static final byte VERSION = 1;
    private static final int HEAD_BYTES = 2;

    private final byte kind;
    private final String noun;

    Envelope(char kind, String noun) {
        this.kind = (byte) kind;
        this.noun = noun;
    }

    public byte[] wrap(byte[] body) {
        ByteBuffer out = ByteBuffer.allocate(HEAD_BYTES + body.length + Integer.BYTES);
        out.put(kind).put(VERSION).put(body);
        return out.putInt(checksum(out.array())).array();
    }

    /// Checks the frame, and has `reader` take its whole body.
    ///
    /// @throws UnreadableException also if `reader` runs out of bytes or throws [IllegalArgumentException]
    public <T> T read(byte[] bytes, Function<ByteBuffer, T> reader) {
        int length = bytes.length - HEAD_BYTES - Integer.BYTES;
        if (length < 0 || bytes[0] != kind) {
            throw new UnreadableException("These bytes are not a strew " + noun + ".");
        }
        if (Byte.toUnsignedInt(bytes[1]) > VERSION) {
            throw new UnreadableException("The %s has format version %d, and this strew reads %d: use a newer strew."
                    .formatted(noun, Byte.toUnsignedInt(bytes[1]), VERSION));
        }
        if (bytes[1] != VERSION || ByteBuffer.wrap(bytes).getInt(HEAD_BYTES + length) != checksum(bytes)) {
            throw damaged("its checksum is wrong");
        }
        ByteBuffer body = ByteBuffer.wrap(bytes).slice(HEAD_BYTES, length);
        try {
            T value = reader.apply(body);
            if (body.hasRemaining()) {
                throw new IllegalArgumentException("it is too long");
            }
            return value;
        } catch (BufferUnderflowException _) {
            throw damaged("it is cut short");
        } catch (IllegalArgumentException e) {
            throw damaged(String.valueOf(e.getMessage()));
        }
    }

    public UnreadableException damaged(String why) {
        return new UnreadableException("The " + noun + " is damaged: " + why + ".");
    }

    /// The next `length` bytes. A length that the body cannot hold allocates nothing.
    public static byte[] take(ByteBuffer body, long length) {
        if (length < 0 || length > body.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[(int) length];
        body.get(bytes);
        return bytes;
    }

    private static int checksum(byte[] frame) {
        CRC32C crc = new CRC32C();
        crc.update(frame, 0, frame.length - Integer.BYTES);
        return (int) crc.getValue();
    }
}
