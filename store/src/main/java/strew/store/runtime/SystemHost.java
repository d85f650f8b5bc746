package strew.store.runtime;

import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import strew.concurrent.Waits;
import strew.store.StoreException;

/// The real machine.
public final class SystemHost implements Host {
    private static final int TOO_FEW_TO_SHARE = 4;

    private final SecureRandom random = new SecureRandom();
    private final int cores = Runtime.getRuntime().availableProcessors();
    private final AtomicInteger computing = new AtomicInteger();

    @Override
    public String name() {
        return ManagementFactory.getRuntimeMXBean().getName();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public Instant now() {
        return Instant.now();
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public Thread start(String name, Runnable work) {
        return Thread.ofVirtual().name(name).start(work);
    }

    @Override
    public boolean await(CompletableFuture<?> future, Duration limit) {
        try {
            return Waits.await(future, limit.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException(StoreException.Reason.UNAVAILABLE, "The work was stopped.", e);
        }
    }

    @Override
    public void compute(int count, IntConsumer work) {
        // If every core already has work, handing some over only adds the cost of waking a thread.
        boolean share = computing.incrementAndGet() < cores && count >= TOO_FEW_TO_SHARE;
        try {
            IntStream numbers = IntStream.range(0, count);
            (share ? numbers.parallel() : numbers).forEach(work);
        } finally {
            computing.decrementAndGet();
        }
    }
}
