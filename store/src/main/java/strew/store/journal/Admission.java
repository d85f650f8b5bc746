package strew.store.journal;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongSupplier;
import strew.store.catalog.Transaction;
import strew.store.journal.log.JournalClouds;

/// Lets a transaction add to the catalog only while the clouds' reserves cover its segment and the next checkpoint.
///
/// The journal is in order, so one segment with no room would block every delete behind it. A transaction that shrinks
/// the catalog always passes: its segment takes less than the next checkpoint saves.
final class Admission {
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
    private volatile long room = -1;

    Admission(JournalClouds clouds, LongSupplier checkpointRoom) {
        this.clouds = clouds;
        this.checkpointRoom = checkpointRoom;
    }

    /// @param commit runs a transaction, and returns when it is on the clouds
    <T> T commit(Function<Transaction, T> work, Function<Function<Transaction, T>, T> commit) {
        return run(work, commit, uncounted);
    }

    /// @param commitLocally runs a transaction, and does not wait for the clouds
    /// @param flush is called now and then, so that a long job needs no large reserve
    <T> T commitLocally(
            Function<Transaction, T> work, Function<Function<Transaction, T>, T> commitLocally, Runnable flush) {
        T result = run(work, commitLocally, unshipped);
        if (unshipped.get() > Math.clamp(room / 8, LEAST_UNSHIPPED, MOST_UNSHIPPED)) {
            flush.run();
        }
        return result;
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

    private <T> T run(Function<Transaction, T> work, Function<Function<Transaction, T>, T> runner, AtomicLong then) {
        AtomicLong granted = new AtomicLong();
        // A transaction whose flush has failed is still in the outbox.
        AtomicLong counter = unshipped;
        try {
            T result = runner.apply(transaction -> {
                T made = work.apply(transaction);
                long more = Outbox.cost(transaction) - granted.get();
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
