package strew.store.journal.log;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import strew.store.runtime.Host;

/// The moment from which a lease is counted, by both of a machine's clocks.
public record LeaseStart(long nanoTime, Instant wallClock) {
    public static LeaseStart begin(Host host) {
        return new LeaseStart(host.nanoTime(), host.now());
    }

    /// What remains of `length`, which may be negative.
    public Duration left(Host host, Duration length) {
        // The monotonic clock stops while a machine is suspended, so the wall clock must agree.
        return length.minus(Comparators.max(host.since(nanoTime), Duration.between(wallClock, host.now())));
    }
}
