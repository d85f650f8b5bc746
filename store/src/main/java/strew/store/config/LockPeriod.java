package strew.store.config;

import java.time.Duration;
import java.time.Instant;

/// The dates that follow from a cloud's `lock`.
///
/// Dates are rounded up to generations, so a blob needs one renewal a generation.
///
/// @param length how far ahead every needed blob is locked at all times
public record LockPeriod(Duration length) {
    /// How far two clocks may differ and still count as agreeing.
    public static final Duration CLOCK_TOLERANCE = Duration.ofHours(1);

    public Duration generation() {
        return Duration.ofDays(Math.clamp(length.toDays() / 3, 1, 30));
    }

    /// How late a renewal may be before a lock is shorter than [#length].
    public Duration margin() {
        return Duration.ofDays(Math.clamp(length.toDays() / 10, 2, 7));
    }

    /// The end of the lock on a blob that is written at `now`.
    public Instant until(Instant now) {
        long step = generation().toMillis();
        return Instant.ofEpochMilli(Math.ceilDiv(now.plus(length).plus(margin()).toEpochMilli(), step) * step);
    }

    /// The date to which older blobs are renewed. It lags a little, so that every gateway's writes have reached it.
    public Instant due(Instant now) {
        return until(now.minus(CLOCK_TOLERANCE.multipliedBy(2)));
    }
}
