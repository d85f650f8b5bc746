package strew.store.usage;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.store.StoreStatus;

/// What a monitor needs, as the store last saw it.
///
/// @param totals since the store was opened
/// @param debtPacks packs that lack a blob, and can be repaired
/// @param debtSince since when there have been such packs without a break
/// @param lostPacks packs that too few clouds hold
/// @param spareClouds for each pool, how many more clouds its worst placed pack can lose, ignoring lost packs
/// @param refusals why writes cannot succeed now, a sentence each
/// @param failedJobs the error of each scheduled job whose last run failed
/// @param packsWithoutSpare those of the `debtPacks` that have no more than k blobs on the clouds
/// @param spoolBytes what this gateway keeps on its disk of the blobs that the clouds lack
/// @param clockDoubt why the time is in doubt, if it is
public record Vitals(
        StoreStatus status,
        Totals totals,
        long debtPacks,
        @Nullable Instant debtSince,
        long lostPacks,
        Map<String, Integer> spareClouds,
        List<String> refusals,
        Map<String, String> failedJobs,
        long memoryUsed,
        long memoryBudget,
        long packsWithoutSpare,
        long spoolBytes,
        @Nullable String clockDoubt) {}
