package strew.keyservice.oprf;

import com.google.common.base.Ticker;
import strew.keyservice.Rate;

/// One gateway's token bucket. Guava's limiter will not do: it starts empty, and lends any amount to one caller.
final class TokenBucket {
    private final Rate rate;
    private final Ticker clock;
    private double keys;
    private long filledAtNanos;

    TokenBucket(Rate rate, Ticker clock) {
        this.rate = rate;
        this.clock = clock;
        this.keys = (double) rate.burst();
        this.filledAtNanos = clock.read();
    }

    /// Takes all or none.
    synchronized boolean take(int wanted) {
        long now = clock.read();
        keys = Math.min((double) rate.burst(), keys + (now - filledAtNanos) / 1e9 * rate.perSecond());
        filledAtNanos = now;
        if (keys < wanted) {
            return false;
        }
        keys -= wanted;
        return true;
    }
}
