package strew.store.history;

import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;

/// What only history needs on the clouds, as the last collection's marks found it. It is not journalled.
@StoredRecord(version = 1)
public record HistorySize(long bytes) {
    private static final Key KEY = Table.USAGE.key().with("h");

    static @Nullable Long stored(Lookup catalog) {
        HistorySize size = catalog.read(KEY, HistorySize.class);
        return size == null ? null : size.bytes;
    }

    public void store(Transaction transaction) {
        transaction.put(KEY, this);
    }
}
