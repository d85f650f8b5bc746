package strew.cloud;

import static java.time.temporal.ChronoUnit.SECONDS;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/// When a cloud's credentials end. Only a SAS token says so.
public record Expiry(Instant time) {
    /// How long before the end a person is told.
    public static final Duration NOTICE = Duration.ofDays(14);

    public static Optional<Expiry> of(CloudSpec spec) {
        return spec instanceof CloudSpec.Azure azure && azure.sasToken() != null
                ? SasToken.expiry(azure.sasToken()).map(Expiry::new)
                : Optional.empty();
    }

    public boolean within(Duration notice, Instant now) {
        return !time.isAfter(now.plus(notice));
    }

    /// Such as "expires at 2030-01-31T00:00:00Z".
    public String describe(Instant now) {
        return (time.isAfter(now) ? "expires at " : "expired at ") + time.truncatedTo(SECONDS);
    }
}
