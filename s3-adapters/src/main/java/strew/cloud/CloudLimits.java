package strew.cloud;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;

/// How hard a cloud may be driven, and how long it may take.
///
/// @param maxRequests calls in flight; the rest wait in order
/// @param bytesPerSecond the average rate in each direction, or 0 for no limit
/// @param stallTimeout a try that makes no progress for this long is cut off, once buffers have had time to drain
/// @param deadline a call waits this long for a slot, beyond what earlier transfers need, and starts no retry this long
///     after its first failure
public record CloudLimits(int maxRequests, long bytesPerSecond, Duration stallTimeout, Duration deadline) {
    public static final int MAX_REQUESTS = 1024;
    public static final CloudLimits DEFAULT = new CloudLimits(32, 0, Duration.ofSeconds(20), Duration.ofSeconds(60));

    public CloudLimits {
        checkArgument(
                maxRequests >= 1 && maxRequests <= MAX_REQUESTS, "max_requests must be from 1 to %s", MAX_REQUESTS);
        checkArgument(bytesPerSecond >= 0, "bandwidth must not be negative");
        checkArgument(stallTimeout.isPositive() && deadline.isPositive(), "timeouts must be positive");
    }

    public CloudLimits withMaxRequests(int maxRequests) {
        return new CloudLimits(maxRequests, bytesPerSecond, stallTimeout, deadline);
    }

    public CloudLimits withBytesPerSecond(long bytesPerSecond) {
        return new CloudLimits(maxRequests, bytesPerSecond, stallTimeout, deadline);
    }

    public CloudLimits withTimeouts(Duration stallTimeout, Duration deadline) {
        return new CloudLimits(maxRequests, bytesPerSecond, stallTimeout, deadline);
    }
}
