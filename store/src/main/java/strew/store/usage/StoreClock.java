package strew.store.usage;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.store.runtime.Host;

/// The time that history records and compares.
public final class StoreClock {
    private final Host host;

    StoreClock(Host host) {
        this.host = host;
    }

    /// The best estimate of the true time. It is cheap enough for every write.
    public Instant now() {
        return host.now();
    }

    /// A time that [#now] once gave, put right if the clock is since known to have been wrong then.
    public Instant corrected(Instant recorded) {
        return recorded;
    }

    /// A time such that whatever has an earlier corrected date is surely this old. Empty while the clock is in doubt.
    public Optional<Instant> atLeastAgo(Duration age) {
        return Optional.of(now().minus(age));
    }

    /// What disagrees, as a sentence for the alert, or null.
    public @Nullable String doubt() {
        return null;
    }
}
