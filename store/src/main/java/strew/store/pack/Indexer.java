package strew.store.pack;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.primitives.Ints;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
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
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;
import strew.store.runtime.Prefetcher;

/// Rebuilds the chunk index from the packs' tables. A pack stays in its queue until its table has been read.
///
/// A long table enters in several transactions. The pack's row in the queue then counts the chunks that are in.
public final class Indexer {
    private static final Key QUEUE = Table.UNINDEXED.key();
    private static final int WIDTH = 16;
    private static final int CHUNKS_A_TRANSACTION = 2048;

    private record Queued(Key row, @Nullable Pack pack) {}

    private final Host host;
    private final MemoryBudget budget;
    private final Ledger ledger;
    private final Pools pools;
    private final PackReader reader;
    private final Lock running = new ReentrantLock();

    public Indexer(Host host, MemoryBudget budget, Ledger ledger, Pools pools, PackReader reader) {
        this.host = host;
        this.budget = budget;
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
            long total = Iterables.size(ledger.local().rows(QUEUE));
            AtomicLong tried = new AtomicLong();
            AtomicLong left = new AtomicLong();
            Prefetcher.forEach(
                    host,
                    Iterables.transform(ledger.local().rows(QUEUE), row -> queued(row.key())),
                    WIDTH,
                    queued -> queued.pack() == null ? 0 : memoryFor(queued.pack()),
                    budget.total() / 2,
                    this::index,
                    indexed -> {
                        left.addAndGet(indexed ? 0 : 1);
                        progress.step("reading the packs' tables", tried.incrementAndGet(), total);
                    });
            return left.get();
        } finally {
            running.unlock();
        }
    }

    private Queued queued(Key row) {
        return new Queued(row, PackRows.find(ledger.local(), PackId.read(row.after(QUEUE))));
    }

    private long memoryFor(Pack pack) {
        if (!pack.live()) {
            return 0; // Its pool may have gone.
        }
        Pool pool = pools.withId(pack.pool());
        return PackTable.memoryToRead(pool, pack)
                + (long) Math.min(pack.chunks(), CHUNKS_A_TRANSACTION) * PackTable.MEMORY_A_CHUNK;
    }

    private boolean index(Queued queued) {
        Pack pack = queued.pack();
        if (pack == null || !pack.live()) {
            ledger.commitChangeLocally(transaction -> transaction.delete(queued.row()));
            return true;
        }
        Pool pool = pools.withId(pack.pool());
        if (!reader.mayReach(pool, pack)) {
            return false;
        }
        MemoryBudget.Reservation memory;
        try {
            memory = budget.reserve(memoryFor(pack));
        } catch (StoreException _) {
            return false; // Requests have the budget for now.
        }
        try (memory) {
            return index(queued.row(), pool, pack);
        }
    }

    private boolean index(Key queued, Pool pool, Pack pack) {
        Iterator<PackTable.Located> table;
        try {
            table = reader.table(pool, pack);
        } catch (StoreException e) {
            if (e.detail() == StoreException.Detail.INCOMPATIBLE_DATA) {
                throw e;
            }
            return false;
        }
        do {
            List<PackTable.Located> some = ImmutableList.copyOf(Iterators.limit(table, CHUNKS_A_TRANSACTION));
            byte[] after = table.hasNext() ? Ints.toByteArray(some.getLast().ordinal() + 1) : null;
            ledger.commitChangeLocally(transaction -> {
                byte[] before = transaction.get(queued);
                // Another gateway may have been quicker, or an earlier try cut short.
                if (before != null && (after == null || chunksIn(before) < chunksIn(after))) {
                    ChunkIndex.add(
                            transaction,
                            pack.pool(),
                            Iterators.filter(some.iterator(), chunk -> chunk.ordinal() >= chunksIn(before)));
                    transaction.write(queued, after);
                }
            });
        } while (table.hasNext());
        return true;
    }

    private static int chunksIn(byte[] row) {
        return row.length == 0 ? 0 : Ints.fromByteArray(row);
    }
}
