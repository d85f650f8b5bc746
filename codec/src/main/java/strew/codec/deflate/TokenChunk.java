package strew.codec.deflate;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/// The header of a chunk of tokens. Five columns follow it, since each compresses best among its own kind.
///
/// @param literals how many tokens are literals
/// @param runBytes the length of the column that says how many literals come before each match
public record TokenChunk(int literals, int runBytes, int matches) {
    public static final int HEADER_BYTES = 8;

    /// The literals, the runs, the matches' lengths, and their distances' low and high bytes.
    public static final int COLUMNS = 5;

    static final int LITERALS = 0;
    static final int RUNS = 1;
    static final int LENGTHS = 2;

    /// In the runs, this says that the next byte adds to the same run.
    static final int LONG_RUN = 255;

    private static final char MAGIC = 0xdf7c;

    /// Null unless the bytes before `to` begin with such a header.
    public static @Nullable TokenChunk at(byte[] bytes, int from, int to) {
        ByteBuffer in = ByteBuffer.wrap(bytes, from, to - from);
        return to - from >= HEADER_BYTES && in.getChar() == MAGIC
                ? new TokenChunk(in.getChar(), in.getChar(), in.getChar())
                : null;
    }

    ByteBuffer allocate() {
        return ByteBuffer.allocate(length())
                .putChar(MAGIC)
                .putChar((char) literals)
                .putChar((char) runBytes)
                .putChar((char) matches);
    }

    public int columnLength(int column) {
        return column == LITERALS ? literals : column == RUNS ? runBytes : matches;
    }

    /// From the start of the header.
    int columnOffset(int column) {
        return column == LITERALS ? HEADER_BYTES : columnOffset(column - 1) + columnLength(column - 1);
    }

    /// With the header.
    public int length() {
        return columnOffset(COLUMNS);
    }
}
