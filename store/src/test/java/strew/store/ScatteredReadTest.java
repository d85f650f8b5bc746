package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.random;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.store.config.CloudConfig;
import strew.store.engine.SetClock;

/// An object whose chunks take turns among many packs, as those of a late version do in a pool without blocks.
@Tag("slow")
class ScatteredReadTest extends StoreTest {
    private static final int SOURCES = 12;
    private static final int SOURCE_BYTES = 2 << 20;
    private static final int PIECE_BYTES = 128 << 10;

    private byte[] whole;

    @BeforeEach
    void weave() {
        test.tuning = TestStore.TUNING.withPackBytes(4 << 20);
        test.pools = List.of(test.pools.getFirst().withBlockSize(0));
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
        whole = woven.array();
        test.put("woven", whole);
    }

    @Test
    void remoteCloudsGetFewerRequestsWithinTheBudget() {
        int fromDisks = requestsToRead(true, Duration.ZERO);
        assertThat(requestsToRead(false, Duration.ZERO)).isLessThan(fromDisks * 3 / 4);
    }

    /// Wide ones would keep the client waiting until it gave up.
    @Test
    void aSlowLinkKeepsItsWindowsNarrow() {
        int fromDisks = requestsToRead(true, Duration.ZERO);
        assertThat(requestsToRead(false, Duration.ofSeconds(1))).isGreaterThanOrEqualTo(fromDisks);
    }

    @Test
    void aVerySlowLinkNarrowsEvenTheWindowsThatAreNotScattered() {
        whole = random(SOURCES, 8 << 20);
        test.put("woven", whole);
        assertThat(requestsToRead(false, Duration.ofSeconds(5)))
                .isGreaterThan(3 * requestsToRead(false, Duration.ZERO));
    }

    private int requestsToRead(boolean local, Duration each) {
        var clock = new SetClock(Instant.now());
        var requests = new AtomicInteger();
        test.eachCloud = cloud -> new CloudConfig(
                cloud.name(),
                new HookedCloud(cloud.name(), cloud.cloud(), (_, call) -> {
                    if (call.startsWith("get packs/")) {
                        requests.incrementAndGet();
                        clock.delay(each);
                    }
                }),
                local,
                0,
                Duration.ZERO,
                true);
        test.close();
        test.store = clock.open(test.config());
        assertThat(test.get("woven")).isEqualTo(whole);
        return requests.get();
    }
}
