package strew.store.pack;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Longs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;

/// The packs in the catalog, with the tallies and the repair queue that follow from them.
public final class PackRows {
    private static final Key TALLIES = Table.TALLY.key().with("p");
    private static final Key BYTES = Table.TALLY.key().with("b");

    /// The packs of one pool that the same clouds hold. `bytes` is for each of those clouds.
    public record Tally(int pool, long held, long livePacks, long bytes) {}

    private PackRows() {}

    public static @Nullable Pack find(Lookup catalog, PackId id) {
        return catalog.read(key(id), Pack.class);
    }

    /// In order of id.
    public static Iterable<Pack> all(View catalog) {
        return Iterables.transform(catalog.rows(Table.PACK.key()), row -> row.as(Pack.class));
    }

    /// In order of id, beginning after `id`.
    public static Iterable<Pack> after(View catalog, PackId id) {
        return Iterables.transform(catalog.rows(key(id).next(), Table.PACK.key().end()), row -> row.as(Pack.class));
    }

    /// The live packs that lack a blob.
    public static Iterable<PackId> degraded(View catalog) {
        Key prefix = Table.DEGRADED.key();
        return Iterables.transform(
                catalog.rows(prefix), row -> PackId.read(row.key().after(prefix)));
    }

    public static List<Tally> tallies(View catalog) {
        List<Tally> tallies = new ArrayList<>();
        for (Row row : catalog.rows(BYTES)) {
            ByteBuffer group = row.key().after(BYTES);
            int pool = group.getInt();
            long held = group.getLong();
            tallies.add(new Tally(
                    pool, held, catalog.tally(TALLIES.withInt(pool).withLong(held)), Longs.fromByteArray(row.value())));
        }
        return tallies;
    }

    public static void add(Transaction transaction, Pack pack) {
        transaction.put(key(pack.id()), pack);
        count(transaction, pack, 1);
    }

    /// Changes a pack's record, if it still has one.
    public static void update(Transaction transaction, PackId id, UnaryOperator<Pack> change) {
        Pack pack = find(transaction, id);
        if (pack != null) {
            count(transaction, pack, -1);
            add(transaction, change.apply(pack));
        }
    }

    public static void remove(Transaction transaction, PackId id) {
        Pack pack = find(transaction, id);
        if (pack != null) {
            count(transaction, pack, -1);
            transaction.delete(key(id));
        }
    }

    /// Counts a pack in (`sign` 1) or out (-1).
    public static void count(Transaction transaction, Pack pack, int sign) {
        transaction.add(BYTES.withInt(pack.pool()).withLong(pack.held()), (long) sign * pack.length());
        if (pack.live()) {
            transaction.add(TALLIES.withInt(pack.pool()).withLong(pack.held()), sign);
            if (!pack.whole()) {
                transaction.add(Table.DEGRADED.key().with(pack.id().bytes()), sign);
            }
        }
    }

    static Key key(PackId id) {
        return Table.PACK.key().with(id.bytes());
    }
}
