package strew.store.engine;

import strew.store.catalog.View;

/// Lets tests in other packages read a store's rows.
public final class LocalCatalog {
    private LocalCatalog() {}

    public static View of(Store store) {
        return ((Engine) store).ledger().local();
    }
}
