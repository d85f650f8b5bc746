package strew.store;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// How far provider locks protect the store from whoever has its credentials.
///
/// @param until when the journal or the first pack would stop being protected, if renewal stopped now
/// @param explanation why the state is not `PROTECTED` or `OFF`, as a sentence or two
/// @param clouds those that have locks, or once had them
public record Protection(
        State state, @Nullable Instant until, @Nullable String explanation, List<CloudLocks> clouds) {
    public static final Protection OFF = new Protection(State.OFF, null, null, List.of());

    /// Null for a cloud that has never had locks.
    public @Nullable CloudLocks on(String cloud) {
        return clouds.stream()
                .filter(each -> each.name().equals(cloud))
                .findAny()
                .orElse(null);
    }

    /// Of the whole store.
    public enum State {
        /// No cloud has `lock`.
        OFF,
        /// Everything that the store needs is locked at least `lock` ahead, on enough clouds.
        PROTECTED,
        /// It will be, once the locks that were just turned on or lengthened have been set.
        LOCKING,
        UNPROTECTED
    }

    /// Of one cloud.
    public enum Renewal {
        /// It no longer has `lock`.
        OFF,
        CURRENT,
        /// Its `lock` was just turned on or lengthened.
        LOCKING,
        /// Renewal is at least half of its margin behind.
        LATE,
        /// Some needed blob has no lock at all.
        LAPSED
    }

    /// One cloud's locks.
    ///
    /// @param until the date that all its needed blobs' locks have reached, if they all have one
    /// @param problem why renewal is `LATE` or `LAPSED`
    /// @param tampered whether someone has hidden its marker, or put a false one on top
    /// @param monthlyRenewals the calls that renewal makes in 30 days, at the present size
    /// @param garbageBytes what nothing needs and locks still hold, as of the last collection
    /// @param garbageBesidePacks the part of that which is not in the cloud's stored bytes
    public record CloudLocks(
            String name,
            @Nullable Duration lock,
            Renewal renewal,
            @Nullable Instant until,
            @Nullable String problem,
            boolean tampered,
            long monthlyRenewals,
            long garbageBytes,
            long garbageBesidePacks,
            @Nullable Instant garbageUntil) {}
}
