package strew.store.usage;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// A store's statistics. No call makes a request to a cloud.
public interface Meters {
    Vitals vitals();

    /// The store's size over time, oldest first and ending with now: hourly for a week, then daily for a year, then
    /// every four weeks for ten years.
    List<Sample> history();

    /// Whether too few clouds hold some pack, even if only history needs it.
    boolean anyPackLost();

    /// How many of the store's versions are not current. Markers do not count.
    long olderVersions();

    /// When a scrub last checked every cloud, if one has.
    @Nullable
    Instant lastScrub();

    /// The sum over today and the days before it, in UTC.
    Totals lastDays(int days);

    /// By the cloud's name. If any cloud has a `storage_class`, this reads every pack's record.
    Map<String, BilledBytes> billedBytes();
}
