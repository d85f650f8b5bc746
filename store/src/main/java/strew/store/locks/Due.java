package strew.store.locks;

import java.time.Instant;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Lookup;
import strew.store.catalog.Transaction;
import strew.store.clouds.TrackedCloud;
import strew.store.config.LockPeriod;
import strew.store.pack.LockState;

/// A cloud with locks, how far they have been renewed, and the date that they should have now.
record Due(TrackedCloud cloud, LockState.OfCloud state, long date) {
    /// Null for a cloud without locks, or one whose configuration the catalog has yet to adopt.
    static @Nullable Due of(Lookup catalog, TrackedCloud cloud) {
        LockPeriod period = cloud.lockPeriod();
        if (period == null) {
            return null;
        }
        LockState.OfCloud state = LockState.stored(catalog).current(catalog, cloud);
        return state == null || state.lockMillis() != period.length().toMillis()
                ? null
                : new Due(cloud, state, period.due(cloud.now()).toEpochMilli());
    }

    void extend(String blob, String version) {
        cloud.await(backend -> {
            backend.versions().extend(blob, version, Instant.ofEpochMilli(date));
            return true;
        });
    }

    void update(Transaction transaction, UnaryOperator<LockState.OfCloud> change) {
        LockState.update(transaction, cloud.name(), state, change);
    }
}
