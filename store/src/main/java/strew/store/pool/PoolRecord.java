package strew.store.pool;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.View;

/// What never changes about a pool, because its stored data depends on it. The id is never used again.
///
/// @param sharedSeedTenants the tenants that are kept apart and yet cut by the pool's seed, since format 1 stored their
///     data so. Null in version 1
/// @param looseChunks whether it has been written chunk by chunk. Null in version 1, which means that it has
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
@StoredRecord(version = 2)
public record PoolRecord(
        int id,
        String name,
        List<String> clouds,
        int k,
        String scheme,
        @Nullable Integer z,
        String chunker,
        int chunkSize,
        byte[] chunkerSalt,
        boolean tenantsApart,
        @Nullable List<Long> sharedSeedTenants,
        @Nullable Boolean looseChunks) {
    public PoolRecord withSharedSeedTenants(@Nullable List<Long> tenants) {
        return new PoolRecord(
                id, name, clouds, k, scheme, z, chunker, chunkSize, chunkerSalt, tenantsApart, tenants, looseChunks);
    }

    /// The same pool, to be written with blocks of this size.
    public PoolRecord writtenWith(int blockSize) {
        return new PoolRecord(
                id,
                name,
                clouds,
                k,
                scheme,
                z,
                chunker,
                chunkSize,
                chunkerSalt,
                tenantsApart,
                sharedSeedTenants,
                blockSize == 0 || hasLooseChunks());
    }

    public boolean hasLooseChunks() {
        return !Boolean.FALSE.equals(looseChunks);
    }

    public Key key() {
        return Table.POOL.key().withInt(id);
    }

    public static List<PoolRecord> all(View catalog) {
        return ImmutableList.copyOf(
                Iterables.transform(catalog.rows(Table.POOL.key()), row -> row.as(PoolRecord.class)));
    }
}
