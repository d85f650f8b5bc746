package strew.store.chunk;

import java.time.Duration;
import strew.store.runtime.Host;

/// How many bytes the link to a pool's clouds carries in a given time, in one direction, and how many are on their way.
///
/// Transfers share a link about evenly, so each shows its rate: its own, times how many ran beside it. A quick one may
/// have been too small to fill the link, so only one that took longer than the given time lowers the estimate.
final class Uplink {
    private final Host host;
    private final Duration time;
    private long capacity;
    private long inFlight;
    private int running;
    /// The sum over all transfers of the nanoseconds that they have run. Only differences count, so it may overflow.
    private long transferNanos;
    private long countedAt;

    /// @param capacity what to assume until a transfer has ended
    Uplink(Host host, Duration time, long capacity) {
        this.host = host;
        this.time = time;
        this.capacity = capacity;
    }

    synchronized long capacity() {
        return capacity;
    }

    /// What the capacity leaves beside the transfers that are running. It may be negative.
    synchronized long room() {
        return capacity - inFlight;
    }

    synchronized Transfer begin(long bytes) {
        count(1, bytes);
        return new Transfer(bytes, countedAt, transferNanos);
    }

    private void count(int transfers, long bytes) {
        long now = host.nanoTime();
        transferNanos += running * (now - countedAt);
        countedAt = now;
        running += transfers;
        inFlight += bytes;
    }

    /// Bytes on their way, until it is closed.
    final class Transfer implements AutoCloseable {
        private final long bytes;
        private final long began;
        private final long transferNanosBefore;

        private Transfer(long bytes, long began, long transferNanosBefore) {
            this.bytes = bytes;
            this.began = began;
            this.transferNanosBefore = transferNanosBefore;
        }

        /// Notes that it has succeeded, and how many bytes really crossed the link.
        void carried(long actual) {
            synchronized (Uplink.this) {
                count(0, 0);
                double took = Math.max(1, countedAt - began);
                double sharers = Math.max(1, (transferNanos - transferNanosBefore) / took);
                long shown = Math.max(1, (long) (actual * sharers * time.toNanos() / took));
                capacity = took > time.toNanos() ? shown : Math.max(capacity, shown);
            }
        }

        @Override
        public void close() {
            synchronized (Uplink.this) {
                count(-1, -bytes);
            }
        }
    }
}
