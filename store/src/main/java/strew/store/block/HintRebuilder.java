package strew.store.block;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import strew.store.StoreException;
import strew.store.journal.Ledger;
import strew.store.pack.ChunkHints;
import strew.store.pack.ChunkLocator;
import strew.store.pack.Holding;
import strew.store.pool.Pool;
import strew.store.pool.Pools;

/// Gives hints to the blocks that wait for them: all of them after a recovery, and those that collection has moved or
/// given new owners. It reads manifests, and no data. Several gateways may run it at once.
public final class HintRebuilder {
    private static final int BLOCKS_A_TRANSACTION = 128;
    private static final Duration REST = Duration.ofMinutes(1);

    private record Found(int pool, List<Long> prefixes, ChunkHints.Hint hint) {}

    private final Ledger ledger;
    private final Pools pools;
    private final ChunkLocator locator;
    private final Manifests manifests;

    public HintRebuilder(Ledger ledger, Pools pools, ChunkLocator locator, Manifests manifests) {
        this.ledger = ledger;
        this.pools = pools;
        this.locator = locator;
        this.manifests = manifests;
    }

    /// Goes through the queue once, and says how long to rest. A block whose manifest is out of reach stays in it.
    public Duration step() {
        pools.all().forEach(pool -> ChunkHints.enqueueAllIfOutdated(ledger, pool));
        List<ChunkHints.Queued> batch = ChunkHints.queued(ledger.local(), null, BLOCKS_A_TRANSACTION);
        while (!batch.isEmpty() && !Thread.currentThread().isInterrupted()) {
            List<Found> found = new ArrayList<>();
            List<ChunkHints.Queued> done =
                    batch.stream().filter(block -> find(block, found)).toList();
            ledger.commitChangeLocally(transaction -> {
                found.forEach(each -> ChunkHints.put(transaction, each.pool(), each.prefixes(), each.hint()));
                done.forEach(block -> transaction.batch().write(block.row(), null));
            });
            batch = done.isEmpty()
                    ? List.of()
                    : ChunkHints.queued(ledger.local(), batch.getLast().row(), BLOCKS_A_TRANSACTION);
        }
        return REST;
    }

    /// Tells whether the block may leave the queue.
    private boolean find(ChunkHints.Queued queued, List<Found> found) {
        Pool pool = pools.all().stream()
                .filter(each -> each.id() == queued.pool())
                .findAny()
                .orElse(null);
        if (pool == null) {
            return true;
        }
        try {
            for (Holding copy : locator.holdings(pool, queued.block())) {
                copy.owners().forEach((tenant, owned) -> {
                    HintedManifest manifest = manifests.find(pool, tenant, queued.block());
                    if (manifest.manifest().size() == copy.chunks()) {
                        found.add(new Found(
                                pool.id(),
                                manifest.prefixes(pool, tenant, manifest.hintedAmong(owned)),
                                new ChunkHints.Hint(queued.block(), false, tenant.number())));
                    }
                });
            }
            return true;
        } catch (StoreException e) {
            return e.reason() == StoreException.Reason.DAMAGED;
        }
    }
}
