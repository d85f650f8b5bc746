package strew.store.pack;

import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;

/// What nothing needs on one cloud and its locks still hold, as the last collection found. It is not journalled.
///
/// @param packBytes of retired packs, which the cloud's stored bytes include
/// @param otherBytes of old versions, such as the journal's, which they do not
/// @param until when the last of those locks ends, in milliseconds since 1970, or 0
@StoredRecord(version = 1)
public record LockedGarbage(long packBytes, long otherBytes, long until) {
    public static final LockedGarbage NONE = new LockedGarbage(0, 0, 0);

    public static LockedGarbage on(Lookup catalog, String cloud) {
        LockedGarbage stored = catalog.read(key(cloud), LockedGarbage.class);
        return stored == null ? NONE : stored;
    }

    public void store(Transaction transaction, String cloud) {
        transaction.put(key(cloud), this);
    }

    public LockedGarbage plus(LockedGarbage other) {
        return new LockedGarbage(
                packBytes + other.packBytes, otherBytes + other.otherBytes, Math.max(until, other.until));
    }

    public long bytes() {
        return packBytes + otherBytes;
    }

    private static Key key(String cloud) {
        return Table.LOCAL.key().with("locked garbage/").with(cloud);
    }
}
