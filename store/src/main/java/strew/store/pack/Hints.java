package strew.store.pack;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkId;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.pool.TenantId;

/// Which chunks of a pool each tenant owns, under keys that name the tenant.
///
/// All tenants share a chunk's row in the index, and a look-up that finds a row takes longer than one that does not. So
/// a write asks here first. The index still decides: a wrong hint costs a look-up, and a missing one a second copy.
public final class Hints {
    private static final Key KEPT = Table.HINT.key().with("k");
    private static final Key UNFINISHED = Table.HINT.key().with("u");
    private static final Key OWNED = Table.HINT.key().with("t");
    private static final byte[] PRESENT = {};

    private Hints() {}

    /// Whether every chunk in the pool's index has its hints. Once true, it stays true.
    public static boolean complete(View catalog, int pool) {
        List<byte @Nullable []> rows = catalog.getAll(List.of(kept(pool), unfinished(pool)));
        return rows.getFirst() != null && rows.getLast() == null;
    }

    /// For each id, whether the tenant seems to own a copy.
    static List<Boolean> find(View catalog, int pool, TenantId tenant, List<ChunkId> ids) {
        return catalog.getAll(ids.stream().map(id -> key(pool, tenant, id)).toList()).stream()
                .map(Objects::nonNull)
                .toList();
    }

    static boolean areKept(Lookup catalog, int pool) {
        return catalog.get(kept(pool)) != null;
    }

    /// From here on, each change to the pool's index changes its hints too.
    static void keep(Transaction transaction, int pool) {
        transaction.write(kept(pool), PRESENT);
    }

    /// The row that holds the index's first key whose hints may be missing.
    static Key unfinished(int pool) {
        return UNFINISHED.withInt(pool);
    }

    /// Follows a change of a chunk's copies, and reads nothing.
    static void follow(Transaction transaction, int pool, ChunkId id, List<Copy> before, List<Copy> after) {
        Set<TenantId> were = owners(before);
        Set<TenantId> are = owners(after);
        were.stream()
                .filter(tenant -> !are.contains(tenant))
                .forEach(tenant -> transaction.batch().write(key(pool, tenant, id), null));
        are.stream()
                .filter(tenant -> !were.contains(tenant))
                .forEach(tenant -> transaction.batch().write(key(pool, tenant, id), PRESENT));
    }

    private static Set<TenantId> owners(List<Copy> copies) {
        return copies.stream()
                .flatMap(copy -> copy.holding().owners().keySet().stream())
                .collect(Collectors.toSet());
    }

    private static Key kept(int pool) {
        return KEPT.withInt(pool);
    }

    /// Eight bytes of the id are enough, since nobody can choose an id.
    private static Key key(int pool, TenantId tenant, ChunkId id) {
        ByteBuffer bytes = ByteBuffer.allocate(ChunkId.BYTES);
        id.write(bytes);
        return OWNED.withInt(pool).withLong(tenant.number()).withLong(bytes.getLong(0));
    }
}
