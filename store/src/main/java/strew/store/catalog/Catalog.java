package strew.store.catalog;

import org.jspecify.annotations.Nullable;
import strew.store.CatalogFault;

/// The database under a store. Reading it directly gives the latest state, or for a request, one no older than its
/// [strew.store.RequestStart].
public interface Catalog extends View, AutoCloseable {
    Snapshot snapshot();

    /// Applies all of a batch, or nothing if one of its conditions fails. A power cut may undo the latest batches.
    ///
    /// One that throws may yet apply, but not after any batch that this caller gives later.
    boolean apply(Batch batch);

    /// Makes every batch applied so far survive a power cut.
    void sync();

    /// The same catalog, for the few calls that must not queue behind requests. Its user does not close it.
    default Catalog urgent() {
        return this;
    }

    /// Whether it has been found to lack batches that had applied, after which it fails until it is opened anew.
    default boolean wentBack() {
        return false;
    }

    /// Why its disk keeps it from applying batches, if so.
    default @Nullable CatalogFault fault() {
        return null;
    }

    /// Counts possible failovers, restarts and restores of the database, after which it may lack batches that only
    /// other gateways have seen. The count rises before any read from the changed database returns.
    default long disruptions() {
        return 0;
    }

    /// Counts only those [#disruptions] that were surely another server or table, and not just a broken connection.
    default long swaps() {
        return 0;
    }

    @Override
    void close();
}
