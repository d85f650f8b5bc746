package strew.store.journal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Records;
import strew.store.catalog.Row;
import strew.store.catalog.Snapshot;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.journal.log.CheckpointManifest;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.RowChange;
import strew.store.journal.log.Segment;
import strew.store.journal.log.SegmentId;

/// Keeps transactions' changes until the journal has them. An instance belongs to the gateway that ships.
final class Outbox {
    private static final Key PREFIX = Table.OUTBOX.key();
    private static final int ENTRIES_AT_ONCE = 32;

    /// The number of the latest transaction.
    static final Key LAST = Table.LOCAL.key().with("last");

    /// One transaction's journalled changes, and those that undo it.
    ///
    /// @param saved how many bytes of its segment it may save by compressing. Version 1 lacks it
    @StoredRecord(version = 2)
    record Entry(List<RowChange> redo, List<RowChange> undo, Integer saved) {
        Entry {
            saved = Objects.requireNonNullElse(saved, 0);
        }
    }

    /// @param growth the bytes that its transactions add to the catalog, less those that they free
    /// @param saved the bytes that its transactions may save by compressing
    record Next(Segment segment, long growth, int saved) {}

    private final Catalog catalog;
    private final long swaps;
    private final Lock lock = new ReentrantLock();
    private volatile JournalState state;
    private volatile byte @Nullable [] saved;
    private volatile boolean outdated;

    Outbox(Catalog catalog) {
        this.catalog = catalog;
        this.swaps = catalog.swaps();
        this.saved = catalog.get(JournalState.KEY);
        this.state = JournalState.load(_ -> saved);
    }

    JournalState state() {
        return state;
    }

    /// Whether the catalog's state is no longer this one, as after a change whose outcome was never learnt.
    boolean outdated() {
        return outdated;
    }

    long backlog() {
        return catalog.tally(LAST) - state.head().transaction();
    }

    /// Runs a transaction, with an entry for its journalled changes.
    static <T> T transact(Catalog catalog, Function<Transaction, T> work) {
        return Transaction.run(catalog, transaction -> {
            T result = work.apply(transaction);
            Entry entry = entryFor(transaction.batch());
            if (!entry.redo().isEmpty()) {
                transaction.batch().append(LAST, PREFIX, Records.encode(entry));
            }
            return result;
        });
    }

    /// What a transaction adds to its segment and to the next checkpoint, or 0 if it shrinks the catalog and leaves
    /// history alone.
    static long cost(Transaction transaction) {
        Entry entry = entryFor(transaction.batch());
        long growth = growth(entry);
        return growth < 0 && entry.redo().stream().noneMatch(Outbox::isHistory)
                ? 0
                : Math.max(0, growth) + weight(entry);
    }

    /// Whether it only drops rows, or moves them into history, where they grow a little.
    static boolean onlyRemoves(Transaction transaction) {
        Entry entry = entryFor(transaction.batch());
        return 2 * growth(entry) < intoHistory(entry);
    }

    /// About how many bytes of a segment it takes so far.
    static long weight(Transaction transaction) {
        return weight(entryFor(transaction.batch()));
    }

    private static long intoHistory(Entry entry) {
        return rowBytes(entry.redo().stream().filter(Outbox::isHistory).toList());
    }

    private static boolean isHistory(RowChange change) {
        Key key = new Key(change.key());
        return Table.REMOVED.holds(key) || Table.REMOVED_PARTS.holds(key);
    }

    private static Entry entryFor(Batch batch) {
        List<Key> keys =
                batch.writes().keySet().stream().filter(Key::journalled).toList();
        List<RowChange> redo = changes(keys, batch.writes());
        return new Entry(redo, changes(keys, batch.expected()), batch.compressible() ? savedByCompressing(redo) : 0);
    }

    /// On their own, so that the figure says nothing of the segment's other transactions.
    private static int savedByCompressing(List<RowChange> changes) {
        byte[] plain = Records.encode(new CheckpointManifest.Rows(changes));
        return (int) Math.max(0, weight(changes) - JournalClouds.compress(plain).length);
    }

    private static long weight(List<RowChange> changes) {
        return changes.stream().mapToLong(RowChange::weight).sum();
    }

    /// What it takes of a segment.
    private static long weight(Entry entry) {
        return weight(entry.redo()) - entry.saved();
    }

    /// A checkpoint compresses the rows at least as well.
    private static long growth(Entry entry) {
        long plain = rowBytes(entry.redo()) - rowBytes(entry.undo());
        return entry.saved() == 0 ? plain : plain * weight(entry) / weight(entry.redo());
    }

    private static List<RowChange> changes(List<Key> keys, Map<Key, byte @Nullable []> values) {
        return keys.stream()
                .map(key -> new RowChange(key.bytes(), values.get(key)))
                .toList();
    }

    /// A snapshot, and the number of the last transaction in it.
    record Cut(Snapshot snapshot, long transaction) {}

    /// Fails if the catalog's journal state is not this instance's, since transaction numbers could then differ.
    Cut cut() {
        lock.lock();
        try {
            Snapshot snapshot = catalog.snapshot();
            try {
                // After a failover, a new epoch ends the leases of any gateway that still reads the old server.
                if (!Arrays.equals(snapshot.get(JournalState.KEY), saved) || catalog.swaps() != swaps) {
                    outdated = true;
                    throw overtaken();
                }
                return new Cut(snapshot, snapshot.tally(LAST));
            } catch (RuntimeException e) {
                snapshot.close();
                throw e;
            }
        } finally {
            lock.unlock();
        }
    }

    /// The catalog as the journal has it. Call it before any transaction runs.
    ///
    /// Undoes the unshipped transactions, takes a snapshot, and redoes them. A crash in between changes nothing,
    /// since the outbox stays and the next start does the same.
    Snapshot shippedSnapshot() {
        long last = catalog.tally(LAST);
        for (long number = last; number > state.head().transaction(); number--) {
            catalog.apply(RowChange.batch(entry(number).undo()));
        }
        Snapshot snapshot = catalog.snapshot();
        for (long number = state.head().transaction() + 1; number <= last; number++) {
            catalog.apply(RowChange.batch(entry(number).redo()));
        }
        return snapshot;
    }

    /// The last segment that was sealed, unless it is known to have landed. Call it before the shipper starts.
    @Nullable
    UnconfirmedSegment unconfirmedSegment() {
        NavigableSet<Key> keys = new TreeSet<>();
        for (long number = state.head().transaction() + 1;
                number <= state.sealed().transaction();
                number++) {
            entry(number).redo().forEach(change -> keys.add(new Key(change.key())));
        }
        return keys.isEmpty() ? null : new UnconfirmedSegment(state.sealed(), keys);
    }

    /// The segment after the head: whole transactions, up to `upTo` or to about `maxBytes`.
    Next nextSegment(long upTo, int maxBytes) {
        SegmentId head = state.head();
        List<RowChange> changes = new ArrayList<>();
        long number = head.transaction();
        long growth = 0;
        int saved = 0;
        Iterator<Entry> entries = Collections.emptyIterator();
        for (long bytes = 0; number < upTo && bytes < maxBytes; ) {
            if (!entries.hasNext()) {
                entries = entries(number + 1, upTo);
            }
            number++;
            Entry entry = entries.next();
            changes.addAll(entry.redo());
            bytes += weight(entry.redo());
            saved += entry.saved();
            growth += growth(entry);
        }
        return new Next(new Segment(head, number, changes), growth, saved);
    }

    private static long rowBytes(List<RowChange> changes) {
        return changes.stream()
                .filter(change -> change.value() != null)
                .mapToLong(RowChange::weight)
                .sum();
    }

    /// Changes the state durably, and drops the entries that its head has passed.
    void update(UnaryOperator<JournalState> change) {
        lock.lock();
        try {
            JournalState next = change.apply(state);
            Batch batch = next.save(new Batch().expect(JournalState.KEY, saved));
            for (long number = state.head().transaction() + 1;
                    number <= next.head().transaction();
                    number++) {
                batch.write(PREFIX.withLong(number), null);
            }
            if (!catalog.apply(batch)) {
                outdated = true;
                throw overtaken();
            }
            saved = batch.writes().get(JournalState.KEY);
            state = next;
        } finally {
            lock.unlock();
        }
        catalog.sync();
    }

    /// Rewords a lost lease if the higher epoch came from this same catalog, since its advice to recover would then be
    /// wrong.
    StoreException explain(StoreException failure) {
        if (failure.detail() != StoreException.Detail.SUPERSEDED) {
            return failure;
        }
        lock.lock();
        try {
            return catalog.apply(new Batch().expect(JournalState.KEY, saved)) ? failure : overtaken();
        } catch (StoreException e) {
            return e;
        } finally {
            lock.unlock();
        }
    }

    /// The next few from `first`, up to `last`.
    private Iterator<Entry> entries(long first, long last) {
        List<Row> rows = catalog.scan(PREFIX.withLong(first), PREFIX.withLong(last + 1), ENTRIES_AT_ONCE);
        // Entries go from the front, so any gap shows there.
        if (rows.isEmpty() || !rows.getFirst().key().equals(PREFIX.withLong(first))) {
            outdated = true;
            throw overtaken();
        }
        return Iterators.transform(rows.iterator(), row -> row.as(Entry.class));
    }

    static StoreException overtaken() {
        return new StoreException(StoreException.Reason.UNAVAILABLE, "The journal's shipper is changing.");
    }

    private Entry entry(long number) {
        return requireNonNull(catalog.read(PREFIX.withLong(number), Entry.class));
    }
}
