package strew.store.history;

import com.google.common.collect.Comparators;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.config.SafetyTimings;
import strew.store.usage.StoreClock;

/// The earliest time that history reaches. It rises in the transaction that drops a row, so no rewind misses one.
public final class Horizon {
    private static final Key KEY = Table.SETTING.key().with("history");

    @StoredRecord(version = 1)
    record Stored(long earliest) {}

    private final StoreClock clock;

    public Horizon(StoreClock clock) {
        this.clock = clock;
    }

    /// A store that has never kept history has none before now.
    public Instant in(Lookup catalog) {
        Stored stored = catalog.read(KEY, Stored.class);
        Instant now = clock.now();
        Instant earliest = stored == null ? now : Instant.ofEpochMilli(stored.earliest());
        // It is not a date that the clock gave, so a correction could move a true one back.
        return earliest.isAfter(now) ? Comparators.min(now, clock.corrected(earliest)) : earliest;
    }

    /// Begins history, unless the store has one.
    public void begin(Transaction transaction) {
        if (transaction.get(KEY) == null) {
            raise(transaction, Instant.EPOCH);
        }
    }

    /// Also brings back a horizon that a wrong clock left in the future.
    void raise(Transaction transaction, Instant least) {
        transaction.put(KEY, new Stored(Comparators.max(in(transaction), least).toEpochMilli()));
    }

    /// Fails unless history has all that happened since `at`.
    public void require(Lookup catalog, Instant at) {
        Instant earliest = in(catalog).truncatedTo(ChronoUnit.MILLIS);
        Instant now = clock.now().truncatedTo(ChronoUnit.MILLIS);
        boolean future = at.isAfter(now.plus(SafetyTimings.CLOCK_STEP_TOLERANCE));
        if (future || at.isBefore(earliest)) {
            throw StoreException.refused(
                    "%s is %s. History reaches from %s to now, which is %s.",
                    at, future ? "in the future" : "too long ago", earliest, now);
        }
    }
}
