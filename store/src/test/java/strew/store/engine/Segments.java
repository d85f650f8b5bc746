package strew.store.engine;

import strew.store.catalog.Key;
import strew.store.catalog.Table;
import strew.store.journal.Ledger;

/// Makes the journal longer.
public final class Segments {
    private static final Key ROW = Table.SETTING.key().with("brief");

    private Segments() {}

    /// Adds two segments, and nothing to the catalog.
    public static void addTwo(Store store) {
        Ledger ledger = ((Engine) store).ledger();
        ledger.commitChange(transaction -> transaction.write(ROW, new byte[300]));
        ledger.commitChange(transaction -> transaction.delete(ROW));
    }
}
