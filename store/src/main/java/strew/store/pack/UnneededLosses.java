package strew.store.pack;

import java.util.Arrays;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;

/// The finding that no object needs any of the packs that too few clouds hold, so that they only await collection.
///
/// Whatever could make it false drops its row, also while the search for such an object is still running.
public final class UnneededLosses {
    private static final Key KEY = Table.LOCAL.key().with("unneeded losses");
    private static final byte[] FOUND = {1};

    private UnneededLosses() {}

    public static boolean hold(Lookup catalog) {
        return Arrays.equals(catalog.get(KEY), FOUND);
    }

    /// The search is known by some random bytes, since an earlier shipper's may still be running.
    public static void beginSearch(Transaction transaction, byte[] search) {
        transaction.write(KEY, search);
    }

    /// The search has found no object that needs them.
    public static void endSearch(Transaction transaction, byte[] search) {
        if (Arrays.equals(transaction.get(KEY), search)) {
            transaction.write(KEY, FOUND);
        }
    }

    public static void forget(Transaction transaction) {
        transaction.delete(KEY);
    }
}
