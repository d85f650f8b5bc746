package strew.store.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Row;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.config.SafetyTimings;
import strew.store.runtime.Host;

/// Measures ages safely when the clock is wrong. Something dated in the future is as old as the store's uptime since it
/// first saw that date.
///
/// Either the date or the present clock is wrong, and nothing here can tell which. So no date is rewritten, and
/// the age rests on the monotonic clock alone, which never overestimates it. The same goes for what was dated
/// while the clock was behind, which would look old once the clock is corrected. The rows are not journalled:
/// after a recovery the count begins again, and those dates are trusted.
public final class Ages {
    private static final Logger LOG = LoggerFactory.getLogger(Ages.class);
    private static final Key UPTIME = Table.USAGE.key().with("u");
    private static final Key SIGHTINGS = Table.USAGE.key().with("f");
    private static final Key REGRESSIONS = Table.USAGE.key().with("b");
    private static final int ROWS_A_BATCH = 1000;

    /// A date that is always in the future, so that its age is always measured by uptime.
    private static final Instant UNDATED = Instant.parse("9999-01-01T00:00:00Z");

    private static final long NOT_BEHIND = -1;

    /// @param millis how long the store has run, on any gateway
    /// @param ticks rises with each write, so that a gateway notices another's and no time counts twice
    /// @param latest the latest time that a clock has shown, unless that has been given up as wrong
    /// @param latestAt the uptime at which the clock was first seen behind `latest`, or -1 if it was not behind
    @StoredRecord(version = 1)
    record Uptime(long millis, long ticks, long latest, long latestAt) {
        Uptime next(long uptime, long clock) {
            long since = latestAt == NOT_BEHIND ? uptime : latestAt;
            boolean doubted = clock < latest && uptime - since < SafetyTimings.CLOCK_BEHIND_LIMIT.toMillis();
            return new Uptime(uptime, ticks + 1, doubted ? latest : clock, doubted ? since : NOT_BEHIND);
        }

        Uptime having(long shown) {
            return shown > latest ? new Uptime(millis, ticks, shown, NOT_BEHIND) : this;
        }
    }

    /// The uptime at which a date was first seen.
    @StoredRecord(version = 1)
    record Sighting(long millis) {}

    private record Written(Uptime uptime, long nanoTime) {}

    private record ClockReading(Instant shown, long nanoTime) {}

    private final Host host;
    private final Catalog catalog;
    private final StoreClock clock;
    private final Lock ticking = new ReentrantLock();
    private volatile @Nullable Written written;
    private volatile @Nullable ClockReading lastReading;

    public Ages(Host host, Catalog catalog) {
        this.host = host;
        this.catalog = catalog;
        this.clock = new StoreClock(host);
    }

    public StoreClock clock() {
        return clock;
    }

    /// The age of a thing with this date. Read `now` after the date, and use no other reading of the clock, which may
    /// be corrected between two readings.
    ///
    /// @param name distinguishes the thing from others of the same date
    public Duration of(String name, Instant date, Instant now) {
        if (date.isAfter(now)) {
            return sinceFirstMet(name, date);
        }
        Duration byClock = Duration.between(date, now);
        OptionalLong ended = regressions(catalog).endFor(date.toEpochMilli());
        return ended.isEmpty() ? byClock : Comparators.min(byClock, uptimeSince(ended.getAsLong()));
    }

    /// Whether a thing with this date is at least this old.
    public boolean passed(String name, Instant date, Duration wait) {
        return of(name, date, host.now()).compareTo(wait) >= 0;
    }

    private Duration sinceFirstMet(String name, Instant date) {
        Key key = key(name, date);
        Sighting first = catalog.read(key, Sighting.class);
        if (first == null) {
            tick(Instant.EPOCH, key);
            return Duration.ZERO;
        }
        return uptimeSince(first.millis());
    }

    private Duration uptimeSince(long millis) {
        return Duration.ofMillis(Math.max(0, millis(catalog.read(UPTIME, Uptime.class)) - millis));
    }

    /// The clock's reading, as a date that clients see. If the clock has gone back, that is noted first.
    public Instant date() {
        ClockReading last = lastReading;
        long nanoTime = host.nanoTime();
        Instant now = host.now();
        if (last != null
                && !now.isBefore(last.shown())
                && !now.isAfter(last.shown().plus(SafetyTimings.CLOCK_CHECK_INTERVAL))
                && !host.passed(last.nanoTime(), SafetyTimings.CLOCK_CHECK_INTERVAL)) {
            return now;
        }
        Uptime uptime = catalog.read(UPTIME, Uptime.class);
        long saved = uptime == null ? 0 : uptime.latest();
        long latest = Math.max(saved, last == null ? 0 : last.shown().toEpochMilli());
        if (now.plus(SafetyTimings.CLOCK_STEP_TOLERANCE).toEpochMilli() < latest) {
            // A row of its own, since a write of the uptime loses what another gateway has counted.
            Transaction.run(catalog, transaction -> {
                transaction.put(
                        REGRESSIONS,
                        regressions(transaction)
                                .with(
                                        now.toEpochMilli(),
                                        now.plus(SafetyTimings.CLOCK_CHECK_INTERVAL)
                                                .toEpochMilli()));
                return true;
            });
            if (latest > saved) {
                tick(Instant.ofEpochMilli(latest), null);
            }
        }
        lastReading = new ClockReading(now, nanoTime);
        return now;
    }

    private static ClockRegressions regressions(Lookup rows) {
        return requireNonNullElse(rows.read(REGRESSIONS, ClockRegressions.class), ClockRegressions.NONE);
    }

    /// The date to store for a wait that begins now. A clock that has gone back may be corrected later, which would end
    /// the wait at once. So it then returns a date that is always measured by uptime, even after a recovery.
    public Instant stamp() {
        Instant now = date();
        Uptime uptime = catalog.read(UPTIME, Uptime.class);
        return uptime != null && now.toEpochMilli() < uptime.latest() ? UNDATED : now;
    }

    /// Drops the sighting of a deleted thing whose date came from [#stamp].
    public void forget(String name, Instant date) {
        if (date.isAfter(host.now())) {
            catalog.apply(new Batch().write(key(name, date), null));
        }
    }

    /// Saves the uptime, and drops the sightings of dates that are no longer in the future. One gateway calls it every
    /// few minutes.
    public void keep() {
        tick(Instant.EPOCH, null);
        Key come = SIGHTINGS.withLong(Math.max(0, host.now().toEpochMilli()));
        for (List<Row> rows : Iterables.partition(catalog.rows(SIGHTINGS, come), ROWS_A_BATCH)) {
            Batch batch = new Batch();
            rows.forEach(row -> batch.write(row.key(), null));
            catalog.apply(batch);
        }
    }

    /// Counts from now on, and notes what the clock shows.
    ///
    /// @param shown a time that the store's clock has shown, for a catalog that has no uptime yet
    public void start(Instant shown) {
        tick(catalog.get(UPTIME) == null ? shown : Instant.EPOCH, null);
    }

    /// Saves the uptime that this gateway has counted, if any.
    public void save() {
        if (written != null) {
            tick(Instant.EPOCH, null);
        }
    }

    /// @param shown a time that the clock has shown, and the row may not know of
    private void tick(Instant shown, @Nullable Key sighted) {
        ticking.lock();
        try {
            Uptime saved = Transaction.run(catalog, transaction -> {
                Uptime was =
                        requireNonNullElse(transaction.read(UPTIME, Uptime.class), new Uptime(0, 0, 0, NOT_BEHIND));
                Uptime next = was.having(shown.toEpochMilli())
                        .next(millis(was), host.now().toEpochMilli());
                transaction.put(UPTIME, next);
                ClockRegressions open = regressions(transaction);
                ClockRegressions ended = open.endedBy(next.millis() + SafetyTimings.CLOCK_CHECK_INTERVAL.toMillis());
                if (!ended.equals(open)) {
                    transaction.put(REGRESSIONS, ended);
                }
                if (sighted != null && transaction.get(sighted) == null) {
                    transaction.put(sighted, new Sighting(next.millis()));
                }
                return next;
            });
            written = new Written(saved, host.nanoTime());
        } catch (StoreException e) {
            // Safe to ignore: it only makes waits longer, and a full disk must not stop the collection that would free
            // it.
            LOG.debug("The uptime is not saved.", e);
        } finally {
            ticking.unlock();
        }
    }

    /// The stored uptime, plus the time since the row was written if this gateway wrote it.
    private long millis(@Nullable Uptime stored) {
        Written own = written;
        Duration unsaved = own != null && own.uptime().equals(stored) ? host.since(own.nanoTime()) : Duration.ZERO;
        return (stored == null ? 0 : stored.millis()) + unsaved.toMillis();
    }

    private static Key key(String name, Instant date) {
        return SIGHTINGS
                .withLong(date.toEpochMilli())
                .with(Hashing.sha256().hashString(name, UTF_8).asBytes());
    }
}
