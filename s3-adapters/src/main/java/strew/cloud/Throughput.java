package strew.cloud;

import java.time.Duration;
import java.util.function.LongSupplier;

/// How fast a link has lately been, as measured by the transfers that share it.
///
/// Transfers are timed in "solo time", a clock that runs n times slower while n of them are under way. So each one that
/// ends gives the rate of the whole link.
public final class Throughput {
    /// A smaller transfer measures the link's latency more than its rate, and takes little bandwidth from the others.
    private static final int LEAST_BYTES = 128 * 1024;

    /// A quicker one may not have filled the link, so it does not lower the rate.
    private static final long QUICK_NANOS = Duration.ofSeconds(2).toNanos();

    private static final double NANOS_A_SECOND = 1e9;

    private final LongSupplier clock;
    private final double assumed;
    private double bytesPerSecond;
    private int transfers;
    private long bytesUnderWay;
    private long soloNanos;
    private long updatedAt;

    /// @param assumed the rate in bytes a second to use until a transfer has been measured
    public Throughput(LongSupplier nanoTime, double assumed) {
        this.clock = nanoTime;
        this.assumed = assumed;
        this.bytesPerSecond = assumed;
        this.updatedAt = nanoTime.getAsLong();
    }

    public Transfer begin(long bytes) {
        return new Transfer(bytes);
    }

    public synchronized double bytesPerSecond() {
        return bytesPerSecond;
    }

    public synchronized int transfers() {
        return transfers;
    }

    public synchronized long bytesUnderWay() {
        return bytesUnderWay;
    }

    public synchronized long soloNanos() {
        long now = clock.getAsLong();
        soloNanos += (now - updatedAt) / Math.max(1, transfers);
        updatedAt = now;
        return soloNanos;
    }

    /// Lowers the estimate to the assumed rate, since the link may have slowed down since it was measured.
    public synchronized void resetEstimate() {
        bytesPerSecond = Math.min(bytesPerSecond, assumed);
    }

    private synchronized long add(int count, long bytes) {
        long now = soloNanos();
        transfers += count;
        bytesUnderWay += count * bytes;
        return now;
    }

    private synchronized void measure(long bytes, long nanos, boolean quick) {
        double shown = bytes * NANOS_A_SECOND / Math.max(1, nanos);
        bytesPerSecond = quick ? Math.max(bytesPerSecond, shown) : shown;
    }

    /// One transfer, which is ended once.
    public final class Transfer {
        private final long bytes;
        private final long began = clock.getAsLong();
        private final long soloBegan;

        private Transfer(long bytes) {
            this.bytes = bytes;
            this.soloBegan = bytes < LEAST_BYTES ? 0 : add(1, bytes);
        }

        public void end(boolean succeeded) {
            if (bytes >= LEAST_BYTES) {
                long took = add(-1, bytes) - soloBegan;
                if (succeeded) {
                    measure(bytes, took, clock.getAsLong() - began < QUICK_NANOS);
                }
            }
        }
    }
}
