package strew.store.runtime;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/// Work on a thread of its own.
public final class Task<T> {
    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final Thread thread;

    public Task(Host host, String name, Callable<T> work) {
        thread = host.start(name, () -> {
            try {
                result.complete(work.call());
            } catch (Throwable failure) {
                result.completeExceptionally(failure);
            }
        });
    }

    public CompletableFuture<T> result() {
        return result;
    }

    public boolean succeeded() {
        return result.state() == Future.State.SUCCESS;
    }

    /// Fails the result at once, unless it has one, and interrupts the thread.
    public void cancel(Exception reason) {
        if (result.completeExceptionally(reason)) {
            thread.interrupt();
        }
    }

    /// Cancels work whose result is not needed. Creates no exception if it has already ended, which is usual.
    public void abandon() {
        if (!result.isDone()) {
            cancel(new IOException("no longer wanted"));
        }
    }

    /// Waits until one of the tasks has ended.
    public static void awaitAny(Host host, Collection<? extends Task<?>> tasks, Duration limit) {
        host.await(
                CompletableFuture.anyOf(tasks.stream().map(Task::result).toArray(CompletableFuture<?>[]::new)), limit);
    }
}
