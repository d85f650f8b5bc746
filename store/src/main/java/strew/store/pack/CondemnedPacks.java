package strew.store.pack;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Table;

/// The packs that collection has condemned, in the catalog so that every gateway's writes see them.
///
/// A row counts only while some gateway holds the lock on packs, so a collection that dies leaves no pack condemned.
final class CondemnedPacks {
    private static final Key ALL = Table.CONDEMNED.key();
    private static final int BATCH = 1000;

    private CondemnedPacks() {}

    static Key key(PackId id) {
        return ALL.with(id.bytes());
    }

    static void replace(Catalog catalog, Set<PackId> packs) {
        write(catalog, Iterables.transform(catalog.rows(ALL), Row::key), null);
        write(catalog, packs.stream().sorted().map(CondemnedPacks::key).toList(), new byte[0]);
    }

    private static void write(Catalog catalog, Iterable<Key> keys, byte @Nullable [] value) {
        for (List<Key> some : Iterables.partition(keys, BATCH)) {
            Batch batch = new Batch();
            some.forEach(key -> batch.write(key, value));
            catalog.apply(batch);
        }
    }
}
