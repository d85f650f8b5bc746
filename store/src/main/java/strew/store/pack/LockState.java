package strew.store.pack;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.TrackedCloud;
import strew.store.config.LockPeriod;
import strew.store.pool.Pool;

/// How far the provider locks on each cloud have been renewed. A cloud is here if it has locks, or once had them.
///
/// A renewal changes one date here, and not every pack's record. A blob that arrives with a shorter lock than its
/// cloud's target goes into the [LockBacklog], in the transaction that records it.
@StoredRecord(version = 1)
public record LockState(Map<String, OfCloud> clouds) {
    static final Key KEY = Table.SETTING.key().with("locks/state");

    /// One cloud. Dates are in milliseconds since 1970, and 0 stands for no lock.
    ///
    /// @param generation that of its [CloudRecord], since a replaced cloud begins again
    /// @param lockMillis the configured length, or 0
    /// @param since when that length was first configured
    /// @param target the date to which the packs' blobs are being renewed, or last were
    /// @param packs the date that all live packs' blobs have reached, but for the backlog
    /// @param journal the date that the newest checkpoint and the segments after it have reached
    /// @param keys the date that the marker, the key blobs and the epoch's marker have reached
    public record OfCloud(
            int generation, long lockMillis, long since, long target, long packs, long journal, long keys) {
        public OfCloud withPacks(long newTarget, long reached) {
            return new OfCloud(generation, lockMillis, since, newTarget, reached, journal, keys);
        }

        public OfCloud withJournal(long date) {
            return new OfCloud(generation, lockMillis, since, target, packs, date, keys);
        }

        public OfCloud withKeys(long date) {
            return new OfCloud(generation, lockMillis, since, target, packs, journal, date);
        }

        /// New blobs get no later date than `date`, so none here may be later.
        private OfCloud atMost(long date) {
            return withPacks(Math.min(target, date), Math.min(packs, date))
                    .withJournal(Math.min(journal, date))
                    .withKeys(Math.min(keys, date));
        }

        private OfCloud configured(TrackedCloud cloud) {
            LockPeriod period = cloud.lockPeriod();
            long length = period == null ? 0 : period.length().toMillis();
            Instant now = cloud.now();
            // A date ahead of the clock came from a clock that was wrong.
            boolean same = length == lockMillis
                    && since <= now.plus(LockPeriod.CLOCK_TOLERANCE).toEpochMilli();
            return new OfCloud(generation, length, same ? since : now.toEpochMilli(), target, packs, journal, keys)
                    .atMost(period == null ? 0 : period.until(now).toEpochMilli());
        }
    }

    public static LockState stored(Lookup catalog) {
        return requireNonNullElse(catalog.read(KEY, LockState.class), new LockState(Map.of()));
    }

    public @Nullable OfCloud of(String cloud) {
        return clouds.get(cloud);
    }

    /// Tells the clouds which of them have versions.
    public static void markVersioned(Lookup catalog, List<TrackedCloud> tracked) {
        LockState state = stored(catalog);
        tracked.stream().filter(cloud -> state.current(catalog, cloud) != null).forEach(TrackedCloud::markVersioned);
    }

    /// Takes in each cloud's `lock` as it is configured now.
    public static void adopt(Transaction transaction, List<TrackedCloud> tracked) {
        LockState was = stored(transaction);
        Map<String, OfCloud> next = new TreeMap<>();
        for (TrackedCloud cloud : tracked) {
            OfCloud own = was.current(transaction, cloud);
            if (own == null && cloud.lockPeriod() != null) {
                own = new OfCloud(generation(transaction, cloud), 0, 0, 0, 0, 0, 0);
            }
            if (own != null) {
                next.put(cloud.name(), own.configured(cloud));
            }
        }
        if (!next.equals(was.clouds)) {
            transaction.put(KEY, new LockState(next));
        }
    }

    /// Changes one cloud's dates, unless it has been replaced or its `lock` has changed since `seen` was read.
    public static void update(Transaction transaction, String cloud, OfCloud seen, UnaryOperator<OfCloud> change) {
        Map<String, OfCloud> next = new TreeMap<>(stored(transaction).clouds);
        OfCloud own = next.get(cloud);
        if (own != null && own.generation == seen.generation && own.since == seen.since) {
            next.put(cloud, change.apply(own));
            transaction.put(KEY, new LockState(next));
        }
    }

    /// For a store whose journal, markers and key blobs are written anew under other names.
    public static void forgetMetadata(Transaction transaction) {
        stored(transaction)
                .clouds
                .forEach((cloud, own) -> update(
                        transaction, cloud, own, now -> now.withJournal(0).withKeys(0)));
    }

    /// A pack with the dates that renewal has given its blobs, for when it is retired and renewal leaves it.
    public Pack withRenewals(Pool pool, Pack pack) {
        Pack dated = pack;
        for (int share = 0; share < pool.n(); share++) {
            OfCloud own = of(pool.clouds().get(share).name());
            if (own != null && own.packs > pack.blobs().get(share).lockedUntil()) {
                dated = dated.lockedUntil(share, own.packs);
            }
        }
        return dated;
    }

    /// Null also if the entry is for a place that has been replaced.
    public @Nullable OfCloud current(Lookup catalog, TrackedCloud cloud) {
        OfCloud own = of(cloud.name());
        return own != null && own.generation == generation(catalog, cloud) ? own : null;
    }

    private static int generation(Lookup catalog, TrackedCloud cloud) {
        CloudRecord record = CloudRecord.find(catalog, cloud.name());
        return record == null ? 0 : record.generation();
    }
}
