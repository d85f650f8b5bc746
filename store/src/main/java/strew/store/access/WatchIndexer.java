package strew.store.access;

import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.journal.Ledger;
import strew.store.objects.WatchIndex;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;

/// Builds the watches' indexes in the background. Several gateways may do so at once.
public final class WatchIndexer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WatchIndexer.class);
    private static final int STEPS_A_TURN = 16;
    private static final Duration BUSY_REST = Duration.ofMillis(20);
    private static final Duration IDLE_REST = Duration.ofMinutes(1);

    private final Ledger ledger;
    private final Loop loop;

    public WatchIndexer(Host host, Ledger ledger) {
        this.ledger = ledger;
        this.loop = new Loop(host, "watch indexer", this::round);
    }

    public void start() {
        loop.start();
    }

    /// Builds a small bucket's index now, and leaves the rest of a large one's to the background.
    void build(WatchIndex.Unbuilt bucket) {
        try {
            takeTurn(bucket);
        } catch (StoreException e) {
            LOG.debug("The index of bucket {} is left for later.", bucket.name(), e);
        }
        loop.wake();
    }

    private Duration round() {
        List<WatchIndex.Unbuilt> unbuilt = ledger.stopped() == null ? WatchIndex.unbuilt(ledger.local()) : List.of();
        unbuilt.forEach(this::takeTurn);
        return unbuilt.isEmpty() ? IDLE_REST : BUSY_REST;
    }

    private void takeTurn(WatchIndex.Unbuilt bucket) {
        boolean more = true;
        for (int step = 0; more && step < STEPS_A_TURN; step++) {
            more = ledger.commitLocally(transaction -> WatchIndex.build(transaction, ledger.local(), bucket));
        }
    }

    @Override
    public void close() {
        loop.close();
    }
}
