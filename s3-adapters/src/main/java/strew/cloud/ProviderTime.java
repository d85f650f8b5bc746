package strew.cloud;

import java.time.Instant;

/// The `Date` header of a provider's answer. It is cut to a second, and is older than its arrival by the answer's trip.
///
/// @param seenNanos [System#nanoTime] when it arrived
public record ProviderTime(Instant date, long seenNanos) {}
