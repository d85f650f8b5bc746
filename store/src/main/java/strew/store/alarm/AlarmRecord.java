package strew.store.alarm;

import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;

/// An alarm that stands. Its row is named by the bucket's id, so that a purge leaves no name behind.
///
/// @param at the recorded time of the first removal, and `raised` that of the alarm
@StoredRecord(version = 1)
record AlarmRecord(long at, long raised, @Nullable String by, long objects, long bytes, long held, long heldBytes) {
    static final Key OF_BUCKETS = Table.SETTING.key().with("alarm/");
    static final Key OF_COLLECTION = Table.SETTING.key().with("history-alarm");

    static AlarmRecord of(long at, long raised, @Nullable String by, Loss loss) {
        return new AlarmRecord(
                at,
                raised,
                by,
                (long) loss.lost().count(),
                (long) loss.lost().bytes(),
                (long) loss.held().count(),
                (long) loss.held().bytes());
    }

    /// Whether most of what it reports has come back.
    boolean undoneIn(Loss loss) {
        return 10 * loss.lost().count() <= objects && 10 * loss.lost().bytes() <= bytes;
    }
}
