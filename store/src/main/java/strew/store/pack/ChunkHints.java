package strew.store.pack;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkId;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.config.DedupScope;
import strew.store.journal.Ledger;
import strew.store.pool.Pool;
import strew.store.pool.TenantId;

/// From a keyed prefix of a chunk's fingerprint to a block of the same tenant that has the chunk. Only a few of each
/// block's chunks have a row.
///
/// Only writes ask here, and the block's manifest and the index decide. So a wrong or a missing hint costs at most a
/// second copy. Blocks whose hints are missing wait in a queue.
public final class ChunkHints {
    private static final Key HINTS = Table.HINT.key().with("c");
    private static final Key QUEUE = Table.HINT.key().with("q");
    private static final Key SCOPE = Table.HINT.key().with("s");
    private static final int SWEPT_AT_ONCE = 512;

    /// The block that a prefix leads to.
    ///
    /// @param alone whether the block is that one chunk, and so has no manifest
    /// @param tenant the number of the tenant that it is for, or 0 for none
    public record Hint(ChunkId block, boolean alone, long tenant) {
        byte[] encode() {
            ByteBuffer out = ByteBuffer.allocate(1 + ChunkId.BYTES + Long.BYTES).put((byte) (alone ? 1 : 0));
            block.write(out);
            return out.putLong(tenant).array();
        }

        static Hint decode(byte[] value) {
            ByteBuffer in = ByteBuffer.wrap(value, 1, value.length - 1);
            return new Hint(ChunkId.read(in), value[0] != 0, in.getLong());
        }

        /// One that outlived its tenant's use of the block would show that another tenant has it.
        private boolean isStale(Pool pool, byte @Nullable [] indexed) {
            boolean anyones = tenant == 0 || pool.scope() == DedupScope.GLOBAL;
            return ChunkIndex.decode(indexed).stream()
                    .noneMatch(copy -> anyones || copy.holding().owners().containsKey(new TenantId(tenant)));
        }
    }

    /// A block that waits for its hints.
    public record Queued(Key row, int pool, ChunkId block) {}

    private ChunkHints() {}

    /// The hint for each prefix, or null.
    public static List<@Nullable Hint> find(View catalog, Pool pool, List<Long> prefixes) {
        List<Long> distinct = prefixes.stream().distinct().toList();
        Iterator<byte @Nullable []> rows = catalog.getAll(Lists.transform(distinct, prefix -> key(pool.id(), prefix)))
                .iterator();
        Map<Long, Hint> found = new HashMap<>();
        for (long prefix : distinct) {
            byte[] row = rows.next();
            if (row != null) {
                found.put(prefix, Hint.decode(row));
            }
        }
        List<@Nullable Hint> hints = new ArrayList<>(prefixes.size());
        prefixes.forEach(prefix -> hints.add(found.get(prefix)));
        return hints;
    }

    /// The newest block wins. It reads nothing, so that no other write makes the transaction start again.
    public static void put(Transaction transaction, int pool, List<Long> prefixes, Hint hint) {
        prefixes.forEach(prefix -> transaction.batch().write(key(pool, prefix), hint.encode()));
    }

    /// In the order of the packs, since neighbours' manifests lie together.
    static void enqueue(Transaction transaction, int pool, ChunkId block, Copy copy) {
        ByteBuffer value = ByteBuffer.allocate(Integer.BYTES + ChunkId.BYTES).putInt(pool);
        block.write(value);
        transaction.batch().write(QUEUE.with(copy.pack().bytes()).withInt(copy.ordinal()), value.array());
    }

    /// Queues all of a pool's blocks if its hints have been lost, or were made for another scope.
    public static void enqueueAllIfOutdated(Ledger ledger, Pool pool) {
        Key row = SCOPE.withInt(pool.id());
        byte[] scope = {(byte) (pool.scope() == DedupScope.GLOBAL ? 1 : 0)};
        if (Arrays.equals(ledger.local().get(row), scope)) {
            return;
        }
        for (List<Row> rows : Iterables.partition(ledger.local().rows(ChunkIndex.prefix(pool.id())), SWEPT_AT_ONCE)) {
            if (Thread.currentThread().isInterrupted()) {
                return;
            }
            ledger.commitChangeLocally(transaction -> rows.forEach(block -> ChunkIndex.decode(block.value()).stream()
                    .filter(copy -> copy.holding().chunks() > 1)
                    .forEach(copy -> enqueue(transaction, pool.id(), ChunkIndex.idOf(pool.id(), block.key()), copy))));
        }
        ledger.commitChangeLocally(transaction -> transaction.batch().write(row, scope));
    }

    /// The next few in the queue, after a row or from its start.
    public static List<Queued> queued(View catalog, @Nullable Key after, int max) {
        return catalog.scan(after == null ? QUEUE : after.next(), QUEUE.end(), max).stream()
                .map(row -> {
                    ByteBuffer in = ByteBuffer.wrap(row.value());
                    return new Queued(row.key(), in.getInt(), ChunkId.read(in));
                })
                .toList();
    }

    /// Drops the hints whose blocks have left the index, or their tenants.
    static void sweep(Ledger ledger, Pool pool) {
        for (List<Row> rows : Iterables.partition(ledger.local().rows(HINTS.withInt(pool.id())), SWEPT_AT_ONCE)) {
            List<Hint> hints =
                    rows.stream().map(row -> Hint.decode(row.value())).toList();
            List<Key> blocks = hints.stream()
                    .map(hint -> ChunkIndex.key(pool.id(), hint.block()))
                    .toList();
            List<byte @Nullable []> indexed = ledger.local().getAll(blocks);
            List<Integer> stale = IntStream.range(0, rows.size())
                    .filter(i -> hints.get(i).isStale(pool, indexed.get(i)))
                    .boxed()
                    .toList();
            if (!stale.isEmpty()) {
                ledger.commitChangeLocally(transaction -> {
                    transaction.prefetch(stale.stream()
                            .flatMap(i -> Stream.of(rows.get(i).key(), blocks.get(i)))
                            .distinct()
                            .toList());
                    stale.stream()
                            .filter(i -> Arrays.equals(
                                    transaction.get(rows.get(i).key()),
                                    rows.get(i).value()))
                            .filter(i -> hints.get(i).isStale(pool, transaction.get(blocks.get(i))))
                            .forEach(i -> transaction.delete(rows.get(i).key()));
                });
            }
        }
    }

    private static Key key(int pool, long prefix) {
        return HINTS.withInt(pool).withLong(prefix);
    }
}
