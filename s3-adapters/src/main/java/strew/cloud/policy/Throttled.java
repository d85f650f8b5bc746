package strew.cloud.policy;

import java.time.Duration;

/// The cause of a transient failure in which the server throttled the request.
public final class Throttled extends Exception {
    private final Duration retryAfter;

    /// Takes zero if the server named no time.
    public Throttled(Duration retryAfter) {
        super("the server asked for a pause", null, false, false);
        this.retryAfter = retryAfter;
    }

    Duration retryAfter() {
        return retryAfter;
    }
}
