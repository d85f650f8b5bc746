package strew.store.objects;

import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;

/// A tenant, and the most bytes that its buckets may hold.
@StoredRecord(version = 1)
public record TenantRecord(String name, @Nullable Long quota) {
    public static void ensure(Transaction transaction, String name) {
        if (transaction.get(key(name)) == null) {
            new TenantRecord(name, null).store(transaction);
        }
    }

    static @Nullable Long quotaOf(Lookup catalog, String name) {
        TenantRecord tenant = catalog.read(key(name), TenantRecord.class);
        return tenant == null ? null : tenant.quota();
    }

    public void store(Transaction transaction) {
        transaction.put(key(name), this);
    }

    private static Key key(String name) {
        return Table.TENANT.key().with(name);
    }
}
