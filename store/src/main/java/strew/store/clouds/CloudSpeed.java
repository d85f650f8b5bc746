package strew.store.clouds;

import java.time.Duration;
import strew.store.runtime.Host;

/// How fast a cloud has been lately.
public final class CloudSpeed {
    private static final Duration LATE_FOR = Duration.ofSeconds(60);
    private static final double BYTES_LIKE_A_ROUND_TRIP = 512 * 1024;

    private final Host host;
    private volatile double nanosARoundTrip = Duration.ofMillis(50).toNanos();
    private volatile long lateAt;
    private volatile long leftBehindAt;

    CloudSpeed(Host host) {
        this.host = host;
        long longAgo = host.nanoTime() - LATE_FOR.toNanos();
        this.lateAt = longAgo;
        this.leftBehindAt = longAgo;
    }

    public synchronized void record(Duration took, int bytes) {
        nanosARoundTrip += (took.toNanos() / roundTrips(bytes) - nanosARoundTrip) / 4;
    }

    public Duration expected(int bytes) {
        return Duration.ofNanos((long) (nanosARoundTrip * roundTrips(bytes)));
    }

    /// Notes that a read went on without this cloud, so that the next ones ask it last.
    public void markLate() {
        lateAt = host.nanoTime();
    }

    public boolean late() {
        return !host.passed(lateAt, LATE_FOR);
    }

    /// Notes that a write gave up on this cloud, so that the next ones barely wait for it. That does not renew itself.
    void markLeftBehind() {
        if (!leftBehind()) {
            leftBehindAt = host.nanoTime();
        }
    }

    boolean leftBehind() {
        return !host.passed(leftBehindAt, LATE_FOR);
    }

    private static double roundTrips(int bytes) {
        return 1 + bytes / BYTES_LIKE_A_ROUND_TRIP;
    }
}
