package strew.store.usage;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Maps;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.catalog.Batch;
import strew.store.catalog.MemoryCatalog;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.runtime.Host;

class StoreClockTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration DAY = Duration.ofDays(1);
    private static final Duration YEAR = Duration.ofDays(365);

    private final MemoryCatalog catalog = new MemoryCatalog(new MemoryCatalog.Disk(), () -> {});
    private final Map<String, Duration> providerErrors = new TreeMap<>();
    /// The true time of each date that was given.
    private final Map<Instant, Instant> dates = new LinkedHashMap<>();

    private final List<Machine> machines = new ArrayList<>();
    private int remote;
    private Instant truth = START;
    private long nanoTime;
    private final Machine one = new Machine();

    private final class Machine implements Host {
        Duration error = ZERO;
        StoreClock clock;

        Machine() {
            machines.add(this);
            start();
        }

        void start() {
            clock = new StoreClock(
                    this,
                    catalog,
                    () -> new ProviderClocks(Maps.transformValues(providerErrors, error -> truth.plus(error)), remote));
            clock.save();
        }

        Instant date() {
            Instant date = clock.now();
            dates.put(date, truth);
            return date;
        }

        Duration age(Instant date) {
            return clock.since(date, true);
        }

        @Override
        public long nanoTime() {
            return nanoTime;
        }

        @Override
        public Instant now() {
            return truth.plus(error);
        }

        @Override
        public RandomGenerator random() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Thread start(String name, Runnable work) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean await(CompletableFuture<?> future, Duration limit) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void compute(int count, IntConsumer work) {
            throw new UnsupportedOperationException();
        }
    }

    private void run(Duration time) {
        machines.forEach(machine -> machine.clock.doubt());
        truth = truth.plus(time);
        nanoTime += time.toNanos();
        machines.forEach(machine -> machine.clock.doubt());
    }

    private void jump(Duration error, boolean restart) {
        one.clock.save();
        one.error = error;
        if (restart) {
            one.start();
        }
    }

    private void stayOff(Duration time) {
        one.clock.save();
        truth = truth.plus(time);
        one.start();
    }

    private void providers(Duration... errors) {
        for (int i = 0; i < errors.length; i++) {
            providerErrors.put("p" + i, errors[i]);
        }
        remote = errors.length;
        run(MINUTE);
    }

    private void assertDatesAreTrue() {
        one.date();
        dates.forEach(
                (date, then) -> assertThat(one.clock.corrected(date)).isCloseTo(then, within(2, ChronoUnit.MILLIS)));
    }

    private void assertAge(Instant date, Duration age) {
        assertThat(one.age(date)).isCloseTo(age, Duration.ofMillis(2));
        Instant corrected = one.clock.corrected(date);
        assertThat(one.clock.atLeastAgo(age.minusSeconds(1)).orElseThrow()).isAfter(corrected);
        assertThat(one.clock.atLeastAgo(age.plusSeconds(1)).orElseThrow()).isBefore(corrected);
    }

    @ParameterizedTest
    @CsvSource({"8760,false", "8760,true", "-8760,false", "-8760,true", "1,false", "-1,true"})
    void theProvidersKeepTheTimeAndNothingAgesUntilTheClockAgrees(int hours, boolean restart) {
        providers(ZERO, ZERO, ZERO);
        Instant before = one.date();
        jump(HOUR.multipliedBy(hours), restart);
        run(DAY.multipliedBy(9));
        assertDatesAreTrue();
        assertThat(one.clock.doubt()).contains(one.now().toString(), truth + " at p0, p1, p2");
        assertThat(one.clock.atLeastAgo(MINUTE)).isEmpty();
        assertThat(one.age(before)).isZero();
        assertThat(one.clock.reached()).isBeforeOrEqualTo(before);

        jump(ZERO, restart);
        assertThat(one.clock.doubt()).isNull();
        assertDatesAreTrue();
        assertAge(before, DAY.multipliedBy(9));
        assertThat(one.clock.reached()).isEqualTo(truth);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void downtimeThatProvidersConfirmCountsAtOnce(int count) {
        providers(Collections.nCopies(count, ZERO).toArray(Duration[]::new));
        Instant before = one.date();
        stayOff(YEAR);
        assertThat(one.clock.doubt()).isNull();
        assertAge(before, YEAR);
    }

    @ParameterizedTest
    @CsvSource({"1,365", "1,-365", "3,365", "3,-365"})
    void oneWrongProviderNeitherMovesTheTimeNorStopsAgeing(int count, int days) {
        providers(Collections.nCopies(count, ZERO).toArray(Duration[]::new));
        Instant before = one.date();
        providerErrors.put("p0", DAY.multipliedBy(days));
        run(HOUR);
        stayOff(HOUR);
        run(HOUR);
        assertThat(one.clock.doubt()).isNull();
        assertDatesAreTrue();
        assertAge(before, HOUR.multipliedBy(3));
    }

    @Test
    void aProviderThatAnswersFirstCannotConfirmAJump() {
        providers(ZERO, ZERO, ZERO);
        Instant before = one.date();
        providerErrors.clear();
        providerErrors.put("p0", YEAR);
        jump(YEAR, true);
        one.date();
        run(HOUR);
        assertAge(before, HOUR);

        providerErrors.putAll(Map.of("p1", ZERO, "p2", ZERO));
        run(MINUTE);
        assertDatesAreTrue();
    }

    @Test
    void aLoneProviderHoldsAJumpOffForADay() {
        providers(ZERO);
        Instant before = one.date();
        jump(YEAR, false);
        run(DAY.minus(HOUR));
        assertDatesAreTrue();
        run(HOUR);
        assertThat(one.clock.now()).isCloseTo(one.now(), within(1, ChronoUnit.MILLIS));
        assertThat(one.age(before)).isLessThanOrEqualTo(DAY);
        assertThat(one.clock.doubt()).contains("no provider confirms");
    }

    @Test
    void aSlowClockThatIsPutRightConfirmsNoAge() {
        providers(YEAR);
        Instant before = one.date();
        jump(YEAR, false);
        run(HOUR);
        assertAge(before, HOUR);
    }

    @Test
    void datesGivenOnWakingAreCorrectedOnceTheProvidersAnswerAgain() {
        providers(ZERO, ZERO);
        Instant before = one.date();
        run(MINUTE);
        truth = truth.plus(HOUR.multipliedBy(8));
        providerErrors.replaceAll((_, _) -> HOUR.multipliedBy(-8));
        one.date();
        run(Duration.ofMillis(100));
        one.date();
        providerErrors.replaceAll((_, _) -> ZERO);
        assertDatesAreTrue();
        assertAge(before, HOUR.multipliedBy(8).plus(MINUTE).plusMillis(100));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSleepUnderAWrongClockMovesNoEarlierDate(boolean staleAnswers) {
        providers(ZERO, ZERO);
        jump(HOUR.negated(), false);
        run(MINUTE);
        one.date();
        run(MINUTE);
        truth = truth.plus(DAY);
        providerErrors.replaceAll((_, _) -> staleAnswers ? DAY.negated() : ZERO);
        one.date();
        run(MINUTE);
        providerErrors.replaceAll((_, _) -> ZERO);
        one.clock.doubt();
        assertDatesAreTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withoutProvidersALongGapAddsNoAgeUntilItHasStoodForAWeek(boolean restart) {
        Instant before = one.date();
        jump(YEAR, restart);
        Instant after = one.date();
        assertThat(after).isCloseTo(one.now(), within(1, ChronoUnit.MILLIS));
        Duration nearly = DAY.multipliedBy(7).minus(MINUTE);
        run(nearly);
        assertThat(one.clock.doubt())
                .contains(START.toString(), START.plus(YEAR).toString(), "365 days");
        assertAge(before, nearly);
        assertThat(one.age(after)).isCloseTo(nearly, Duration.ofMillis(2));
        assertThat(one.clock.reached()).isEqualTo(truth);
        run(MINUTE);
        assertThat(one.clock.doubt()).isNull();
        assertAge(before, YEAR.plusDays(7));
    }

    @ParameterizedTest
    @CsvSource({"2,false", "2,true", "72,false", "8760,true"})
    void aJumpThatIsTakenBackLeavesTrueDatesEvenOnceItsOwnHaveCome(int hours, boolean restart) {
        Instant before = one.date();
        run(MINUTE);
        jump(HOUR.multipliedBy(hours), restart);
        for (int i = 0; i < 3; i++) {
            one.date();
            run(HOUR.plusMillis(1));
        }
        jump(ZERO, restart);
        assertThat(one.clock.doubt()).isNull();
        run(HOUR.multipliedBy(hours - 2));
        for (int i = 0; i < 8; i++) {
            assertDatesAreTrue();
            run(MINUTE.multipliedBy(20).plusMillis(7));
        }
        assertAge(before, Duration.between(START, truth));
    }

    @Test
    void severalJumpsAreTakenBackAtOnce() {
        for (Duration error : List.of(HOUR, YEAR, DAY.multipliedBy(3), ZERO)) {
            run(MINUTE);
            one.date();
            run(Duration.ofSeconds(1));
            jump(error, false);
        }
        assertThat(one.clock.doubt()).isNull();
        assertDatesAreTrue();
    }

    @Test
    void manySmallStepsAddNoAge() {
        Instant before = one.date();
        for (int step = 1; step <= 1000; step++) {
            jump(MINUTE.multipliedBy(4L * step), false);
            run(Duration.ofMillis(1));
        }
        assertThat(one.age(before)).isLessThan(MINUTE);
        assertThat(catalog.read(Table.USAGE.key().with("c"), ClockState.class).gaps())
                .hasSize(ClockState.MOST);
    }

    @Test
    void aWeekendRaisesNoAlertAndCountsAfterAFewHours() {
        Instant before = one.date();
        stayOff(HOUR.multipliedBy(72));
        assertThat(one.clock.doubt()).isNull();
        run(HOUR.multipliedBy(2));
        assertAge(before, HOUR.multipliedBy(2));
        run(HOUR);
        assertAge(before, HOUR.multipliedBy(75));
    }

    @ParameterizedTest
    @CsvSource({"1,1", "7,56"})
    void aStoreThatRunsForAnHourNowAndThenKeepsUp(int everyDays, int mostLagDays) {
        Instant before = one.date();
        for (int i = 0; i < 200; i++) {
            run(HOUR);
            stayOff(DAY.multipliedBy(everyDays).minus(HOUR));
        }
        Duration age = Duration.between(START, truth);
        assertThat(one.age(before)).isBetween(age.minusDays(mostLagDays), age);
        assertDatesAreTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClockThatGoesBackIsNotFollowed(boolean restart) {
        Instant before = one.date();
        jump(YEAR.negated(), restart);
        run(HOUR.multipliedBy(23));
        assertDatesAreTrue();
        assertThat(one.clock.doubt()).contains("the store's own time is " + truth);
        assertThat(one.clock.atLeastAgo(MINUTE)).isEmpty();
        jump(ZERO, restart);
        assertThat(one.clock.doubt()).isNull();
        assertAge(before, HOUR.multipliedBy(23));
    }

    @Test
    void aStoreThatBeganUnderAFastClockStallsForADayAtMost() {
        Instant before = one.date();
        run(HOUR);
        jump(YEAR.negated(), false);
        run(DAY);
        assertThat(one.clock.doubt()).isNull();
        assertThat(one.clock.now()).isEqualTo(one.now());
        assertAge(before, DAY.plus(HOUR));
    }

    @Test
    void datesStayInOrderThroughASmallStepBack() {
        run(MINUTE);
        jump(MINUTE.multipliedBy(-2), false);
        Instant last = START;
        for (int i = 0; i < 1000; i++) {
            run(Duration.ofMillis(307));
            assertThat(one.clock.now()).isAfter(last);
            last = one.clock.now();
        }
        assertThat(last).isEqualTo(one.now());
    }

    @ParameterizedTest
    @CsvSource({"365,false", "365,true", "-365,false", "-365,true"})
    void oneGatewayOfThreeWithAWrongClockMovesNoDate(int days, boolean restart) {
        List<Machine> others = List.of(new Machine(), new Machine());
        Instant before = one.date();
        run(MINUTE);
        jump(DAY.multipliedBy(days), restart);
        for (int i = 0; i < 100; i++) {
            one.date();
            run(HOUR);
            others.forEach(Machine::date);
        }
        assertDatesAreTrue();
        assertThat(one.clock.doubt()).isNotNull();
        assertThat(one.age(before)).isZero();
        for (Machine other : others) {
            assertThat(other.clock.doubt()).isNull();
            assertThat(other.age(before)).isCloseTo(HOUR.multipliedBy(100), MINUTE.plusSeconds(1));
        }
    }

    @Test
    void theJournalKeepsTheTimeThroughARecoveryAndIsSeldomWritten() {
        int writes = 0;
        for (int hour = 0; hour < 48; hour++) {
            run(HOUR);
            Transaction transaction = new Transaction(catalog);
            one.clock.journal(transaction);
            writes += transaction.batch().size();
            catalog.apply(transaction.batch());
        }
        assertThat(writes).isEqualTo(4);

        Instant before = one.date();
        catalog.rows(Table.USAGE.key()).forEach(row -> catalog.apply(new Batch().write(row.key(), null)));
        one.error = YEAR;
        one.start();
        assertThat(one.age(before)).isZero();
        assertThat(one.clock.doubt()).isNotNull();
    }
}
