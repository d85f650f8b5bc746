package strew.store.journal;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.catalog.Transaction;
import strew.store.journal.log.JournalClouds;

/// Lets a transaction add to the catalog only while the clouds' reserves cover its segment and the next checkpoint.
///
/// The journal is in order, so one segment with no room would block every delete behind it. A transaction that only
/// drops other rows than those of history always passes: its segment takes less than the next checkpoint saves.
final class Admission {
    // The least reserve holds as many segments of this size as make a checkpoint due.
    private static final long BYTES_WITHOUT_ROOM = 6 << 10;
    private static final long LEAST_STALE = 16 << 10;
    private static final long LEAST_UNSHIPPED = 256 << 10;
    // The shipper reads many transactions at once, and they must fit a small heap.
    private static final long MOST_UNSHIPPED = 2 << 20;

    private final JournalClouds clouds;
    private final LongSupplier checkpointRoom;
    // The costs of the transactions under way, of those that nobody has flushed, and of those that `room` lacks.
    private final AtomicLong running = new AtomicLong();
    private final AtomicLong unshipped = new AtomicLong();
    private final AtomicLong uncounted = new AtomicLong();
    private final Lock deleting = new ReentrantLock();
    private volatile long room = -1;

    Admission(JournalClouds clouds, LongSupplier checkpointRoom) {
        this.clouds = clouds;
        this.checkpointRoom = checkpointRoom;
    }

    /// @param commit runs a transaction, and returns when it is on the clouds
    <T> T commit(Function<Transaction, T> work, Function<Function<Transaction, T>, T> commit) {
        return run(work, Outbox::cost, commit, uncounted);
    }

    /// @param commitLocally runs a transaction, and does not wait for the clouds
    /// @param flush is called now and then, so that a long job needs no large reserve
    <T> T commitLocally(
            Function<Transaction, T> work, Function<Function<Transaction, T>, T> commitLocally, Runnable flush) {
        T result = run(work, Outbox::cost, commitLocally, unshipped);
        if (unshipped.get() > Math.clamp(room / 8, LEAST_UNSHIPPED, MOST_UNSHIPPED)) {
            flush.run();
        }
        return result;
    }

    /// Runs deletes as any other transaction. If the clouds are full it runs only a few, without room for them, since
    /// nothing else could free any. Those take turns, so that a checkpoint can come between.
    ///
    /// @param waits whether to wait for the clouds also when they have room
    <T> T commitDeletes(Ledger.Deletes<T> work, boolean waits, Ledger ledger) {
        if (!clouds.full()) {
            // Only one that was refused may run again. Any other may have been applied.
            AtomicReference<@Nullable Transaction> unadmitted = new AtomicReference<>();
            Function<Transaction, T> all = transaction -> {
                T made = work.run(transaction, () -> true);
                unadmitted.set(transaction);
                return made;
            };
            UnaryOperator<T> admitted = made -> {
                unadmitted.set(null);
                return made;
            };
            try {
                return waits
                        ? commit(all, each -> ledger.commit(each.andThen(admitted)))
                        : commitLocally(all, each -> ledger.commitLocally(each.andThen(admitted)), ledger::flush);
            } catch (StoreException e) {
                Transaction refused = unadmitted.get();
                if (e.reason() != StoreException.Reason.FULL || refused == null || !Outbox.onlyRemoves(refused)) {
                    throw e;
                }
            }
        }
        deleting.lock();
        try {
            return run(
                    transaction -> work.run(transaction, () -> Outbox.weight(transaction) < BYTES_WITHOUT_ROOM),
                    transaction -> Outbox.onlyRemoves(transaction) ? 0 : Outbox.cost(transaction),
                    ledger::commit,
                    uncounted);
        } finally {
            deleting.unlock();
        }
    }

    /// Admits bytes that a transaction adds outside of [#commit].
    void charge(long cost) {
        admit(cost);
        uncounted.addAndGet(cost);
        running.addAndGet(-cost);
    }

    /// Runs a flush, after which the jobs' transactions so far are in the journal's own figures.
    void flush(Runnable flush) {
        long costs = unshipped.get();
        flush.run();
        if (costs > 0) {
            unshipped.updateAndGet(now -> Math.max(0, now - costs));
            uncounted.addAndGet(costs);
        }
    }

    private <T> T run(
            Function<Transaction, T> work,
            ToLongFunction<Transaction> cost,
            Function<Function<Transaction, T>, T> runner,
            AtomicLong then) {
        AtomicLong granted = new AtomicLong();
        // A transaction whose flush has failed is still in the outbox.
        AtomicLong counter = unshipped;
        try {
            T result = runner.apply(transaction -> {
                T made = work.apply(transaction);
                long more = cost.applyAsLong(transaction) - granted.get();
                if (more > 0) {
                    admit(more);
                    granted.addAndGet(more);
                }
                return made;
            });
            counter = then;
            return result;
        } finally {
            counter.addAndGet(granted.get());
            running.addAndGet(-granted.get());
        }
    }

    private void admit(long cost) {
        long underWay = running.addAndGet(cost);
        try {
            // Reading the figure may ask a shared catalog, so it is not done at every commit. But no reserve is
            // filled by an old one, which deletes may have left far too large.
            if (room < 0 || uncounted.get() > LEAST_STALE + room / 32 || !clouds.haveRoom(needed(underWay))) {
                uncounted.set(0);
                room = checkpointRoom.getAsLong();
                clouds.requireRoom(needed(underWay));
            }
        } catch (RuntimeException e) {
            running.addAndGet(-cost);
            throw e;
        }
    }

    private long needed(long underWay) {
        return room + uncounted.get() + unshipped.get() + underWay;
    }
}
