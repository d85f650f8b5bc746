package strew.store.usage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import strew.store.catalog.MemoryCatalog;
import strew.store.catalog.Table;
import strew.store.engine.SetClock;

class AgesTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Instant FUTURE = START.plus(Duration.ofDays(365));

    private final SetClock host = new SetClock(START);
    private final MemoryCatalog catalog = new MemoryCatalog(new MemoryCatalog.Disk(), () -> {});
    private final Ages one = gateway();
    private final Ages other = gateway();

    private Ages gateway() {
        var clock = new StoreClock(host, catalog, () -> new ProviderClocks(Map.of(), 0));
        clock.save();
        return new Ages(catalog, clock);
    }

    @Test
    void aDateInTheFutureAgesFromWhenAnyGatewayFirstSawIt() {
        host.pass(HOUR.multipliedBy(5));
        assertThat(other.of("pack", FUTURE)).isZero();
        host.pass(HOUR);
        assertThat(one.of("pack", FUTURE)).isEqualTo(HOUR);
        assertThat(other.ofForeign("pack", FUTURE)).isEqualTo(HOUR);
        assertThat(other.of("another of that date", FUTURE)).isZero();
    }

    @Test
    void aJumpThatFallsShortOfADateAddsNoAge() {
        one.of("pack", FUTURE);
        host.advance(Duration.ofDays(364));
        assertThat(one.of("pack", FUTURE)).isLessThan(Duration.ofMinutes(1));
    }

    @Test
    void aDateThatHasComeLeavesNoRow() {
        one.of("come", START.plus(HOUR));
        one.of("to come", FUTURE);
        host.pass(HOUR.multipliedBy(2));
        one.prune();
        assertThat(catalog.rows(Table.USAGE.key().with("a"))).hasSize(1);
    }
}
