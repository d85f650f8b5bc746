package strew.store.content;

import strew.cloud.Throughput;
import strew.store.runtime.Host;

/// Keeps what all reads have asked of one pool's clouds to a few seconds' worth.
///
/// A window gives nothing until all of it has come. With more under way on a slow link, clients would time out.
final class DownloadBudget {
    private static final int SECONDS = 6;

    /// What may be under way before any window has shown the link's rate.
    private static final double FIRST_BYTES = 2 << 20;

    private final Throughput throughput;

    DownloadBudget(Host host) {
        this.throughput = new Throughput(host::nanoTime, FIRST_BYTES / SECONDS);
    }

    /// The most that one more window should hold.
    long share() {
        return allowance() / (throughput.transfers() + 2);
    }

    boolean full() {
        return throughput.bytesUnderWay() >= allowance();
    }

    Throughput.Transfer begin(long bytes) {
        return throughput.begin(bytes);
    }

    private long allowance() {
        return (long) (throughput.bytesPerSecond() * SECONDS);
    }
}
