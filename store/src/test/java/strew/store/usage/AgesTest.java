package strew.store.usage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import strew.store.catalog.MemoryCatalog;
import strew.store.catalog.Table;
import strew.store.engine.SetClock;

class AgesTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Instant FUTURE = START.plus(Duration.ofDays(365));

    private final SetClock clock = new SetClock(START);
    private final MemoryCatalog catalog = new MemoryCatalog(new MemoryCatalog.Disk(), () -> {});
    private final Ages one = new Ages(clock, catalog);
    private final Ages other = new Ages(clock, catalog);

    @Test
    void twoGatewaysCountNoTimeTwiceAndNoneFromBeforeADateWasMet() {
        one.start(START);
        clock.delay(HOUR.multipliedBy(5));
        assertThat(other.passed("pack", FUTURE, HOUR)).isFalse();
        one.keep();
        assertThat(one.passed("pack", FUTURE, HOUR)).isFalse();

        clock.delay(HOUR);
        one.keep();
        other.keep();
        assertThat(other.passed("pack", FUTURE, HOUR)).isTrue();
        assertThat(other.passed("pack", FUTURE, HOUR.multipliedBy(2))).isFalse();
        assertThat(other.passed("another of that date", FUTURE, HOUR)).isFalse();
    }

    @Test
    void aClockThatHasGoneBackIsDoubtedForADayOfUptime() {
        one.start(FUTURE);
        clock.delay(HOUR.multipliedBy(23));
        one.keep();
        assertThat(one.stamp()).isAfter(FUTURE);
        clock.delay(HOUR);
        one.keep();
        other.start(FUTURE);
        assertThat(other.stamp()).isEqualTo(START);
    }

    @Test
    void aJumpThatFallsShortOfADateAddsNoAge() {
        one.passed("pack", FUTURE, HOUR);
        clock.advance(Duration.ofDays(364));
        assertThat(one.passed("pack", FUTURE, HOUR)).isFalse();
    }

    @Test
    void aDateThatHasComeOrIsForgottenLeavesNoRow() {
        one.passed("come", START.plus(HOUR), HOUR);
        one.passed("gone", FUTURE, HOUR);
        assertThat(catalog.rows(Table.USAGE.key())).hasSize(3);
        one.forget("gone", FUTURE);
        clock.advance(HOUR.multipliedBy(2));
        one.keep();
        assertThat(catalog.rows(Table.USAGE.key())).hasSize(1);
    }
}
