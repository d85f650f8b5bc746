package strew.store.usage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import strew.store.catalog.MemoryCatalog;
import strew.store.catalog.Table;
import strew.store.engine.SetClock;

class AgesTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration YEAR = Duration.ofDays(365);
    private static final Instant FUTURE = START.plus(YEAR);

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
    void theDayOfDoubtBeginsWhenTheClockIsFirstSeenBehind() {
        one.start(START);
        pass(HOUR.multipliedBy(25));
        clock.advance(YEAR.negated());
        one.keep();
        Instant stamp = one.stamp();
        clock.advance(YEAR);
        assertThat(one.passed("pack", stamp, HOUR)).isFalse();
    }

    @Test
    void aDateFromASlowClockAgesByUptimeThoughNoTickSawThatClock() {
        one.start(START);
        clock.advance(YEAR.negated());
        Instant date = other.date();
        assertThat(date).isEqualTo(clock.now());
        clock.advance(YEAR);
        assertThat(one.of("object", date, clock.now())).isZero();

        one.keep();
        pass(HOUR);
        assertThat(one.of("object", date, clock.now())).isBetween(HOUR.minusMinutes(1), HOUR);
        assertThat(one.of("older", date.minusSeconds(1), clock.now())).isGreaterThan(YEAR);
    }

    @Test
    void aClockIsBehindTheLastDateThatItGave() {
        one.start(START);
        pass(HOUR.multipliedBy(25));
        one.date();
        clock.advance(HOUR.multipliedBy(-10));
        one.date();
        pass(HOUR);
        Instant date = one.date();
        clock.advance(HOUR.multipliedBy(10));
        assertThat(one.passed("object", date, HOUR)).isFalse();
    }

    @Test
    void manySetbacksTakeBoundedRoomAndAddNoAge() {
        one.start(FUTURE);
        List<Instant> dates = new ArrayList<>();
        for (int i = 0; i < 4 * ClockRegressions.MOST; i++) {
            pass(Duration.ofMinutes(5));
            dates.add(one.date());
            one.keep();
        }
        Instant wrong = clock.now();
        clock.advance(YEAR);
        for (Instant date : dates) {
            Duration age = Duration.between(date, wrong);
            assertThat(one.of("object", date, clock.now())).isBetween(age.minus(HOUR), age);
        }
        assertThat(catalog.read(Table.USAGE.key().with("b"), ClockRegressions.class)
                        .spans())
                .hasSize(ClockRegressions.MOST);
    }

    private void pass(Duration time) {
        clock.advance(time);
        clock.delay(time);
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
