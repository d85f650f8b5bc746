package strew.store.clouds;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.View;

/// A cloud that has been given the store's marker.
///
/// @param rebuilding whether it has been replaced, and the catalog has yet to learn which blobs the new place lacks
@StoredRecord(version = 1)
public record CloudRecord(String name, int generation, boolean rebuilding) {
    public static Key key(String name) {
        return Table.CLOUD.key().with(name);
    }

    public static @Nullable CloudRecord find(Lookup catalog, String name) {
        return catalog.read(key(name), CloudRecord.class);
    }

    public static boolean isRebuilding(Lookup catalog, String name) {
        return isRebuilding(catalog.get(key(name)));
    }

    public static boolean isRebuilding(byte @Nullable [] row) {
        return row != null && Records.decode(row, CloudRecord.class).rebuilding();
    }

    public static List<CloudRecord> all(View catalog) {
        return ImmutableList.copyOf(
                Iterables.transform(catalog.rows(Table.CLOUD.key()), row -> row.as(CloudRecord.class)));
    }
}
