package strew.concurrent;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/// Waits with a limit, cheaply.
///
/// A virtual thread's timed wait wakes the timer's thread twice, to set it and to cancel it, which costs more than a
/// small request's own work. Most waits are short, so they begin under one timer that they all share.
public final class Waits {
    private static final long TICK_NANOS = Duration.ofMillis(50).toNanos();

    private static volatile CompletableFuture<?> tick = CompletableFuture.completedFuture(true);

    private Waits() {}

    /// Waits for a future to end in any way, and tells whether it did.
    public static boolean await(CompletableFuture<?> future, long limitNanos) throws InterruptedException {
        if (future.isDone()) {
            return true;
        }
        long began = System.nanoTime();
        try {
            if (limitNanos > TICK_NANOS) {
                CompletableFuture.anyOf(future, nextTick()).get();
            }
            future.get(limitNanos - (System.nanoTime() - began), NANOSECONDS);
            return true;
        } catch (ExecutionException | CancellationException | TimeoutException _) {
            return future.isDone();
        }
    }

    /// Two threads may each start one, which does no harm.
    private static CompletableFuture<?> nextTick() {
        CompletableFuture<?> next = tick;
        if (next.isDone()) {
            next = new CompletableFuture<Boolean>().completeOnTimeout(true, TICK_NANOS, NANOSECONDS);
            tick = next;
        }
        return next;
    }
}
