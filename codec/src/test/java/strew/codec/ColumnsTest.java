package strew.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import strew.codec.dispersal.Payload;

class ColumnsTest {
    private final Random random = new Random(1);

    /// Chunks of tokens, with a few values in each column, among other chunks.
    private Block block(int chunks) {
        var bytes = new ByteArrayOutputStream();
        List<Manifest.Chunk> lines = new ArrayList<>();
        for (int i = 0; i < chunks; i++) {
            int[] counts = random.ints(3, 100, 900).toArray();
            ByteBuffer chunk = ByteBuffer.allocate(8 + counts[0] + counts[1] + 3 * counts[2])
                    .putChar((char) 0xdf7c);
            // Every fourth has a header that does not fit its length.
            Arrays.stream(counts).forEach(count -> chunk.putChar((char) (count + (lines.size() % 4 == 3 ? 1 : 0))));
            for (int column = 0; column < 5; column++) {
                for (int left = counts[Math.min(column, 2)]; left > 0; left--) {
                    chunk.put((byte) (column * 16 + random.nextInt(16)));
                }
            }
            bytes.writeBytes(chunk.array());
            lines.add(new Manifest.Chunk(Fingerprint.of(chunk.array(), 0, chunk.capacity()), chunk.capacity()));
        }
        return Block.of(new Manifest(lines), bytes.toByteArray());
    }

    private static void assertRoundTrip(Block block) throws BadSharesException {
        Payload plain = block.payload();
        assertThat(Columns.expand(Columns.shrink(block), plain.length()).toByteArray())
                .isEqualTo(plain.toByteArray());
    }

    @Test
    void aBlockComesBackWholeOrThinned() throws BadSharesException {
        assertRoundTrip(block(1));
        assertRoundTrip(block(40));
        assertRoundTrip(block(40).thinnedTo(ChunkSet.range(3, 20)));
    }

    @Test
    void columnsAreShorterThanOneFrame() {
        Block block = block(200);

        assertThat(Columns.shrink(block).length())
                .isLessThan(Compression.shrink(block.payload()).length() * 9 / 10);
    }

    @Test
    void columnsThatAreCutShortOrTooLongAreRefused() {
        Block block = block(40);
        Payload stored = Columns.shrink(block);

        assertThatThrownBy(() -> Columns.expand(stored, block.length() / 2)).isInstanceOf(BadSharesException.class);
        for (int length = 0; length < stored.length(); length += 997) {
            Payload cut = Payload.of(stored.encoding(), Arrays.copyOf(stored.array(), length), 0, length);
            assertThatThrownBy(() -> Columns.expand(cut, 1 << 20)).isInstanceOf(BadSharesException.class);
        }
    }
}
