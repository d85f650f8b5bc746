package strew.store.usage;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Streams;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Records;
import strew.store.catalog.Row;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;

/// Keeps the figures across restarts, in rows that are not journalled: an idle store must not write to its clouds.
public final class UsageHistory {
    private static final Key DAYS = Table.USAGE.key().with("d");
    private static final Key SIZES = Table.USAGE.key().with("s");
    private static final Key DEBT = Table.USAGE.key().with("r");
    private static final int DAYS_KEPT = 400;
    private static final Duration HOURLY_FOR = Duration.ofDays(7);
    private static final Duration DAILY_FOR = Duration.ofDays(365);
    private static final Duration SPARSE_FOR = Duration.ofDays(3653);
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration DAY = Duration.ofDays(1);
    private static final Duration SPARSE = Duration.ofDays(28);

    @StoredRecord(version = 1)
    record Size(long time, long objects, long logicalBytes, long storedBytes) {}

    @StoredRecord(version = 1)
    record Debt(long since) {}

    private final Catalog catalog;
    private final BooleanSupplier keepsTime;
    private Totals entered = Totals.NONE;
    private @Nullable Debt debt;

    /// @param keepsTime true on one gateway at a time, so that the gateways' traffic is summed but their running time
    ///     is not
    public UsageHistory(Catalog catalog, BooleanSupplier keepsTime) {
        this.keepsTime = keepsTime;
        this.catalog = catalog;
        this.debt = catalog.read(DEBT, Debt.class);
    }

    /// Adds what `totals` has gained since the last call to today's row, and keeps the hour's first sample.
    public synchronized void record(Totals totals, Sample sample) {
        Instant now = sample.time();
        Key today = DAYS.withLong(slot(now, DAY));
        Debt owed = debt;
        Transaction.run(catalog, transaction -> {
            Totals before = requireNonNullElse(transaction.read(today, Totals.class), Totals.NONE);
            transaction.put(today, gained(totals).plus(before, 1));
            transaction.write(DEBT, owed == null ? null : Records.encode(owed));
            Key hour = SIZES.withLong(slot(now, HOUR));
            if (transaction.get(hour) == null) {
                transaction.put(
                        hour,
                        new Size(now.getEpochSecond(), sample.objects(), sample.logicalBytes(), sample.storedBytes()));
                thin(transaction.batch(), now);
            }
            return true;
        });
        entered = totals;
    }

    /// Includes what `totals` has gained and is not entered yet.
    public synchronized Totals lastDays(int days, Totals totals, Instant now) {
        long today = slot(now, DAY);
        return catalog.scan(DAYS.withLong(Math.max(0, today - days + 1)), DAYS.withLong(today + 1), DAYS_KEPT).stream()
                .map(row -> row.as(Totals.class))
                .reduce(gained(totals), (sum, day) -> sum.plus(day, 1));
    }

    public List<Sample> history() {
        return Streams.stream(catalog.rows(SIZES))
                .map(row -> row.as(Size.class))
                .map(size -> new Sample(
                        Instant.ofEpochSecond(size.time()), size.objects(), size.logicalBytes(), size.storedBytes()))
                .toList();
    }

    /// Notes whether any repair is outstanding, and returns since when. Only [#record] saves that, so monitoring works
    /// on a full disk.
    public synchronized @Nullable Instant repairOwedSince(boolean owed, Instant now) {
        if (!owed) {
            debt = null;
            return null;
        }
        if (debt == null || debt.since() > now.toEpochMilli()) { // A clock that ran ahead must not put off the alert.
            debt = new Debt(now.toEpochMilli());
        }
        return Instant.ofEpochMilli(debt.since());
    }

    private Totals gained(Totals totals) {
        Totals gain = totals.plus(entered, -1);
        return keepsTime.getAsBoolean()
                ? gain
                : new Totals(0, gain.writtenBytes(), gain.newBytes(), gain.readBytes(), gain.clouds());
    }

    private void thin(Batch batch, Instant now) {
        Key firstDay = DAYS.withLong(Math.max(0, slot(now, DAY) - DAYS_KEPT + 1));
        catalog.scan(DAYS, firstDay, DAYS_KEPT).forEach(row -> batch.write(row.key(), null));
        Instant kept = Instant.EPOCH;
        for (Row row : catalog.rows(SIZES)) {
            Instant time = Instant.ofEpochSecond(row.as(Size.class).time());
            Duration age = Duration.between(time, now);
            Duration step = age.compareTo(DAILY_FOR) > 0 ? SPARSE : age.compareTo(HOURLY_FOR) > 0 ? DAY : HOUR;
            if (age.compareTo(SPARSE_FOR) > 0 || slot(time, step) == slot(kept, step)) {
                batch.write(row.key(), null);
            } else {
                kept = time;
            }
        }
    }

    private static long slot(Instant time, Duration step) {
        return time.getEpochSecond() / step.toSeconds();
    }
}
