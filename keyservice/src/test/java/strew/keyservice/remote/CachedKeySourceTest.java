package strew.keyservice.remote;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import strew.keyservice.EmbeddedKeySource;
import strew.keyservice.KeySource;
import strew.keyservice.segment.KeySites;
import strew.keyservice.segment.SegmentKeys;

class CachedKeySourceTest {
    private final KeySource real = new EmbeddedKeySource(new byte[32]);
    private final List<byte[]> asked = new ArrayList<>();
    private final KeySource cached = new CachedKeySource(
            requests -> {
                asked.add(requests);
                return real.keys(requests);
            },
            10);

    @Test
    void asksOnceForWhatItLacks() throws IOException {
        for (byte[] batch : List.of(requests(1, 2, 1), requests(3, 2, 4, 1), requests(4, 3), requests())) {
            assertThat(cached.keys(batch)).isEqualTo(real.keys(batch));
        }
        assertThat(asked).containsExactly(requests(1, 2), requests(3, 4));
    }

    @Test
    void answersABatchLargerThanItselfAndKeepsItsBound() throws IOException {
        byte[] batch = requests(IntStream.range(0, 100).toArray());
        assertThat(cached.keys(batch)).isEqualTo(real.keys(batch));
        assertThat(cached.keys(batch)).isEqualTo(real.keys(batch));
        assertThat(asked.getLast()).hasSize(90 * 32);
    }

    @Test
    void aTenantsSegmentCostsTheSameCallWhoeverElseHasAskedForIt() throws IOException {
        KeySource sites = new KeySites(Map.of("only", new SegmentKeys(cached)));
        byte[] keys = sites.keysFor(1, requests(1, 2));
        assertThat(sites.keysFor(1, requests(1, 2))).isEqualTo(keys);
        assertThat(asked).hasSize(1);
        assertThat(sites.keysFor(2, requests(1, 2))).isEqualTo(keys);
        assertThat(asked).containsExactly(requests(1), requests(1));
    }

    private static byte[] requests(int... numbers) {
        ByteBuffer requests = ByteBuffer.allocate(numbers.length * 32);
        for (int i = 0; i < numbers.length; i++) {
            requests.putInt(i * 32, numbers[i]);
        }
        return requests.array();
    }
}
