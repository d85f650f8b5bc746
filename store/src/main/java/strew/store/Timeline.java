package strew.store;

import java.time.Instant;
import java.util.List;

/// The moments at which a theft may have begun, as the locked clouds dated them.
///
/// @param events the oldest first
/// @param warnings what could not be looked at, a sentence each
public record Timeline(List<Event> events, List<String> warnings) {
    /// What happened.
    public enum Kind {
        /// A gateway started, or took the store over.
        EPOCH,
        /// A recovery key was made.
        KEY,
        /// A cloud's marker was written again, as when a key is retired.
        MARKER,
        /// Versions of objects were deleted or overwritten.
        REMOVED,
        /// Removed versions were dropped from history.
        FORGOTTEN,
        /// A blob was given other bytes, which the store never does.
        OVERWRITTEN,
        /// The marker or a pack was hidden behind a delete marker.
        HIDDEN
    }

    /// Events of one kind that came close together.
    ///
    /// @param time a rescue as of this time leaves all of them out
    public record Event(Instant time, Kind kind, long count) {}
}
