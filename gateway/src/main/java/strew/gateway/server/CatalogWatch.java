package strew.gateway.server;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.CatalogFault;
import strew.store.runtime.Backoff;

/// Decides when to reopen the store, which is the only way to make RocksDB take writes after an I/O error. It waits
/// until the disk works again, since the open store at least answers reads.
final class CatalogWatch {
    private static final Logger log = LoggerFactory.getLogger(CatalogWatch.class);
    /// RocksDB rechecks a full disk every five seconds, and then resumes with no request failing.
    private static final int INTERVALS_TO_RESUME = 15;
    private static final int MOST_INTERVALS_BETWEEN_PROBES = 10;
    private static final int MOST_INTERVALS_BETWEEN_OPENINGS = 300;

    private final Duration interval;
    /// An error that the probe cannot see, such as a bad sector, comes back after each opening.
    private final Backoff openings;

    CatalogWatch(Duration interval) {
        this.interval = interval;
        this.openings = new Backoff(interval, interval.multipliedBy(MOST_INTERVALS_BETWEEN_OPENINGS));
    }

    /// Watches one open store. The future completes when the store should be reopened. Cancel it before closing the
    /// store.
    CompletableFuture<Void> watch(Supplier<@Nullable CatalogFault> faults) {
        var reopen = new CompletableFuture<Void>();
        // Not a virtual thread, whose carrier a hung disk would hold.
        Thread watcher = Thread.ofPlatform().daemon().name("catalog watch").start(() -> {
            try {
                do {
                    awaitFault(faults);
                } while (!awaitCauseGone(faults));
                reopen.complete(null);
            } catch (InterruptedException _) {
                log.debug("The catalog is not watched any more.");
            }
        });
        var _ = reopen.whenComplete((_, _) -> watcher.interrupt());
        return reopen;
    }

    private void awaitFault(Supplier<@Nullable CatalogFault> faults) throws InterruptedException {
        for (long intervals = 0; ; intervals++) {
            CatalogFault fault = faults.get();
            if (fault != null) {
                log.warn("Writes are failing. {}", fault.message());
                Thread.sleep(nextPause(intervals > MOST_INTERVALS_BETWEEN_OPENINGS));
                return;
            }
            Thread.sleep(interval);
        }
    }

    private synchronized Duration nextPause(boolean workedForLong) {
        if (workedForLong) {
            openings.reset();
        }
        return openings.afterFailure();
    }

    /// False if the catalog has resumed by itself.
    private boolean awaitCauseGone(Supplier<@Nullable CatalogFault> faults) throws InterruptedException {
        var probes = new Backoff(interval, interval.multipliedBy(MOST_INTERVALS_BETWEEN_PROBES));
        for (CatalogFault fault = faults.get(); fault != null; fault = faults.get()) {
            if (fault.causeGone().getAsBoolean()) {
                Thread.sleep(interval.multipliedBy(fault.full() ? INTERVALS_TO_RESUME : 0));
                // The disk may have filled again meanwhile.
                if (!fault.full() || (faults.get() != null && fault.causeGone().getAsBoolean())) {
                    return true;
                }
            }
            Thread.sleep(probes.afterFailure());
        }
        log.info("The catalog takes writes again.");
        return false;
    }
}
