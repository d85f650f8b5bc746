package strew.gateway.monitor;

import java.time.Instant;

/// A problem that needs an operator. Its name and subject identify it.
///
/// @param name the kind of trouble, such as `cloud_down`
/// @param subject the cloud, job, disk, key source or bucket, or "" for the whole store
/// @param since when the trouble was first seen, which may be a while before it fired
public record Alert(String name, String subject, String message, Instant since) {
    public static final String MASS_DELETION = "mass_deletion";
    public static final String CLOCK_IN_DOUBT = "clock_in_doubt";

    record Id(String name, String subject) {}

    Id id() {
        return new Id(name, subject);
    }
}
