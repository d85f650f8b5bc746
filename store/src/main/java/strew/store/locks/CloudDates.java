package strew.store.locks;

import com.google.common.collect.Iterables;
import org.jspecify.annotations.Nullable;
import strew.store.Protection;
import strew.store.catalog.View;
import strew.store.clouds.TrackedCloud;
import strew.store.config.LockPeriod;
import strew.store.pack.LockBacklog;
import strew.store.pack.LockState;

/// The dates that one cloud's locks have reached, in milliseconds since 1970. 0 stands for no lock.
///
/// Both count the cloud's marker and key blobs too, since nothing can be read from it without them.
record CloudDates(TrackedCloud cloud, LockPeriod period, long now, long since, long packs, long journal) {
    /// Null for a cloud without locks.
    static @Nullable CloudDates of(View catalog, TrackedCloud cloud) {
        LockPeriod period = cloud.lockPeriod();
        if (period == null) {
            return null;
        }
        long now = cloud.now().toEpochMilli();
        LockState.OfCloud state = LockState.stored(catalog).current(catalog, cloud);
        if (state == null) {
            return new CloudDates(cloud, period, now, now, 0, 0);
        }
        LockBacklog.Entry shortest = Iterables.getFirst(LockBacklog.of(catalog, cloud.name()), null);
        long packs = shortest == null ? state.packs() : Math.min(state.packs(), shortest.lockedUntil());
        long journal = cloud.config().journal() ? state.journal() : Long.MAX_VALUE;
        return new CloudDates(
                cloud, period, now, state.since(), Math.min(packs, state.keys()), Math.min(journal, state.keys()));
    }

    long all() {
        return Math.min(packs, journal);
    }

    boolean keepsPromise(long date) {
        return date >= now + period.length().toMillis();
    }

    /// Whether its `lock` is so new that nothing is late yet.
    boolean beginning() {
        return now < since + patience();
    }

    Protection.Renewal renewal() {
        if (keepsPromise(all() - patience())) {
            return Protection.Renewal.CURRENT;
        }
        if (beginning()) {
            return Protection.Renewal.LOCKING;
        }
        return all() > now ? Protection.Renewal.LATE : Protection.Renewal.LAPSED;
    }

    private long patience() {
        return period.margin().dividedBy(2).toMillis();
    }
}
