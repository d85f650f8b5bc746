package strew.store.runtime;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;
import strew.keyservice.regression.Winder;
import strew.store.StoreException;

/// What the store needs of the machine that runs it.
public interface Host {
    /// What the other gateways call this one.
    default String name() {
        return "unnamed";
    }

    long nanoTime();

    Instant now();

    /// Secure enough for keys.
    RandomGenerator random();

    /// Starts a virtual thread.
    Thread start(String name, Runnable work);

    /// Waits for a future to end in any way, and tells whether it did. An interrupt is a [StoreException].
    boolean await(CompletableFuture<?> future, Duration limit);

    /// Runs `work` for each number below `count`, on all cores. It must not block.
    void compute(int count, IntConsumer work);

    /// A new RSA key for key regression, which takes a second or so to find.
    default Winder newWinder() {
        return Winder.generate(random());
    }

    default Folder folder(Path directory) {
        return new DiskFolder(directory);
    }

    default void sleep(Duration time) {
        await(new CompletableFuture<Void>(), time);
    }

    default Duration since(long nanoTime) {
        return Duration.ofNanos(nanoTime() - nanoTime);
    }

    default boolean passed(long nanoTime, Duration time) {
        return nanoTime() - nanoTime >= time.toNanos();
    }

    default byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        random().nextBytes(bytes);
        return bytes;
    }

    /// Waits for a result, and throws what the future failed with. `what` completes "Gave up waiting for".
    default <T> T join(CompletableFuture<T> future, Duration limit, String what) {
        if (!await(future, limit)) {
            throw new StoreException(StoreException.Reason.UNAVAILABLE, "Gave up waiting for " + what + ".");
        }
        if (!future.isCompletedExceptionally()) {
            return future.resultNow();
        }
        Throwable failure = future.exceptionNow();
        if (failure instanceof StoreException known) {
            throw new StoreException(known.reason(), known.detail(), known.getMessage(), known);
        }
        if (failure instanceof IOException cloud) {
            throw new StoreException(StoreException.Reason.UNAVAILABLE, String.valueOf(cloud.getMessage()), cloud);
        }
        throw new IllegalStateException("Failed while waiting for " + what, failure);
    }
}
