package strew.cloud.policy;

import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;

/// Spaces transfers out so that their average rate keeps to a limit. Each one still runs at full speed, since
/// providers drop connections that trickle.
final class Pacer {
    private final long bytesPerSecond;
    private final ReentrantLock lock = new ReentrantLock(true);
    private long freeAtNanos = System.nanoTime();

    Pacer(long bytesPerSecond) {
        this.bytesPerSecond = bytesPerSecond;
    }

    /// Waits until the earlier transfers have had their share of time. A caller that is interrupted uses none.
    void acquire(int bytes) throws InterruptedException {
        if (bytesPerSecond == 0) {
            return;
        }
        lock.lockInterruptibly();
        try {
            Thread.sleep(Duration.ofNanos(freeAtNanos - System.nanoTime()));
            freeAtNanos = System.nanoTime() + bytes * 1_000_000_000L / bytesPerSecond;
        } finally {
            lock.unlock();
        }
    }
}
