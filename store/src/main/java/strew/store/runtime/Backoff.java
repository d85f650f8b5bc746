package strew.store.runtime;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/// Exponential backoff between the tries of work that costs money to repeat. Not thread-safe.
public final class Backoff {
    private final Duration first;
    private final Duration longest;
    private Duration next;

    public Backoff(Duration first, Duration longest) {
        this.first = first;
        this.longest = longest;
        this.next = first;
    }

    public Duration afterFailure() {
        Duration delay = next;
        next = Collections.min(List.of(next.multipliedBy(2), longest));
        return delay;
    }

    public void reset() {
        next = first;
    }
}
