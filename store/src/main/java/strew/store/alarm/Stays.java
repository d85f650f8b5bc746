package strew.store.alarm;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import strew.store.objects.ObjectRecord;

/// The times that a bucket's versions have spent in it as current ones.
interface Stays {
    enum End {
        /// It is still there, or it went in a way that is no loss.
        NONE,
        DELETED,
        OVERWRITTEN
    }

    /// Its times have been corrected, and `left` is [Long#MAX_VALUE] while it lasts.
    record Stay(long arrived, long left, long size, End end, ObjectRecord.@Nullable Removal removal) {
        boolean lost() {
            return end != End.NONE;
        }
    }

    /// In any order.
    void forEach(Consumer<Stay> visitor);
}
