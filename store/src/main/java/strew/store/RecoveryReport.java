package strew.store;

import java.util.List;
import strew.store.config.Layout;

/// What a recovery brought back.
///
/// @param unreadable how many of the objects the clouds that are up cannot rebuild
/// @param mayLackWrites whether writes that were acknowledged may be missing
/// @param layout what the store must be opened with, whatever the recovery's own configuration said
/// @param warnings what may be missing, and why, a sentence each
public record RecoveryReport(
        long buckets,
        long objects,
        long logicalBytes,
        long unreadable,
        boolean mayLackWrites,
        Layout layout,
        List<String> warnings) {
    public boolean complete() {
        return unreadable == 0 && !mayLackWrites;
    }

    public RecoveryReport withWarnings(List<String> others) {
        return new RecoveryReport(buckets, objects, logicalBytes, unreadable, mayLackWrites, layout, others);
    }
}
