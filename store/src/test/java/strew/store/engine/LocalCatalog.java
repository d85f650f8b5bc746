package strew.store.engine;

import strew.codec.ChunkId;
import strew.store.OpenObject;
import strew.store.block.Manifests;
import strew.store.catalog.Table;
import strew.store.catalog.View;
import strew.store.journal.Ledger;
import strew.store.objects.Internals;
import strew.store.recipe.Entry;

/// Lets tests in other packages read a store's rows and recipes.
public final class LocalCatalog {
    private LocalCatalog() {}

    public static View of(Store store) {
        return ((Engine) store).ledger().local();
    }

    public static void deleteRows(Store store, Table table) {
        Ledger ledger = ((Engine) store).ledger();
        ledger.commitChangeLocally(transaction -> ledger.local()
                .rows(table.key())
                .forEach(row -> transaction.batch().write(row.key(), null)));
    }

    public static Entry firstLeaf(Store store, OpenObject object) {
        return ((Engine) store)
                .contents()
                .leaves(Internals.content(object))
                .iterator()
                .next();
    }

    /// The id of the recipe chunk that is the manifest of an object's first block.
    public static ChunkId firstManifest(Store store, OpenObject object) {
        ChunkId block = firstLeaf(store, object).ref().secret().id();
        return Manifests.refOf(Internals.content(object).pool(), block).secret().id();
    }
}
