package strew.store.usage;

import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static strew.store.config.SafetyTimings.CLOCK_DISPUTE_LIMIT;
import static strew.store.config.SafetyTimings.CLOCK_STEP_TOLERANCE;
import static strew.store.config.SafetyTimings.CLOCK_TOLERANCE;
import static strew.store.usage.ProviderClocks.agree;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.Plurals;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.runtime.Host;
import strew.store.usage.ClockState.Gap;
import strew.store.usage.ProviderClocks.Majority;

/// The store's time: the machine's clock, checked against the providers' clocks, the last time that the store saved,
/// and how long the process has run.
///
/// | The machine's clock | The store's time |
/// |---|---|
/// | Differs from most providers | Is theirs, and nothing ages |
/// | Has gone forward | Follows. The gap adds to no age until the providers confirm it, or it has stood for a while |
/// | Has gone back over such a gap | Follows, and the dates given meanwhile are corrected |
/// | Has gone back otherwise | Runs on by itself, and nothing ages. After a day it follows |
public final class StoreClock {
    private static final Logger LOG = LoggerFactory.getLogger(StoreClock.class);
    private static final Key SAVED = Table.USAGE.key().with("c");
    private static final Key JOURNALLED = Table.SETTING.key().with("clock");
    private static final Duration CHECK_EVERY = Duration.ofSeconds(1);
    private static final Duration SAVE_EVERY = Duration.ofMinutes(1);
    private static final Duration JOURNAL_EVERY = Duration.ofHours(12);

    /// One comparison of the clocks.
    ///
    /// @param stored the catalog's state, which lags if it could not be saved
    /// @param heldSince since when the store's time has not been the machine's, or null if it is
    /// @param given the latest time that has been read from this, which the next may not precede
    private record Reading(
            ClockState state,
            @Nullable ClockState stored,
            Instant time,
            Instant wall,
            long nanoTime,
            @Nullable Instant heldSince,
            @Nullable Majority providers,
            AtomicReference<Instant> given) {
        Instant give(Instant wallNow, Duration elapsed) {
            // When it is a little ahead, it runs at half speed until the machine's clock has caught up.
            Instant now = heldSince != null
                    ? time.plus(elapsed)
                    : time.isAfter(wall) ? Comparators.max(wallNow, time.plus(elapsed.dividedBy(2))) : wallNow;
            return given.accumulateAndGet(now, Comparators::max);
        }

        Duration wallStep(Instant wallNow, Duration elapsed) {
            return Duration.between(wall.plus(elapsed), wallNow).abs();
        }
    }

    private final Host host;
    private final Catalog catalog;
    private final Supplier<ProviderClocks> providers;
    private final Lock checking = new ReentrantLock();
    private volatile @Nullable Reading last;

    public StoreClock(Host host, Catalog catalog, Supplier<ProviderClocks> providers) {
        this.host = host;
        this.catalog = catalog;
        this.providers = providers;
    }

    /// The best estimate of the true time, as a date to record. It is cheap enough for every write.
    public Instant now() {
        Reading reading = read();
        Instant now = reading.given().get();
        long marked = reading.state().mark(now.toEpochMilli(), reading.heldSince() != null);
        return marked == now.toEpochMilli() ? now : Instant.ofEpochMilli(marked);
    }

    /// A time that [#now] once gave, put right if the clock is since known to have been wrong then.
    public Instant corrected(Instant recorded) {
        Reading reading = read();
        long date = recorded.toEpochMilli();
        long now = reading.given().get().toEpochMilli();
        return recorded.plusMillis(reading.state().corrected(date, now) - date);
    }

    /// A time such that whatever has an earlier corrected date is surely this old. Empty while the clocks disagree.
    public Optional<Instant> atLeastAgo(Duration age) {
        Reading reading = read();
        Instant now = reading.given().get();
        Instant then = now.minus(age);
        for (Gap gap : reading.state().uncounted(now.toEpochMilli())) {
            then = then.toEpochMilli() < gap.to() ? then.minusMillis(gap.length()) : then;
        }
        return reading.heldSince() == null ? Optional.of(then) : Optional.empty();
    }

    /// A time that has surely come, for what ends on a date. It stands still while the clocks disagree.
    public Instant reached() {
        return reachedSince(Instant.EPOCH);
    }

    /// As [#reached], for a date that was set after `recorded`. Gaps before that cannot have brought it nearer.
    public Instant reachedSince(Instant recorded) {
        long since = corrected(recorded).toEpochMilli();
        Reading reading = read();
        Instant now = reading.given().get();
        Instant agreed = Comparators.min(requireNonNullElse(reading.heldSince(), now), host.now());
        return agreed.minusMillis(reading.state().uncounted(now.toEpochMilli()).stream()
                .filter(gap -> since < gap.to() - 1)
                .mapToLong(Gap::length)
                .sum());
    }

    /// How much time has surely passed since a date, or null if the date is in the future. It is zero while the clocks
    /// disagree.
    ///
    /// @param own whether [#now] gave the date
    @Nullable
    Duration since(Instant date, boolean own) {
        Reading reading = read();
        long now = reading.given().get().toEpochMilli();
        long then = own ? reading.state().corrected(date.toEpochMilli(), now) : date.toEpochMilli();
        if (reading.heldSince() != null) {
            return Duration.ZERO;
        }
        long skipped = reading.state().uncounted(now).stream()
                .mapToLong(gap -> Math.max(0, gap.to() - Math.max(gap.from(), then)))
                .sum();
        return then > now ? null : Duration.ofMillis(Math.max(0, now - then - skipped));
    }

    /// What disagrees, as sentences for the alert, or null.
    public @Nullable String doubt() {
        Reading reading = check(false);
        Majority most = reading.providers();
        if (reading.heldSince() != null) {
            return "This machine's clock shows %s, but %s. Nothing is deleted on account of its age until they agree."
                    .formatted(
                            reading.wall().truncatedTo(SECONDS),
                            most == null
                                    ? "the store's own time is "
                                            + reading.time().truncatedTo(SECONDS)
                                    : "it is %s at %s"
                                            .formatted(
                                                    most.time().truncatedTo(SECONDS),
                                                    String.join(", ", most.clouds())));
        }
        return reading.state().uncounted(reading.time().toEpochMilli()).stream()
                .filter(Gap::isLong)
                .findFirst()
                .map(gap -> ("The clock went from %s to %s while the store was not running, or in one jump, and no"
                                + " provider confirms that. If it is wrong, correct it. Those %s count towards ages"
                                + " after a week of running, or after `strew dismiss clock_in_doubt`.")
                        .formatted(
                                Instant.ofEpochMilli(gap.from()).truncatedTo(SECONDS),
                                Instant.ofEpochMilli(gap.to()).truncatedTo(SECONDS),
                                Plurals.count(Duration.ofMillis(gap.length()).toDays(), "day")))
                .orElse(null);
    }

    /// Counts every gap as time that has passed, on an administrator's word.
    public void confirm(Transaction transaction) {
        Reading reading = check(true);
        if (reading.heldSince() != null) {
            throw StoreException.refused("%s Correct the clock.", requireNonNull(doubt()));
        }
        if (doubt() == null) {
            throw new StoreException(StoreException.Reason.NOT_FOUND, "The clock is not in doubt.");
        }
        ClockState confirmed =
                requireNonNullElse(load(transaction), reading.state()).withoutGaps();
        transaction.put(SAVED, confirmed);
        transaction.put(JOURNALLED, confirmed);
    }

    /// Saves the time, for the next start to compare its clock with.
    public void save() {
        try {
            check(true);
        } catch (StoreException e) {
            LOG.debug("The store's time cannot be read.", e);
        }
    }

    /// Copies the state to the journal if it has taken a step, or else twice a day, so that a recovery has it too.
    public void journal(Transaction transaction) {
        ClockState state = read().state();
        ClockState was = transaction.read(JOURNALLED, ClockState.class);
        if (was == null || !was.sameSteps(state) || state.time() - was.time() >= JOURNAL_EVERY.toMillis()) {
            transaction.put(JOURNALLED, state);
        }
    }

    /// A reading whose `given` is the present time.
    private Reading read() {
        Reading reading = last;
        if (reading != null) {
            Instant wall = host.now();
            Duration elapsed = host.since(reading.nanoTime());
            if (elapsed.compareTo(CHECK_EVERY) < 0
                    && reading.wallStep(wall, elapsed).compareTo(CHECK_EVERY) < 0
                    && (reading.heldSince() == null || !providersAgreeWith(wall))) {
                reading.give(wall, elapsed);
                return reading;
            }
        }
        return check(false);
    }

    /// After a sleep, the providers' last answers are stale until their next ones.
    private boolean providersAgreeWith(Instant wall) {
        return providers
                .get()
                .majority()
                .filter(most -> agree(most.time(), wall))
                .isPresent();
    }

    private Reading check(boolean save) {
        checking.lock();
        try {
            Reading next = compareAndSave(last, save);
            last = next;
            return next;
        } finally {
            checking.unlock();
        }
    }

    private Reading compareAndSave(@Nullable Reading was, boolean save) {
        try {
            Reading next = compare(was, load(catalog));
            if (save || !isSaved(next)) {
                next = Transaction.run(catalog, transaction -> {
                    Reading fresh = compare(was, load(transaction));
                    transaction.put(SAVED, fresh.state());
                    return savedAs(fresh);
                });
            }
            return next;
        } catch (StoreException e) {
            // A full disk must not stop the collection that would free it.
            LOG.debug("The store's time is not saved.", e);
            return compare(was, was == null ? load(catalog) : was.stored());
        }
    }

    private static Reading savedAs(Reading reading) {
        return new Reading(
                reading.state(),
                reading.state(),
                reading.time(),
                reading.wall(),
                reading.nanoTime(),
                reading.heldSince(),
                reading.providers(),
                reading.given());
    }

    private static boolean isSaved(Reading reading) {
        ClockState stored = reading.stored();
        return stored != null
                && stored.sameSteps(reading.state())
                && reading.state().time() - stored.time() < SAVE_EVERY.toMillis();
    }

    private static @Nullable ClockState load(Lookup catalog) {
        ClockState saved = catalog.read(SAVED, ClockState.class);
        return saved != null ? saved : catalog.read(JOURNALLED, ClockState.class);
    }

    private Reading compare(@Nullable Reading was, @Nullable ClockState stored) {
        ProviderClocks heard = providers.get();
        long nanoTime = host.nanoTime();
        Instant wall = host.now();
        ClockState state = was != null && Objects.equals(was.stored(), stored)
                ? was.state()
                : requireNonNullElse(stored, ClockState.beginningAt(wall.toEpochMilli()));

        // What the time would be if no clock had moved, and the least that it may be without a step back.
        Instant expected = Instant.ofEpochMilli(state.time());
        Instant least = expected;
        Instant heldSince = null;
        boolean wallMoved = true;
        if (was != null) {
            Duration elapsed = Duration.ofNanos(nanoTime - was.nanoTime());
            wallMoved = was.wallStep(wall, elapsed).compareTo(CLOCK_TOLERANCE) > 0;
            // Dates that the providers stood behind are right, up to the step that may be a sleep.
            heldSince = wallMoved && was.providers() != null ? null : was.heldSince();
            long setBack = state.setBack() - was.state().setBack();
            Instant given = was.given().get();
            Instant slowed = was.time().plus(elapsed.dividedBy(2));
            expected = Comparators.max(expected, was.time().plus(elapsed).minusMillis(setBack));
            least = Comparators.max(
                    least, (wall.isBefore(given) ? Comparators.max(given, slowed) : given).minusMillis(setBack));
        }

        boolean outlasted =
                state.disputed() != 0 && expected.toEpochMilli() - state.disputed() >= CLOCK_DISPUTE_LIMIT.toMillis();
        Majority most = believed(heard.majority().orElse(null), wall, expected, outlasted);
        Instant claimed = most == null || agree(most.time(), wall) ? wall : most.time();
        Optional<ClockState> stepped;
        if (claimed.isBefore(expected.minus(CLOCK_TOLERANCE))) {
            stepped = stepBack(state, expected.toEpochMilli(), claimed.toEpochMilli(), most != null || outlasted);
        } else {
            // Small steps are noted too, or many would add up to an age. Only a short restart is taken on trust.
            boolean small =
                    claimed.isAfter(expected.plus(CLOCK_STEP_TOLERANCE)) && (was != null || state.disputed() != 0);
            // A clock that is ahead, and has not moved, is one whose step another gateway has taken back.
            boolean large = most != null || outlasted || wallMoved;
            stepped = (agree(claimed, expected) ? small : large)
                    ? Optional.of(stepForward(state, heldSince, expected.toEpochMilli(), claimed.toEpochMilli()))
                    : Optional.empty();
        }
        if (stepped.isPresent()) {
            state = stepped.get();
            expected = Instant.ofEpochMilli(state.time());
            least = expected;
            heldSince = null;
        }

        boolean near = agree(claimed, expected);
        boolean agreed = near && claimed.equals(wall);
        Instant time = near ? Comparators.max(claimed, agreed ? least : expected) : expected;
        if (heard.majority().isPresent()) {
            state = state.heard(most != null
                    && agree(most.time(), time)
                    && (agreed || most.clouds().size() > 1));
        }
        long disputed = agreed ? 0 : state.disputed() != 0 ? state.disputed() : time.toEpochMilli();
        return new Reading(
                state.at(time.toEpochMilli(), disputed),
                stored,
                time,
                wall,
                nanoTime,
                agreed ? null : Comparators.min(requireNonNullElse(heldSince, time), time),
                most,
                new AtomicReference<>(time));
    }

    /// Empty if no earlier gap explains the step, and nothing but the machine's clock speaks for it.
    private static Optional<ClockState> stepBack(ClockState state, long from, long to, boolean certain) {
        return state.undoing(from, to).or(() -> certain ? Optional.of(state.back(from, to)) : Optional.empty());
    }

    /// If no gateway's clock agreed with the store's time just before, that has been behind since then.
    private static ClockState stepForward(ClockState state, @Nullable Instant heldSince, long from, long to) {
        long behindSince = heldSince == null || state.disputed() == 0
                ? from
                : Math.min(from, Math.max(heldSince.toEpochMilli(), state.disputed()));
        return state.forward(behindSince, from, to);
    }

    /// A provider that is alone can confirm the machine's clock, or shorten its step forward for a while, but no more.
    private static @Nullable Majority believed(
            @Nullable Majority most, Instant wall, Instant expected, boolean outlasted) {
        if (most == null || most.clouds().size() > 1 || agree(most.time(), wall)) {
            return most;
        }
        boolean between = most.time().isAfter(expected.minus(CLOCK_TOLERANCE))
                && most.time().isBefore(wall);
        return between && !outlasted ? most : null;
    }
}
