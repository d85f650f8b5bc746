package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.random;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import strew.store.config.CloudConfig;
import strew.store.config.Tuning;

/// An object whose chunks take turns among many packs, as those of a late version do.
class ScatteredReadTest extends StoreTest {
    private static final int SOURCES = 12;
    private static final int SOURCE_BYTES = 2 << 20;
    private static final int PIECE_BYTES = 128 << 10;

    @Test
    void remoteCloudsGetFewerRequestsWithinTheBudget() {
        test.tuning =
                new Tuning(64 << 20, 8 << 20, 4 << 20, Duration.ofSeconds(5), Duration.ofMillis(300), 16 << 20, false);
        test.start();
        List<byte[]> sources = IntStream.range(0, SOURCES)
                .mapToObj(i -> random(i, SOURCE_BYTES))
                .toList();
        sources.forEach(source -> test.put("source", source));
        ByteBuffer woven = ByteBuffer.allocate(SOURCES * SOURCE_BYTES);
        for (int at = 0; at < SOURCE_BYTES; at += PIECE_BYTES) {
            for (byte[] source : sources) {
                woven.put(source, at, PIECE_BYTES);
            }
        }
        test.put("woven", woven.array());

        int fromDisks = requestsToRead(woven.array(), true);
        assertThat(requestsToRead(woven.array(), false)).isLessThan(fromDisks * 3 / 4);
    }

    private int requestsToRead(byte[] expected, boolean local) {
        var requests = new AtomicInteger();
        test.eachCloud = cloud -> new CloudConfig(
                cloud.name(),
                new HookedCloud(
                        cloud.name(),
                        cloud.cloud(),
                        (_, call) -> requests.addAndGet(call.startsWith("get packs/") ? 1 : 0)),
                local,
                0,
                Duration.ZERO,
                true);
        assertThat(test.start().get("woven")).isEqualTo(expected);
        return requests.get();
    }
}
