package strew.store.history;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import strew.store.access.PastAccounts;
import strew.store.catalog.Batch;
import strew.store.catalog.Key;
import strew.store.catalog.Records;
import strew.store.catalog.Row;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.usage.StoreClock;

/// The earlier values of all that describes buckets, users, tenants and tokens, so that a recovery can undo its
/// changes. Objects have a history of their own.
public final class UndoLog {
    private static final List<Key> COVERED = List.of(
            Table.BUCKET.key(),
            Table.BUCKET_SETTING.key(),
            Table.POLICY.key(),
            Table.LIFECYCLE.key(),
            Table.USER.key(),
            Table.ACCESS_KEY.key(),
            Table.TENANT.key(),
            Table.TOKEN.key(),
            PastAccounts.REMOVED_USERS,
            PastAccounts.REMOVED_TENANTS);

    /// How much history a client may give one row without room for it. So a rule or a policy can be changed on full
    /// clouds, and yet no flood of changes can use up the journal's reserve.
    private static final int BYTES_WITHOUT_ROOM = 4 << 10;

    private static final int ENTRIES_COUNTED = 128;

    /// @param value what the row held until that time, or null if it was absent
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    @StoredRecord(version = 1)
    record Entry(long time, byte @Nullable [] value) {}

    /// A test of an entry's order in the journal, and its time.
    interface Dated {
        boolean test(long order, long time);
    }

    private final Ledger ledger;
    private final StoreClock clock;

    public UndoLog(Ledger ledger, StoreClock clock) {
        this.ledger = ledger;
        this.clock = clock;
    }

    /// Adds an entry for each covered row that a finished transaction changes.
    public void record(Transaction transaction) {
        Batch batch = transaction.batch();
        List<Key> changed = batch.writes().keySet().stream()
                .filter(row -> isCovered(row) && matters(batch, row))
                .toList();
        if (changed.isEmpty() || dropsRemovedBucket(batch) || ledger.readOnly()) {
            return;
        }
        long order = Ledger.lastTransaction(transaction);
        long time = clock.now().toEpochMilli();
        for (Key row : changed) {
            byte[] entry = Records.encode(new Entry(time, batch.expected().get(row)));
            byte[] value = batch.writes().get(row);
            if (value != null && clientsMaySet(batch, row) && historyBytes(row) > BYTES_WITHOUT_ROOM) {
                ledger.requireRoom(2L * (entry.length + value.length));
            }
            transaction.insert(entriesOf(row).withLong(order), entry);
        }
    }

    private static boolean isCovered(Key row) {
        return row.journalled() && COVERED.stream().anyMatch(row::startsWith);
    }

    /// A bucket's keys and pool are never undone. So the write that winds a spent key adds no entry.
    private static boolean matters(Batch batch, Key row) {
        byte[] before = batch.expected().get(row);
        byte[] after = batch.writes().get(row);
        if (!Table.BUCKET.holds(row) || before == null || after == null) {
            return !Arrays.equals(before, after);
        }
        BucketRecord was = bucket(before);
        return !bucket(after)
                .withKeys(was.keys())
                .inPool(was.pool(), was.moving())
                .equals(was);
    }

    private static boolean clientsMaySet(Batch batch, Key row) {
        if (!Table.BUCKET.holds(row)) {
            return Table.BUCKET_SETTING.holds(row) || Table.LIFECYCLE.holds(row);
        }
        byte[] before = batch.expected().get(row);
        return before != null
                && !bucket(before)
                        .keeping()
                        .equals(bucket(requireNonNull(batch.writes().get(row))).keeping());
    }

    private static BucketRecord bucket(byte[] value) {
        return Records.decode(value, BucketRecord.class);
    }

    /// The settings that expire with a removed bucket are past undoing.
    private static boolean dropsRemovedBucket(Batch batch) {
        Set<Key> rows = batch.writes().keySet();
        return rows.stream().anyMatch(Table.REMOVED_BUCKET::holds)
                && rows.stream().noneMatch(Table.BUCKET::holds);
    }

    private long historyBytes(Key row) {
        Key entries = entriesOf(row);
        return ledger.local().scan(entries, entries.end(), ENTRIES_COUNTED).stream()
                .mapToLong(entry -> entry.key().bytes().length + entry.value().length)
                .sum();
    }

    /// The prefix of one row's entries, which are in the journal's order.
    private static Key entriesOf(Key row) {
        return Table.UNDO.key().withInt(row.bytes().length).with(row.bytes());
    }

    /// The row that an entry is about.
    static Key rowOf(Row entry) {
        byte[] key = entry.key().bytes();
        return new Key(Arrays.copyOfRange(key, 1 + Integer.BYTES, key.length - Long.BYTES));
    }

    static long orderOf(Row entry) {
        byte[] key = entry.key().bytes();
        return ByteBuffer.wrap(key).getLong(key.length - Long.BYTES);
    }

    static long timeOf(Row entry) {
        return entry.as(Entry.class).time();
    }

    /// Accepts the entries that `past` does, and all that come before those in the journal. Gateways' clocks differ,
    /// so by times alone an access key could outlast its user.
    static Predicate<Row> upTo(View catalog, Dated past) {
        Predicate<Row> isPast = entry -> past.test(orderOf(entry), timeOf(entry));
        long last = Streams.stream(catalog.rows(Table.UNDO.key()))
                .filter(isPast)
                .mapToLong(UndoLog::orderOf)
                .max()
                .orElse(-1);
        return isPast.or(entry -> orderOf(entry) < last);
    }
}
