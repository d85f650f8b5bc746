package strew.store.engine;

import strew.store.catalog.Table;
import strew.store.objects.ObjectRecord;
import strew.store.objects.RemovedRows;

/// For tests of what becomes of packs once history has let go of them.
public final class Histories {
    private Histories() {}

    /// Drops every removed version, and collects nothing.
    public static void drop(Store store) {
        ((Engine) store)
                .ledger()
                .commitChange(transaction -> transaction
                        .rows(Table.REMOVED.key())
                        .forEach(row -> RemovedRows.drop(transaction, row.key(), row.as(ObjectRecord.class))));
    }
}
