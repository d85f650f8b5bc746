package strew.store;

import java.time.Instant;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/// What a bucket keeps of what is overwritten or deleted.
///
/// @param locking whether its versions can be locked, which is never turned off again
/// @param defaultRetention what a new version gets unless it brings its own
public record VersioningSettings(
        Versioning versioning, boolean locking, @Nullable DefaultRetention defaultRetention) {
    public static final VersioningSettings UNVERSIONED = new VersioningSettings(Versioning.OFF, false, null);
    public static final VersioningSettings LOCKING = new VersioningSettings(Versioning.ENABLED, true, null);

    /// A bucket never returns to `OFF`.
    public enum Versioning {
        OFF,
        ENABLED,
        /// The versions so far stay, and each write replaces the key's null version.
        SUSPENDED
    }

    /// One of `days` and `years` is 0.
    public record DefaultRetention(Retention.Mode mode, int days, int years) {
        public Retention from(Instant written) {
            return new Retention(
                    mode,
                    written.atOffset(ZoneOffset.UTC)
                            .plusYears(years)
                            .plusDays(days)
                            .toInstant()
                            .toEpochMilli());
        }
    }

    public boolean versioned() {
        return versioning != Versioning.OFF;
    }
}
