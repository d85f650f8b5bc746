package strew.store.journal.log;

import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;
import strew.store.runtime.Host;
import strew.store.runtime.SystemHost;

/// A seeded host whose clock stands still, except that a sleep moves it and returns at once.
public final class SkippingHost implements Host {
    private final Host real = new SystemHost();
    private final Random random = new Random(1);
    private final AtomicLong nanos = new AtomicLong();
    private volatile Duration suspended = Duration.ZERO;

    /// Moves only the wall clock, as suspending a machine does.
    void suspend(Duration time) {
        suspended = suspended.plus(time);
    }

    @Override
    public void sleep(Duration time) {
        nanos.addAndGet(time.toNanos());
    }

    @Override
    public long nanoTime() {
        return nanos.get();
    }

    @Override
    public Instant now() {
        return Instant.EPOCH.plus(suspended).plusNanos(nanos.get());
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public Thread start(String name, Runnable work) {
        return real.start(name, work);
    }

    @Override
    public boolean await(CompletableFuture<?> future, Duration limit) {
        return real.await(future, limit);
    }

    @Override
    public void compute(int count, IntConsumer work) {
        real.compute(count, work);
    }
}
