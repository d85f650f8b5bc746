package strew.store.repair;

import com.google.common.primitives.Longs;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;

/// When a scrub last checked every cloud.
public final class LastScrub {
    private static final Key KEY = Table.SETTING.key().with("last scrub");

    private LastScrub() {}

    public static @Nullable Instant in(Lookup catalog) {
        long millis = catalog.tally(KEY);
        return millis == 0 ? null : Instant.ofEpochMilli(millis);
    }

    static void note(Transaction transaction, Instant time) {
        transaction.write(KEY, Longs.toByteArray(time.toEpochMilli()));
    }
}
