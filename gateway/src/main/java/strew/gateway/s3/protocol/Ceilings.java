package strew.gateway.s3.protocol;

import java.time.Duration;

/// How far ahead an administrator lets clients reach.
///
/// @param complianceLock for a user's compliance lock, which nobody could undo
/// @param version2Link for the end of a link that is presigned with version 2, which sets no limit itself
public record Ceilings(Duration complianceLock, Duration version2Link) {
    /// Any ten years, with their leap days; and version 4's limit.
    public static final Ceilings DEFAULT = new Ceilings(Duration.ofDays(3653), Duration.ofDays(7));
}
