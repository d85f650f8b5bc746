package strew.store.runtime;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/// Delays a group commit while a burst is still arriving, so that its first write is not committed alone, making the
/// others wait a whole round. There is no delay if the last group had only one writer.
public final class CommitDelay {
    private static final Duration PAUSE = Duration.ofMillis(1);
    private static final int MOST_PAUSES = 10;
    private static final Duration BURST_OVER = Duration.ofSeconds(1);

    private final Host host;
    private final AtomicInteger arrived = new AtomicInteger();
    private volatile boolean lastGroupWasShared;
    private volatile long lastGroupAt;

    public CommitDelay(Host host) {
        this.host = host;
    }

    public void arrive() {
        arrived.incrementAndGet();
    }

    /// Returns when the next group should be committed.
    public void await() {
        boolean burst = lastGroupWasShared && !host.passed(lastGroupAt, BURST_OVER);
        int seen = 0;
        for (int pauses = 0; burst && pauses < MOST_PAUSES && arrived.get() > seen; pauses++) {
            seen = arrived.get();
            host.sleep(PAUSE);
        }
        int group = arrived.getAndSet(0);
        if (group > 0) {
            lastGroupWasShared = group > 1;
            lastGroupAt = host.nanoTime();
        }
    }
}
