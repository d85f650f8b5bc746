package strew.store;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/// When some of a bucket's versions and uploads expire. A number of days that is 0 means never.
///
/// @param days after which a current version expires
/// @param date from which every current version expires, in milliseconds of the epoch
/// @param loneMarkers whether a delete marker is removed once no version is left under it
/// @param noncurrentDays after which a version is removed, counted from when a newer one was written
/// @param keptVersions how many of a key's newest noncurrent versions stay, whatever their age
/// @param uploadDays after which an open upload is aborted, from when it was begun
public record LifecycleRule(
        String id,
        boolean enabled,
        Filter filter,
        int days,
        @Nullable Long date,
        boolean loneMarkers,
        int noncurrentDays,
        int keptVersions,
        int uploadDays) {
    /// How long a rule with a date spares what a rewind has brought back.
    private static final int RESTORED_DAYS = 7;

    /// The versions that a rule applies to. Every condition must hold.
    ///
    /// @param bare whether the rule gave a prefix in place of a filter, as older clients do and expect to get back
    public record Filter(
            String prefix,
            SortedMap<String, String> tags,
            @Nullable Long largerThan,
            @Nullable Long smallerThan,
            boolean bare) {
        public boolean takes(ObjectInfo object) {
            return object.key().startsWith(prefix)
                    && (object.marker()
                            ? onlyByPrefix()
                            : object.description().tags().entrySet().containsAll(tags.entrySet())
                                    && (largerThan == null || object.size() > largerThan)
                                    && (smallerThan == null || object.size() < smallerThan));
        }

        public boolean onlyByPrefix() {
            return tags.isEmpty() && largerThan == null && smallerThan == null;
        }
    }

    /// When this rule expires a version while that is the current one, if ever.
    public @Nullable Instant expiry(ObjectInfo current) {
        if (!enabled || !filter.takes(current)) {
            return null;
        }
        if (date == null) {
            return days > 0 ? due(current.ageFrom(), days) : null;
        }
        Instant fixed = Instant.ofEpochMilli(date);
        return current.restored() == null ? fixed : Comparators.max(fixed, due(current.restored(), RESTORED_DAYS));
    }

    /// As in S3, days are counted up to the next midnight in UTC.
    public static Instant due(Instant since, int days) {
        return since.truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(days + 1L));
    }
}
