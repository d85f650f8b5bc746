package strew.store.pack;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkId;
import strew.store.catalog.Key;
import strew.store.catalog.Records;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.pool.TenantId;

/// From a chunk's id to its copies. There is one, except after a loss or until collection merges the tenants'.
final class ChunkIndex {
    private static final byte VERSION = 1;
    private static final byte[] HEADER = {VERSION};
    private static final int COPY_BYTES = PackId.BYTES + 3 * Integer.BYTES;

    private ChunkIndex() {}

    static Key prefix(int pool) {
        return Table.INDEX.key().withInt(pool);
    }

    static Key key(int pool, ChunkId id) {
        ByteBuffer bytes = ByteBuffer.allocate(ChunkId.BYTES);
        id.write(bytes);
        return prefix(pool).with(bytes.array());
    }

    /// Each id's copies, in the ids' order.
    static List<List<Copy>> find(View catalog, int pool, List<ChunkId> ids) {
        List<List<Copy>> copies = new ArrayList<>(ids.size());
        catalog.getAll(Lists.transform(ids, id -> key(pool, id))).forEach(value -> copies.add(decode(value)));
        return copies;
    }

    /// Indexes all of a pack's blocks. It reads none of their rows, so another tenant's commit never makes it retry.
    static void add(Transaction transaction, Pack pack, List<DispersedChunk> blocks) {
        Iterator<DispersedChunk> each = blocks.iterator();
        add(
                transaction,
                pack.pool(),
                PackTable.locate(pack.id(), Iterators.transform(blocks.iterator(), DispersedChunk::entry)),
                block -> {
                    List<Long> hints = each.next().hints();
                    for (TenantId owner : block.holding().owners().keySet()) {
                        var hint =
                                new ChunkHints.Hint(block.id(), block.holding().chunks() == 1, owner.number());
                        ChunkHints.put(transaction, pack.pool(), hints, hint);
                    }
                    return hints.isEmpty() && block.holding().chunks() > 1;
                });
    }

    /// Indexes blocks from a pack's table, which has no hints.
    static void add(Transaction transaction, int pool, Iterator<PackTable.Located> blocks) {
        add(transaction, pool, blocks, block -> block.holding().chunks() > 1);
    }

    private static void add(
            Transaction transaction,
            int pool,
            Iterator<PackTable.Located> chunks,
            Predicate<PackTable.Located> lacksHints) {
        boolean hinted = Hints.areKept(transaction, pool);
        chunks.forEachRemaining(chunk -> {
            List<Copy> added = List.of(chunk.copy());
            transaction.batch().extend(key(pool, chunk.id()), HEADER, encode(added));
            if (lacksHints.test(chunk)) {
                ChunkHints.enqueue(transaction, pool, chunk.id(), chunk.copy());
            }
            if (hinted) {
                Hints.follow(transaction, pool, chunk.id(), List.of(), added);
            }
        });
    }

    static void update(Transaction transaction, int pool, Key key, UnaryOperator<List<Copy>> change) {
        List<Copy> before = decode(transaction.get(key));
        List<Copy> after = change.apply(before);
        transaction.write(key, after.isEmpty() ? null : Bytes.concat(HEADER, encode(after)));
        for (Copy copy : after) {
            if (copy.holding().chunks() > 1
                    && before.stream()
                            .noneMatch(
                                    was -> was.holding().covers(copy.holding().owners()))) {
                ChunkHints.enqueue(transaction, pool, idOf(pool, key), copy);
            }
        }
        if (Hints.areKept(transaction, pool)) {
            Hints.follow(transaction, pool, idOf(pool, key), before, after);
        }
    }

    static ChunkId idOf(int pool, Key key) {
        return ChunkId.read(key.after(prefix(pool)));
    }

    static List<Copy> decode(byte @Nullable [] value) {
        if (value == null) {
            return List.of();
        }
        ByteBuffer in = ByteBuffer.wrap(value);
        Records.checkVersion(in.get(), VERSION, "The chunk index");
        List<Copy> copies = new ArrayList<>(1);
        while (in.hasRemaining()) {
            copies.add(new Copy(PackId.read(in), in.getInt(), in.getInt(), in.getInt(), Holding.read(in)));
        }
        return copies;
    }

    private static byte[] encode(List<Copy> copies) {
        int length = copies.stream()
                .mapToInt(copy -> COPY_BYTES + copy.holding().writtenBytes())
                .sum();
        ByteBuffer out = ByteBuffer.allocate(length);
        for (Copy copy : copies) {
            out.put(copy.pack().bytes())
                    .putInt(copy.ordinal())
                    .putInt(copy.offset())
                    .putInt(copy.length());
            copy.holding().write(out);
        }
        return out.array();
    }
}
