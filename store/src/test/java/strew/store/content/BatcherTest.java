package strew.store.content;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.random;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.codec.Fingerprint;
import strew.codec.chunking.FastCdc;
import strew.store.chunk.HashedChunk;
import strew.store.runtime.SystemHost;

class BatcherTest {
    /// Zeros repeat one chunk, which may never end a segment.
    private static final byte[] DATA = Bytes.concat(random(1, 9_000_000), new byte[7_000_000], random(2, 3_000_000));

    @ParameterizedTest
    @ValueSource(ints = {256, 16384, 1 << 20})
    void segmentsDoNotDependOnTheBuffer(int chunkSize) {
        List<List<Fingerprint>> tight = batches(DATA, chunkSize, true, 0);
        assertThat(tight).hasSizeGreaterThan(5).isEqualTo(batches(DATA, chunkSize, true, DATA.length));
        assertThat(tight.stream().flatMap(List::stream).toList())
                .isEqualTo(batches(DATA, chunkSize, false, 0).stream()
                        .flatMap(List::stream)
                        .toList());
    }

    @Test
    void anInsertionChangesFewSegments() {
        byte[] data = random(3, 30_000_000);
        var changed = batches(Bytes.concat(random(4, 700_000), data), 16384, true, 0);
        assertThat(changed).hasSizeGreaterThan(20);
        changed.removeAll(batches(data, 16384, true, 0));
        assertThat(changed).hasSizeBetween(1, 3);
    }

    private static List<List<Fingerprint>> batches(byte[] data, int chunkSize, boolean bySegment, int spare) {
        Batcher batcher = new Batcher(new SystemHost(), new FastCdc(chunkSize, new byte[32]), bySegment);
        List<List<Fingerprint>> batches = new ArrayList<>();
        for (int at = 0; at < data.length; ) {
            int end = Math.min(data.length, at + batcher.bufferLength() + spare);
            byte[] buffer = Arrays.copyOfRange(data, at, end);
            int taken = batcher.take(buffer, buffer.length, end == data.length, (batch, offset, _) -> {
                HashedChunk first = batch.getFirst();
                assertThat(Fingerprint.of(buffer, offset, first.length())).isEqualTo(first.fingerprint());
                batches.add(List.copyOf(Lists.transform(batch, HashedChunk::fingerprint)));
                return batch.size();
            });
            assertThat(taken).isPositive();
            at += taken;
        }
        return batches;
    }
}
