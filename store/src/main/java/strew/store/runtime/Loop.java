package strew.store.runtime;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;

/// Background work that runs again after a delay, or sooner when woken.
public final class Loop implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(30);
    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(10);

    private final Host host;
    private final String name;
    private final Supplier<Duration> step;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile CompletableFuture<Void> woken = new CompletableFuture<>();
    private volatile @Nullable Thread thread;
    private volatile boolean closed;

    /// `step` does one round, and returns the delay before the next.
    public Loop(Host host, String name, Supplier<Duration> step) {
        this.host = host;
        this.name = name;
        this.step = step;
    }

    public void start() {
        thread = host.start(name, this::run);
    }

    public void wake() {
        woken.complete(null);
    }

    private void run() {
        try {
            while (!closed) {
                woken = new CompletableFuture<>();
                host.await(woken, runStep());
            }
        } catch (StoreException interrupted) {
            LOG.debug("The {} has stopped.", name, interrupted);
        } finally {
            ended.complete(null);
        }
    }

    private Duration runStep() {
        try {
            return step.get();
        } catch (StoreException e) {
            if (!closed) {
                LOG.warn("The {} will try again: {}", name, e.getMessage());
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.error("The {} failed, and will try again.", name, e);
        }
        return AFTER_FAILURE;
    }

    @Override
    public void close() {
        closed = true;
        Thread running = thread;
        if (running != null) {
            running.interrupt();
            host.await(ended, CLOSE_LIMIT);
        }
    }
}
