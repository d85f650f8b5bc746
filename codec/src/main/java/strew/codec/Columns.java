package strew.codec;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import strew.codec.deflate.TokenChunk;
import strew.codec.dispersal.Payload;
import strew.codec.dispersal.Payload.Encoding;

/// Compresses a block that has chunks of tokens. Each of their columns is gathered from the whole block and compressed
/// on its own, and all else is one more column. Mixed, they would take a fifth more than the DEFLATE that they were.
final class Columns {
    private static final int REST = TokenChunk.COLUMNS;

    private Columns() {}

    /// Null unless the block has such chunks, and becomes shorter.
    static @Nullable Payload shrink(Block block) {
        Payload plain = block.payload();
        byte[] bytes = plain.array();
        List<Integer> starts = new ArrayList<>();
        List<TokenChunk> chunks = new ArrayList<>();
        block.held().stream().mapToObj(i -> block.slice(i, 1)).forEach(slice -> {
            TokenChunk chunk = TokenChunk.at(bytes, slice.arrayOffset(), slice.arrayOffset() + slice.remaining());
            if (chunk != null && chunk.length() == slice.remaining()) {
                starts.add(slice.arrayOffset());
                chunks.add(chunk);
            }
        });
        if (chunks.isEmpty() || plain.length() > Compression.MAX_LENGTH) {
            return null;
        }
        ByteBuffer[] columns = allocate(chunks, plain.length());
        int at = plain.offset();
        for (int i = 0; i < chunks.size(); i++) {
            int other = starts.get(i) - at;
            columns[REST].putInt(other).put(bytes, at, other + TokenChunk.HEADER_BYTES);
            at += other + TokenChunk.HEADER_BYTES;
            for (int column = 0; column < TokenChunk.COLUMNS; column++) {
                columns[column].put(bytes, at, chunks.get(i).columnLength(column));
                at += chunks.get(i).columnLength(column);
            }
        }
        int other = plain.offset() + plain.length() - at;
        columns[REST].putInt(other).put(bytes, at, other);
        return compress(columns, plain.length());
    }

    private static ByteBuffer[] allocate(List<TokenChunk> chunks, int length) {
        ByteBuffer[] columns = new ByteBuffer[REST + 1];
        int rest = length + (chunks.size() + 1) * Integer.BYTES;
        for (int column = 0; column < TokenChunk.COLUMNS; column++) {
            int number = column;
            columns[column] = ByteBuffer.allocate(chunks.stream()
                    .mapToInt(chunk -> chunk.columnLength(number))
                    .sum());
            rest -= columns[column].capacity();
        }
        columns[REST] = ByteBuffer.allocate(rest);
        return columns;
    }

    private static @Nullable Payload compress(ByteBuffer[] columns, int plainLength) {
        List<Payload> frames = IntStream.range(0, columns.length)
                .mapToObj(i -> Compression.compress(Payload.raw(columns[i].array()), levelOf(i)))
                .toList();
        int length = frames.stream()
                .mapToInt(frame -> Integer.BYTES + frame.length())
                .sum();
        if (length >= plainLength) {
            return null;
        }
        ByteBuffer out = ByteBuffer.allocate(length);
        frames.forEach(frame -> out.putInt(frame.length()).put(frame.array(), 0, frame.length()));
        return Payload.of(Encoding.COLUMNS, out.array(), 0, length);
    }

    /// What repeats has already become matches, so the columns gain little but from their own entropy codes.
    private static int levelOf(int column) {
        return column == REST ? Compression.LEVEL : 1;
    }

    /// Gives the raw payload, which may be `longest` bytes long at most.
    static Payload expand(Payload stored, long longest) throws BadSharesException {
        try {
            ByteBuffer in = ByteBuffer.wrap(stored.array(), stored.offset(), stored.length());
            ByteBuffer[] columns = new ByteBuffer[REST + 1];
            long room = Math.min(longest, Compression.MAX_LENGTH) + (Manifest.MAX_CHUNKS + 1) * Integer.BYTES;
            int total = 0;
            for (int i = 0; i < columns.length; i++) {
                int length = in.getInt();
                Payload column =
                        Compression.expand(Payload.of(Encoding.ZSTD, in.array(), in.position(), length), room - total);
                in.position(in.position() + length);
                columns[i] = ByteBuffer.wrap(column.array(), 0, column.length());
                total += column.length();
            }
            return join(columns, new byte[total]);
        } catch (IllegalArgumentException | IndexOutOfBoundsException | BufferUnderflowException _) {
            throw malformed();
        }
    }

    private static Payload join(ByteBuffer[] columns, byte[] bytes) throws BadSharesException {
        int at = 0;
        while (true) {
            at = take(columns[REST], columns[REST].getInt(), bytes, at);
            if (!columns[REST].hasRemaining()) {
                return Payload.of(Encoding.RAW, bytes, 0, at);
            }
            at = take(columns[REST], TokenChunk.HEADER_BYTES, bytes, at);
            TokenChunk chunk = TokenChunk.at(bytes, at - TokenChunk.HEADER_BYTES, at);
            if (chunk == null) {
                throw malformed();
            }
            for (int column = 0; column < TokenChunk.COLUMNS; column++) {
                at = take(columns[column], chunk.columnLength(column), bytes, at);
            }
        }
    }

    private static int take(ByteBuffer column, int length, byte[] bytes, int at) {
        column.get(bytes, at, length);
        return at + length;
    }

    private static BadSharesException malformed() {
        return new BadSharesException("the block's columns do not fit together");
    }
}
