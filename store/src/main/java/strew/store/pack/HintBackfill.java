package strew.store.pack;

import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Transaction;
import strew.store.config.DedupScope;
import strew.store.journal.Ledger;
import strew.store.pool.Pool;
import strew.store.pool.Pools;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;

/// Gives [Hints] to the chunks that a pool indexed without them: in format 1, or under `dedup = "global"`.
///
/// Each step saves its place with its hints, so it goes on after a crash, and several gateways may run it at once.
public final class HintBackfill {
    private static final Logger LOG = LoggerFactory.getLogger(HintBackfill.class);
    private static final int ROWS_A_STEP = 512;
    private static final Duration AT_REST = Duration.ofDays(1);

    private HintBackfill() {}

    /// Begins to keep hints for the pools that need them, and fills in the missing ones in the background.
    public static Loop start(Host host, Ledger ledger, Pools pools) {
        // Under the other scopes a write may see every row, or no two tenants have one in common.
        List<Pool> hinted = pools.all().stream()
                .filter(pool -> pool.scope() == DedupScope.TWO_STAGE)
                .toList();
        ledger.commitChangeLocally(transaction -> hinted.forEach(pool -> begin(transaction, pool.id())));
        List<Pool> unfinished = hinted.stream()
                .filter(pool -> !Hints.complete(ledger.local(), pool.id()))
                .toList();
        Loop loop = new Loop(host, "indexing by tenant", () -> {
            boolean more = unfinished.stream().anyMatch(pool -> step(ledger, pool.id()));
            return more ? Duration.ZERO : AT_REST;
        });
        if (!unfinished.isEmpty()) {
            LOG.info("Indexing the stored chunks by tenant, in the background.");
            loop.start();
        }
        return loop;
    }

    private static void begin(Transaction transaction, int pool) {
        if (!Hints.areKept(transaction, pool)) {
            Hints.keep(transaction, pool);
            Key index = ChunkIndex.prefix(pool);
            transaction.write(Hints.unfinished(pool), transaction.isEmpty(index) ? null : index.bytes());
        }
    }

    /// Gives whether there was anything to do.
    private static boolean step(Ledger ledger, int pool) {
        return ledger.commitLocally(transaction -> {
            byte[] from = transaction.get(Hints.unfinished(pool));
            if (from == null) {
                return false;
            }
            List<Row> rows =
                    ledger.local().scan(new Key(from), ChunkIndex.prefix(pool).end(), ROWS_A_STEP);
            for (Row row : rows) {
                // Or else a hint could outlive an owner that collection removes just now.
                transaction.batch().expect(row.key(), row.value());
                Hints.follow(
                        transaction, pool, ChunkIndex.idOf(pool, row.key()), List.of(), ChunkIndex.decode(row.value()));
            }
            transaction.write(
                    Hints.unfinished(pool),
                    rows.size() < ROWS_A_STEP
                            ? null
                            : rows.getLast().key().next().bytes());
            return true;
        });
    }
}
