package strew.cloud.policy;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/// Limits the calls in flight. Large ones leave some slots free, so that the journal does not queue behind packs.
final class Slots {
    private static final int SMALL_BYTES = 64 * 1024;
    private static final int ONE_KEPT_FREE_IN = 8;

    private final Semaphore all;
    private final Semaphore large;
    private final AtomicLong bytesAhead = new AtomicLong();

    Slots(int count) {
        this.all = new Semaphore(count, true);
        this.large = new Semaphore(count - count / ONE_KEPT_FREE_IN, true);
    }

    /// Waits for `deadline`, and as long again as a slow link would need for the earlier calls.
    boolean acquire(int bytes, Duration deadline) throws InterruptedException {
        Duration limit = deadline.plusSeconds(bytesAhead.getAndAdd(bytes) / Direction.SLOW_BYTES_A_SECOND);
        long end = System.nanoTime() + limit.toNanos();
        boolean hasLarge = false;
        boolean acquired = false;
        try {
            hasLarge = bytes > SMALL_BYTES && large.tryAcquire(limit.toNanos(), NANOSECONDS);
            acquired = (hasLarge || bytes <= SMALL_BYTES) && all.tryAcquire(end - System.nanoTime(), NANOSECONDS);
            return acquired;
        } finally {
            if (!acquired) {
                leave(bytes, hasLarge);
            }
        }
    }

    void release(int bytes) {
        all.release();
        leave(bytes, bytes > SMALL_BYTES);
    }

    private void leave(int bytes, boolean hasLarge) {
        bytesAhead.addAndGet(-bytes);
        if (hasLarge) {
            large.release();
        }
    }
}
