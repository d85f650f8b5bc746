package strew.store.pack;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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
    public record Hint(ChunkId block, boolean alone) {
        byte[] encode() {
            ByteBuffer out = ByteBuffer.allocate(1 + ChunkId.BYTES).put((byte) (alone ? 1 : 0));
            block.write(out);
            return out.array();
        }

        static Hint decode(byte[] value) {
            return new Hint(ChunkId.read(ByteBuffer.wrap(value, 1, ChunkId.BYTES)), value[0] != 0);
        }
    }

    /// A block that waits for its hints.
    public record Queued(Key row, int pool, ChunkId block) {}

    private ChunkHints() {}

    /// The hint for each prefix, or null.
    public static List<@Nullable Hint> find(View catalog, Pool pool, List<Long> prefixes) {
        List<@Nullable Hint> hints = new ArrayList<>(prefixes.size());
        catalog.getAll(Lists.transform(prefixes, prefix -> key(pool.id(), prefix)))
                .forEach(value -> hints.add(value == null ? null : Hint.decode(value)));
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

    /// Drops the hints whose blocks have left the index.
    static void sweep(Ledger ledger, int pool) {
        for (List<Row> rows : Iterables.partition(ledger.local().rows(HINTS.withInt(pool)), SWEPT_AT_ONCE)) {
            List<Key> blocks = rows.stream()
                    .map(row -> ChunkIndex.key(pool, Hint.decode(row.value()).block()))
                    .toList();
            List<byte @Nullable []> indexed = ledger.local().getAll(blocks);
            List<Integer> stale = IntStream.range(0, rows.size())
                    .filter(i -> indexed.get(i) == null)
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
                            .filter(i -> transaction.get(blocks.get(i)) == null)
                            .forEach(i -> transaction.delete(rows.get(i).key()));
                });
            }
        }
    }

    private static Key key(int pool, long prefix) {
        return HINTS.withInt(pool).withLong(prefix);
    }
}
