package strew.store;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.config.Layout;

/// What a recovery brought back.
///
/// @param unreadable how many of the objects the clouds that are up cannot rebuild
/// @param mayLackWrites whether writes that were acknowledged may be missing
/// @param layout what the store must be opened with, whatever the recovery's own configuration said
/// @param warnings what may be missing, and why, a sentence each
/// @param past null unless the store was brought back to a past time
/// @param rescued null unless it was a rescue
public record RecoveryReport(
        long buckets,
        long objects,
        long logicalBytes,
        long unreadable,
        boolean mayLackWrites,
        Layout layout,
        List<String> warnings,
        @Nullable Past past,
        @Nullable Rescued rescued) {
    /// What it took to bring the store back to a past time.
    ///
    /// @param began a recovery as of this time undoes it
    /// @param accessKeys those that had been removed since, and work again, as `tokens` do
    public record Past(
            Instant began,
            long restoredVersions,
            long removedVersions,
            List<String> restoredBuckets,
            List<String> removedBuckets,
            long abortedUploads,
            List<AccessKey> accessKeys,
            List<String> tokens) {}

    public record AccessKey(String id, String user) {}

    /// What a rescue found.
    ///
    /// @param lastWrite the providers' date of the newest change that came back
    /// @param kitHolders the users whose kits it has revoked
    public record Rescued(Instant lastWrite, List<String> kitHolders) {}

    public boolean complete() {
        return unreadable == 0 && !mayLackWrites;
    }

    public RecoveryReport withWarnings(List<String> others) {
        return new RecoveryReport(
                buckets, objects, logicalBytes, unreadable, mayLackWrites, layout, others, past, rescued);
    }

    public RecoveryReport withRescue(Rescued found) {
        return new RecoveryReport(
                buckets, objects, logicalBytes, unreadable, mayLackWrites, layout, warnings, past, found);
    }
}
