package strew.store.pack;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.journal.Ledger;
import strew.store.pool.Pool;
import strew.store.pool.Pools;
import strew.store.runtime.Ahead;
import strew.store.runtime.Host;

/// Rebuilds the chunk index from the packs' tables. A pack stays in its queue until its table has been read.
public final class Indexer {
    private static final Key QUEUE = Table.UNINDEXED.key();
    private static final int WIDTH = 16;

    private final Host host;
    private final Ledger ledger;
    private final Pools pools;
    private final PackReader reader;
    private final Lock running = new ReentrantLock();

    public Indexer(Host host, Ledger ledger, Pools pools, PackReader reader) {
        this.host = host;
        this.ledger = ledger;
        this.pools = pools;
        this.reader = reader;
    }

    public static void enqueue(Transaction transaction, PackId id) {
        transaction.write(QUEUE.with(id.bytes()), new byte[0]);
    }

    public static boolean isQueued(Lookup catalog, PackId id) {
        return catalog.get(QUEUE.with(id.bytes())) != null;
    }

    /// Whether a chunk that the index lacks may yet turn up, once an outage is over.
    public static boolean mayFindMore(View catalog, Pool pool) {
        return Iterables.any(catalog.rows(QUEUE), row -> {
            Pack pack = PackRows.find(catalog, PackId.read(row.key().after(QUEUE)));
            return pack != null && pack.pool() == pool.id() && pack.holders() >= pool.k();
        });
    }

    public static boolean incomplete(View catalog) {
        return !catalog.scan(QUEUE, QUEUE.end(), 1).isEmpty();
    }

    /// Indexes the queued packs that can be read now, and gives how many are left.
    public long run(Progress progress) {
        running.lock();
        try {
            long total = Iterables.size(ledger.latest().rows(QUEUE));
            AtomicLong tried = new AtomicLong();
            AtomicLong left = new AtomicLong();
            Ahead.forEach(host, ledger.latest().rows(QUEUE), WIDTH, row -> index(row.key()), indexed -> {
                left.addAndGet(indexed ? 0 : 1);
                progress.step("reading the packs' tables", tried.incrementAndGet(), total);
            });
            return left.get();
        } finally {
            running.unlock();
        }
    }

    private boolean index(Key queued) {
        Pack pack = PackRows.find(ledger.latest(), PackId.read(queued.after(QUEUE)));
        if (pack == null || !pack.live()) {
            ledger.apply(transaction -> transaction.delete(queued));
            return true;
        }
        Pool pool = pools.withId(pack.pool());
        if (!reader.mayReach(pool, pack)) {
            return false;
        }
        List<PackTable.Entry> table;
        try {
            table = reader.table(pool, pack);
        } catch (StoreException e) {
            if (e.reason() == StoreException.Reason.REFUSED) {
                throw e;
            }
            return false;
        }
        ledger.apply(transaction -> {
            if (transaction.get(queued) != null) { // Another gateway may have been quicker.
                ChunkIndex.add(transaction, pack, table);
                transaction.delete(queued);
            }
        });
        return true;
    }
}
