package strew.store.config;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/// When scrub and garbage collection run automatically. An interval of zero turns its job off.
///
/// @param grace how much history scheduled collection keeps
/// @param uploadExpiry collection aborts a multipart upload that has been given no part for this long
/// @param monthlyDownloadBytes the most that scheduled jobs fetch from remote clouds in a calendar month
/// @param window the hours in which scheduled jobs run, or null for any
public record Schedule(
        Duration scrubEvery,
        Duration collectEvery,
        Duration grace,
        Duration uploadExpiry,
        long monthlyDownloadBytes,
        @Nullable Window window) {
    public static final Schedule DEFAULT = new Schedule(
            Duration.ofDays(7),
            Duration.ofDays(1),
            SafetyTimings.DEFAULT_GRACE,
            Duration.ofDays(7),
            50_000_000_000L,
            null);

    /// Hours of the day, which may run past midnight.
    public record Window(LocalTime from, LocalTime to, ZoneId zone) {
        public boolean contains(Instant instant) {
            LocalTime time = instant.atZone(zone).toLocalTime();
            boolean begun = !time.isBefore(from);
            return from.isBefore(to) ? begun && time.isBefore(to) : begun || time.isBefore(to);
        }
    }
}
