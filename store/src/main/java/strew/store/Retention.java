package strew.store;

import java.time.Instant;
/// Keeps a version until a time, in milliseconds of the epoch.

public record Retention(Mode mode, long until) {
    /// Who may shorten or remove it.
    public enum Mode {
        /// A caller who asks to bypass it, and has that right.
        GOVERNANCE,
        /// Nobody.
        COMPLIANCE
    }

    public boolean binds(Instant now, boolean bypassGovernance) {
        return now.toEpochMilli() < until && !(bypassGovernance && mode == Mode.GOVERNANCE);
    }
}
