package strew.store.cluster;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.runtime.Host;

/// Lets long jobs run one at a time among all the gateways, and tells a waiting one what it waits for.
public final class ClusterLock {
    private static final Duration LIMIT = Duration.ofHours(24);
    private static final Duration TICK = Duration.ofSeconds(1);

    private static final Duration POLL = Duration.ofMillis(200);

    private record Holder(String job, CompletableFuture<Void> ended) {}

    private final Host host;
    private final Cluster cluster;
    private final Cluster.Role role;
    private final AtomicReference<@Nullable Holder> present = new AtomicReference<>();

    public ClusterLock(Host host, Cluster cluster, Cluster.Role role) {
        this.host = host;
        this.cluster = cluster;
        this.role = role;
    }

    /// `job` reads like "a scrub".
    public <T> T take(String job, Progress progress, Supplier<T> work) {
        Holder mine = new Holder(job, new CompletableFuture<>());
        long began = host.nanoTime();
        for (Holder other = present.compareAndExchange(null, mine);
                other != null;
                other = present.compareAndExchange(null, mine)) {
            if (host.passed(began, LIMIT)) {
                throw new StoreException(StoreException.Reason.BUSY, "Gave up waiting for " + other.job() + " to end.");
            }
            progress.step("waiting for " + other.job() + " to end", 0, 0);
            host.await(other.ended(), TICK);
        }
        try {
            while (!cluster.tryHold(role)) {
                if (host.passed(began, LIMIT)) {
                    throw new StoreException(
                            StoreException.Reason.BUSY, "Gave up waiting for another gateway's job to end.");
                }
                progress.step("waiting for another gateway's job to end", 0, 0);
                host.sleep(POLL);
            }
            return work.get();
        } finally {
            end(mine);
        }
    }

    public void takeIfFree(String job, Runnable work) {
        Holder mine = new Holder(job, new CompletableFuture<>());
        if (present.compareAndSet(null, mine)) {
            try {
                if (cluster.tryHold(role)) {
                    work.run();
                }
            } finally {
                end(mine);
            }
        }
    }

    private void end(Holder holder) {
        cluster.release(role);
        present.set(null);
        holder.ended().complete(null);
    }
}
