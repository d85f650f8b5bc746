package strew.store.runtime;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/// Tracks work in progress, so that after changing a rule one can wait for all the work that began under the old one.
public final class Activity {
    private final Host host;
    private final AtomicLong begun = new AtomicLong();
    private final Map<Long, CompletableFuture<Void>> running = new ConcurrentHashMap<>();

    public Activity(Host host) {
        this.host = host;
    }

    /// One piece of work, until it is closed.
    public interface Ticket extends AutoCloseable {
        @Override
        void close();
    }

    public Ticket begin() {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        long number = begun.incrementAndGet();
        running.put(number, ended);
        return () -> {
            running.remove(number);
            ended.complete(null);
        };
    }

    public void awaitEarlier(Duration limit, String what) {
        host.join(CompletableFuture.allOf(running.values().toArray(CompletableFuture<?>[]::new)), limit, what);
    }
}
