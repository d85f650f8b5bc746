package strew.store.catalog.postgres;

import com.google.common.collect.Lists;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import strew.store.StoreException;

/// Runs calls in order. Those that gather during a transaction share the next one.
///
/// It has a thread of its own, since an interrupted request would close the connection under all the others.
final class GroupQueue<T, R> implements AutoCloseable {
    private static final int MOST_WAITING = 10_000;
    private static final int KEYS_A_GROUP = 8192;

    /// One kind of call.
    interface Work<T, R> {
        /// Gives each call's answer, in their order.
        List<R> run(List<T> group) throws SQLException;

        int keysIn(T call);

        default boolean beginsGroup(T call) {
            return false;
        }
    }

    private record Waiting<T, R>(T call, CompletableFuture<R> answer) {}

    private final Disruptions disruptions;
    private final Work<T, R> work;
    private final BlockingQueue<Waiting<T, R>> queue = new LinkedBlockingQueue<>(MOST_WAITING);
    private final Thread thread;
    private volatile boolean closed;

    GroupQueue(String name, Disruptions disruptions, Work<T, R> work) {
        this.disruptions = disruptions;
        this.work = work;
        this.thread = Thread.ofPlatform().daemon().name(name).start(this::run);
    }

    R call(T call) {
        var waiting = new Waiting<T, R>(call, new CompletableFuture<>());
        if (!queue.offer(waiting)) {
            throw new StoreException(StoreException.Reason.BUSY, "Too many requests are waiting for the database.");
        }
        if (closed) {
            failWaiting(closedError());
        }
        try {
            return waiting.answer().get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException(StoreException.Reason.UNAVAILABLE, "The work was stopped.", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof StoreException known) {
                throw new StoreException(known.reason(), known.detail(), known.getMessage(), known);
            }
            throw new IllegalStateException(e);
        }
    }

    private void run() {
        try {
            while (!closed) {
                answer(nextGroup());
            }
        } catch (InterruptedException _) {
            failWaiting(closedError());
        }
    }

    private List<Waiting<T, R>> nextGroup() throws InterruptedException {
        List<Waiting<T, R>> group = new ArrayList<>(List.of(queue.take()));
        for (int keys = 0; ; ) {
            keys += work.keysIn(group.getLast().call()) + 1;
            Waiting<T, R> next = queue.peek();
            if (keys >= KEYS_A_GROUP || next == null || work.beginsGroup(next.call()) || !queue.remove(next)) {
                return group;
            }
            group.add(next);
        }
    }

    private void answer(List<Waiting<T, R>> group) {
        try {
            List<R> answers = work.run(Lists.transform(group, Waiting::call));
            for (int i = 0; i < group.size(); i++) {
                group.get(i).answer().complete(answers.get(i));
            }
        } catch (SQLException e) {
            StoreException failure = disruptions.failure(e);
            group.forEach(waiting -> waiting.answer().completeExceptionally(failure));
            failWaiting(failure); // Otherwise each would wait for its own timeout.
        } catch (RuntimeException | OutOfMemoryError e) {
            group.forEach(waiting -> waiting.answer().completeExceptionally(e));
        }
    }

    private void failWaiting(StoreException failure) {
        for (Waiting<T, R> waiting = queue.poll(); waiting != null; waiting = queue.poll()) {
            waiting.answer().completeExceptionally(failure);
        }
    }

    private static StoreException closedError() {
        return new StoreException(StoreException.Reason.UNAVAILABLE, "The store is closed.");
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        failWaiting(closedError());
    }
}
