package strew.codec.deflate;

/// Finds the headers that gzip (RFC 1952) and zip put before a DEFLATE stream.
final class Containers {
    static final int NONE = -1;

    /// The most that it reads of a header. A gzip member with a longer one is not found.
    static final int MOST_HEADER_BYTES = 1024;

    static final int MAGIC_BYTES = 4;

    private static final int GZIP = 0x088b1f;
    private static final int GZIP_MASK = 0xe0ffffff; // The highest three flags are reserved.
    private static final int ZIP = 0x04034b50;
    private static final int DEFLATED = 8;
    private static final long EACH_BYTE = 0x0101010101010101L;

    private Containers() {}

    /// The first place before `to` that has a magic number, or else `to`. It reads up to ten bytes further.
    ///
    /// Every byte that is written passes through here. So it first tests eight places at once, for the eleven bits
    /// in which both numbers' second and third bytes agree.
    static int findMagic(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at += Long.BYTES) {
            long differences = ((Bits.longAt(bytes, at + 1) & 0x3f3f3f3f3f3f3f3fL) ^ 0x0b0b0b0b0b0b0b0bL)
                    | (Bits.longAt(bytes, at + 2) & 0xf4f4f4f4f4f4f4f4L);
            if (((differences - EACH_BYTE) & ~differences & (EACH_BYTE << 7)) != 0) {
                for (int i = at; i < Math.min(to, at + Long.BYTES); i++) {
                    int word = (int) Bits.longAt(bytes, i);
                    if (word == ZIP || (word & GZIP_MASK) == GZIP) {
                        return i;
                    }
                }
            }
        }
        return to;
    }

    /// The length of the header that has its magic number at `at`, or [#NONE] if no DEFLATE stream follows it. It is
    /// more than `to - at` if it depends on bytes from `to` on.
    static int headerLength(byte[] bytes, int at, int to) {
        if ((int) Bits.longAt(bytes, at) == ZIP) {
            return to - at >= 30 && shortAt(bytes, at + 8) != DEFLATED
                    ? NONE
                    : 30 + shortAt(bytes, at + 26) + shortAt(bytes, at + 28);
        }
        int flags = bytes[at + 3];
        int length = (flags & 4) == 0 ? 10 : 12 + shortAt(bytes, at + 10);
        for (int text = Integer.bitCount(flags & 0x18); text > 0 && length < MOST_HEADER_BYTES; length++) {
            text -= bytes[at + length] == 0 ? 1 : 0;
        }
        length += flags & 2;
        return length >= MOST_HEADER_BYTES && to - at >= MOST_HEADER_BYTES ? NONE : length;
    }

    private static int shortAt(byte[] bytes, int at) {
        return Bits.low(Bits.longAt(bytes, at), 16);
    }
}
