package strew.codec.deflate;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/// All of a section's bits that are not tokens, and where the tokens go between them. It is apart from the tokens
/// because DEFLATE's blocks begin at other places in each version of a file.
final class Layout {
    private static final byte STORED = 0;
    private static final byte FIXED = 1;
    private static final byte DYNAMIC = 2;

    /// A dynamic block whose header begins before the section.
    private static final byte CONTINUED = 3;

    private static final int MOST_BYTES_A_PIECE = 2 * Integer.BYTES + 1 + Short.BYTES + 2;

    private Layout() {}

    /// @param startBit where in the write the section begins
    /// @param pieces all within the section
    /// @param skipped how many of the first chunk's tokens come before the section's
    static byte[] encode(byte[] bytes, int length, long startBit, List<Piece> pieces, int skipped) {
        long tokenBits = pieces.stream()
                .mapToLong(piece -> piece.endBit() - piece.startBit())
                .sum();
        ByteBuffer out = ByteBuffer.allocate(length
                        - (int) (tokenBits / Byte.SIZE)
                        + (pieces.size() + 2) * MOST_BYTES_A_PIECE
                        + BlockCode.MOST_HEADER_BYTES)
                .putInt(0)
                .putInt(skipped);
        int at = 0;
        for (Piece piece : pieces) {
            int start = (int) (piece.startBit() - startBit);
            putBits(out, bytes, at, start);
            putHeader(
                    out,
                    piece.header(),
                    piece.opensBlock() && start >= piece.header().bits());
            out.putInt(piece.tokens());
            at = (int) (piece.endBit() - startBit);
        }
        putBits(out, bytes, at, length * Byte.SIZE);
        return Arrays.copyOf(out.putInt(0, out.position()).array(), out.position());
    }

    private static void putBits(ByteBuffer out, byte[] bytes, int from, int to) {
        out.putInt(to - from).put(bytes, from >>> 3, Bits.bytesFor(to) - (from >>> 3));
    }

    private static void putHeader(ByteBuffer out, BlockHeader header, boolean inSection) {
        switch (header.kind()) {
            case STORED -> out.put(STORED);
            case FIXED -> out.put(FIXED);
            case DYNAMIC -> {
                if (inSection) {
                    out.put(DYNAMIC).putChar((char) header.bits());
                } else {
                    out.put(CONTINUED)
                            .put((byte) header.shift())
                            .putChar((char) header.bits())
                            .put(header.bytes());
                }
            }
        }
    }

    /// Writes a section's bytes, given its stored form and where in that the layout begins.
    static void decode(byte[] stored, int from, byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(stored).position(from);
        int end = in.position() + in.getInt();
        TokenEncoder encoder = new TokenEncoder(stored, end, bytes);
        encoder.skip(in.getInt());
        while (true) {
            int shift = (int) (encoder.position() & 7);
            int bits = in.getInt();
            int bitsEnd = in.position() * Byte.SIZE + shift + bits;
            in.position(in.position() + encoder.copy(in.position(), bits));
            if (in.position() >= end) {
                return;
            }
            encoder.use(readCode(stored, in, bitsEnd));
            encoder.encode(in.getInt());
        }
    }

    private static BlockCode readCode(byte[] stored, ByteBuffer in, int bitsEnd) {
        BlockCode code = switch (in.get()) {
            case STORED -> BlockCode.STORED;
            case FIXED -> BlockCode.FIXED;
            case DYNAMIC -> BlockCode.read(stored, bitsEnd - in.getChar());
            case CONTINUED -> {
                int shift = in.get();
                int bits = in.getChar();
                int from = in.position();
                in.position(from + Bits.bytesFor(shift + bits));
                yield BlockCode.read(stored, from * Byte.SIZE + shift);
            }
            default -> null;
        };
        if (code == null) {
            throw new IllegalArgumentException("a block's header is not valid");
        }
        return code;
    }
}
