package strew.store.engine;

import com.google.common.collect.Sets;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Row;
import strew.store.catalog.Snapshot;
import strew.store.catalog.Table;
import strew.store.catalog.View;
import strew.store.journal.Ledger;
import strew.store.runtime.Host;

/// Copies a stopped store's catalog to another kind of database, with no call to a cloud.
///
/// A crash may leave both. That is safe: once either has been served, the other is behind the clouds, and refused.
final class CatalogMove {
    private static final int ROWS_AT_ONCE = 2000;
    private static final int BYTES_AT_ONCE = 4 << 20;

    private CatalogMove() {}

    /// Gives what the old catalog is called now.
    static String run(Host host, Path place, Catalogs from, Catalogs to, Progress progress) {
        if (!from.exists(place)) {
            throw StoreException.refused("There is no catalog to move: %s does not exist.", from.describe(place));
        }
        if (to.exists(place)) {
            throw StoreException.refused(
                    "There is a catalog already in %s. It may belong to another store: each needs a database of its own.",
                    to.describe(place));
        }
        DraftCatalog.requireIdle(host, from, place, "move the catalog");
        try (var drafting = new DraftCatalog(host, to, place)) {
            try (Catalog source = from.open(place);
                    Snapshot rows = source.snapshot();
                    Catalog target = drafting.openEmpty()) {
                if (Ledger.isReadOnly(rows)) {
                    throw StoreException.refused("A catalog that was recovered read-only cannot be shared.");
                }
                copy(rows, target, progress);
                target.sync();
            }
            drafting.install();
        }
        return DraftCatalog.setAside(host, from, place);
    }

    private static void copy(View source, Catalog target, Progress progress) {
        Batch batch = new Batch();
        long bytes = 0;
        long done = 0;
        for (Table table : Sets.difference(EnumSet.allOf(Table.class), Set.of(Table.GATEWAY, Table.CONDEMNED))) {
            for (Row row : source.rows(table.key())) {
                batch.write(row.key(), row.value());
                bytes += row.value().length;
                if (++done % ROWS_AT_ONCE == 0 || bytes >= BYTES_AT_ONCE) {
                    target.apply(batch);
                    progress.step("copying rows", done, 0);
                    batch = new Batch();
                    bytes = 0;
                }
            }
        }
        target.apply(batch);
    }
}
