package strew.store.setup;

import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.config.DedupScope;
import strew.store.config.Layout;
import strew.store.config.StoreConfig;

/// The settings that may change at a restart, as the store last started with them. A recovery from an older
/// configuration would otherwise change them back, and might put a key in escrow that was taken out.
///
/// @param pools in their configured order
/// @param journal the clouds that are to carry the journal
@StoredRecord(version = 1)
public record LastSettings(List<OfPool> pools, List<String> journal, boolean escrow) {
    private static final Key KEY = Table.SETTING.key().with("configured");

    record OfPool(
            String name,
            DedupScope dedup,
            String keySource,
            @Nullable Integer writeQuorum,
            int blockSize,
            boolean gzip) {}

    public static void store(Transaction transaction, StoreConfig config) {
        List<OfPool> pools = config.pools().stream()
                .map(pool -> new OfPool(
                        pool.name(), pool.dedup(), pool.keySource(), pool.writeQuorum(), pool.blockSize(), pool.gzip()))
                .toList();
        transaction.put(KEY, new LastSettings(pools, Layout.of(config).journal(), config.escrow()));
    }

    /// Null in a store that was last started in format 1.
    static @Nullable LastSettings stored(Lookup catalog) {
        return catalog.read(KEY, LastSettings.class);
    }
}
