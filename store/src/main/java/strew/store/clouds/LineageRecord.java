package strew.store.clouds;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.config.Lineage;

/// The lineage that the last rescue began.
///
/// @param began when, in milliseconds since 1970
/// @param at the time that the store was brought back to
@StoredRecord(version = 1)
public record LineageRecord(String id, long began, long at) {
    private static final Key KEY = Table.SETTING.key().with("lineage");

    /// Null for a store that has never been rescued.
    public static @Nullable LineageRecord stored(Lookup catalog) {
        return catalog.read(KEY, LineageRecord.class);
    }

    public void store(Transaction transaction) {
        transaction.put(KEY, this);
    }

    /// Whether a blob with this provider's date was written for an earlier lineage. Its epoch then says nothing: a
    /// thief can take any.
    public static boolean predates(Lookup catalog, Instant written) {
        LineageRecord record = stored(catalog);
        return record != null && written.toEpochMilli() < record.began();
    }

    /// Fails unless a configuration names the catalog's lineage.
    public static void require(Lookup catalog, Lineage configured) {
        LineageRecord record = stored(catalog);
        if (record != null && !record.id().equals(configured.id())) {
            throw StoreException.refused(
                    "The configuration is from before this store's last rescue: put lineage = \"%s\" at its top.",
                    record.id());
        }
        if (record == null && !configured.isFirst()) {
            throw StoreException.refused("The configuration names a lineage, and this catalog is from before any"
                    + " rescue: run `strew recover` with the rescued store's export.");
        }
    }
}
