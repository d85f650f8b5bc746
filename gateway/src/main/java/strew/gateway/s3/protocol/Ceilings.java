package strew.gateway.s3.protocol;

import java.time.Duration;

/// The administrator's limits on how far in the future a client may set a date.
///
/// @param complianceLock for a user's compliance lock, which nobody could undo
/// @param version2Link for the end of a link that is presigned with version 2, which sets no limit itself
public record Ceilings(Duration complianceLock, Duration version2Link) {
    /// Ten years with their leap days, and the limit of signature version 4.
    public static final Ceilings DEFAULT = new Ceilings(Duration.ofDays(3653), Duration.ofDays(7));
}
