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
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
@StoredRecord(version = 1)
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
        boolean tenantsApart) {
    public Key key() {
        return Table.POOL.key().withInt(id);
    }

    public static List<PoolRecord> all(View catalog) {
        return ImmutableList.copyOf(
                Iterables.transform(catalog.rows(Table.POOL.key()), row -> row.as(PoolRecord.class)));
    }
}
