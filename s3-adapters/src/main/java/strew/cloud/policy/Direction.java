package strew.cloud.policy;

import java.util.concurrent.atomic.LongAdder;
import strew.cloud.Throughput;

/// One direction of the link to a cloud, and how long a transfer may take on it.
final class Direction {
    /// Clouds mostly share one link, and TCP shares it unevenly.
    private static final int MARGIN = 8;

    /// Until more is known, a cloud may have an eighth of 1 Mbit/s.
    static final long SLOW_BYTES_A_SECOND = 16 * 1024;

    final boolean up;
    final Throughput throughput = new Throughput(System::nanoTime, SLOW_BYTES_A_SECOND * MARGIN);
    final LongAdder moved = new LongAdder();

    Direction(boolean up) {
        this.up = up;
    }

    /// The time that a transfer of this size may take, in [Throughput]'s solo time.
    long nanosAllowedFor(long bytes) {
        return (long) (1e9 * bytes * MARGIN / throughput.bytesPerSecond());
    }
}
