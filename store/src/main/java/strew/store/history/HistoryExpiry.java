package strew.store.history;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import strew.store.Progress;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.cluster.ClusterLock;
import strew.store.config.SafetyTimings;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.objects.ObjectRecord;
import strew.store.objects.RemovedBucketRecord;
import strew.store.objects.RemovedRows;
import strew.store.usage.StoreClock;

/// Drops what has been in history for longer than the grace period. Collection then finds its chunks dead.
public final class HistoryExpiry {
    private static final String NAME = "history's expiry";
    private static final int ROWS_A_TRANSACTION = 500;
    private static final int UNDO_ENTRIES_A_TRANSACTION = 50;
    private static final int PARTS_A_TRANSACTION = 10_000;

    /// How many versions expired, and their bytes.
    public record Expired(long versions, long bytes) {
        public static final Expired NONE = new Expired(0, 0);

        Expired plus(ObjectRecord removed) {
            return removed.hasContent() ? new Expired(versions + 1, bytes + removed.size()) : this;
        }
    }

    private final Ledger ledger;
    private final StoreClock clock;
    private final Horizon horizon;
    private final ClusterLock rewinds;

    /// `rewinds` is the lock that a rewind holds.
    public HistoryExpiry(Ledger ledger, StoreClock clock, Horizon horizon, ClusterLock rewinds) {
        this.ledger = ledger;
        this.clock = clock;
        this.horizon = horizon;
        this.rewinds = rewinds;
    }

    /// What is older than `grace` now. Nothing is while the clock is in doubt, unless `grace` is zero.
    public Cutoff cutoff(Duration grace) {
        return grace.isZero()
                ? new Cutoff(clock.now(), ledger.lastTransaction())
                : new Cutoff(clock.atLeastAgo(grace).orElse(null), 0);
    }

    /// Drops the notes of rewinds that were cut short, which hold names. Without history none can be finished.
    public void forgetUnfinishedRewinds(Progress progress) {
        var _ = rewinds.take(NAME, progress, () -> {
            for (BucketRecord bucket : BucketRecord.all(ledger.local())) {
                ledger.commitChangeLocally(transaction -> transaction.delete(OpenRewind.key(bucket)));
            }
            return true;
        });
    }

    /// Parts history into what expires and what stays.
    public final class Cutoff {
        private final @Nullable Instant time;
        private final long order;

        /// Rows of a lower `order` expire whatever their time, so a grace of zero needs no clock.
        private Cutoff(@Nullable Instant time, long order) {
            this.time = time;
            this.order = order;
        }

        public boolean covers(Key row, ObjectRecord removed) {
            return covers(RemovedRows.orderOf(row), removed.removedAt());
        }

        private boolean covers(long rowOrder, long removedAt) {
            return rowOrder < order || (time != null && timeOf(removedAt).isBefore(time));
        }

        /// What [#expire] would drop.
        public Expired measure() {
            Expired expired = Expired.NONE;
            for (Row row : ledger.local().rows(Table.REMOVED.key())) {
                ObjectRecord removed = row.as(ObjectRecord.class);
                expired = covers(row.key(), removed) ? expired.plus(removed) : expired;
            }
            return expired;
        }

        /// Waits for a rewind that is running, which may need the oldest rows.
        public Expired expire(Progress progress) {
            Instant least = time;
            return least == null ? Expired.NONE : rewinds.take(NAME, progress, () -> expire(least, progress));
        }

        private Expired expire(Instant least, Progress progress) {
            ledger.commitChangeLocally(transaction -> horizon.raise(transaction, least));
            Expired expired = Expired.NONE;
            List<Key> batch = new ArrayList<>();
            long parts = 0;
            long seen = 0;
            for (Row row : ledger.local().rows(Table.REMOVED.key())) {
                progress.step("expiring history", seen++, 0);
                ObjectRecord removed = row.as(ObjectRecord.class);
                if (covers(row.key(), removed)) {
                    expired = expired.plus(removed);
                } else if (!inFuture(removed.removedAt())) {
                    continue;
                }
                batch.add(row.key());
                parts += removed.joinedParts();
                if (batch.size() == ROWS_A_TRANSACTION || parts >= PARTS_A_TRANSACTION) {
                    settle(batch);
                    parts = 0;
                }
            }
            settle(batch);
            ledger.local().rows(Table.REMOVED_BUCKET.key()).forEach(this::settleBucket);
            expireUndoLog();
            ledger.flush();
            return expired;
        }

        /// Drops the rows that are covered. The others were dated by a clock that ran ahead, and count from now.
        private void settle(List<Key> rows) {
            while (!rows.isEmpty()) {
                int done = ledger.commitDeletesLocally((transaction, mayGoOn) -> settle(transaction, rows, mayGoOn));
                rows.subList(0, done).clear();
            }
        }

        /// Gives how many of the rows it has dealt with.
        private int settle(Transaction transaction, List<Key> rows, BooleanSupplier mayGoOn) {
            transaction.prefetch(rows);
            long latest = 0;
            int done = 0;
            do {
                Key row = rows.get(done++);
                ObjectRecord removed = transaction.read(row, ObjectRecord.class);
                if (removed != null && covers(row, removed)) {
                    RemovedRows.drop(transaction, row, removed);
                    latest = Math.max(latest, timeOf(removed.removedAt()).toEpochMilli());
                } else if (removed != null) {
                    transaction.put(row, removed.removedAt(clock.now().toEpochMilli()));
                }
            } while (done < rows.size() && mayGoOn.getAsBoolean());
            passed(transaction, Instant.ofEpochMilli(latest));
            return done;
        }

        private void expireUndoLog() {
            View catalog = ledger.local();
            Iterable<Row> covered =
                    Iterables.filter(catalog.rows(Table.UNDO.key()), UndoLog.upTo(catalog, this::covers)::test);
            for (List<Row> entries : Iterables.partition(covered, UNDO_ENTRIES_A_TRANSACTION)) {
                ledger.commitLocallyIfRoom(transaction -> {
                    transaction.prefetch(Lists.transform(entries, Row::key));
                    for (Row entry : entries) {
                        transaction.delete(entry.key());
                        if (covers(UndoLog.orderOf(entry), UndoLog.timeOf(entry))) {
                            passed(transaction, timeOf(UndoLog.timeOf(entry)));
                        }
                    }
                    return true;
                });
            }
        }

        private void settleBucket(Row row) {
            RemovedBucketRecord removed = row.as(RemovedBucketRecord.class);
            if (covers(RemovedBucketRecord.orderOf(row.key()), removed.time())) {
                ledger.commitChangeLocally(transaction -> {
                    if (Arrays.equals(transaction.get(row.key()), row.value())
                            && removed.drop(transaction, row.key())) {
                        passed(transaction, timeOf(removed.time()));
                    }
                });
            } else if (inFuture(removed.time())) {
                ledger.commitChangeLocally(transaction -> {
                    if (Arrays.equals(transaction.get(row.key()), row.value())) {
                        transaction.put(
                                row.key(),
                                new RemovedBucketRecord(
                                        removed.bucket(), clock.now().toEpochMilli(), removed.by()));
                    }
                });
            }
        }
    }

    /// Raises the horizon past a removal that has been dropped, unless that was dated in the future.
    private void passed(Transaction transaction, Instant removal) {
        horizon.raise(transaction, Comparators.min(removal.plusMillis(1), latestPlausible()));
    }

    private boolean inFuture(long recorded) {
        return timeOf(recorded).isAfter(latestPlausible());
    }

    private Instant latestPlausible() {
        return clock.now().plus(SafetyTimings.CLOCK_STEP_TOLERANCE);
    }

    private Instant timeOf(long recorded) {
        return clock.corrected(Instant.ofEpochMilli(recorded));
    }
}
