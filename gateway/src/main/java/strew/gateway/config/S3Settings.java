package strew.gateway.config;

import java.time.Duration;
import strew.gateway.s3.protocol.Ceilings;

/// Reads the `[s3]` table.
final class S3Settings {
    static final String TABLE = "s3";

    private static final String LOCK = "max_compliance_lock";
    private static final String LINK = "max_v2_link";
    /// A hundred years, as in S3.
    private static final long MOST_DAYS = 36_525;

    private S3Settings() {}

    static Ceilings read(TomlTable table) {
        table.allow(LOCK, LINK);
        return new Ceilings(
                period(table, LOCK, Ceilings.DEFAULT.complianceLock()),
                period(table, LINK, Ceilings.DEFAULT.version2Link()));
    }

    private static Duration period(TomlTable table, String key, Duration ifAbsent) {
        return table.text(key)
                .map(text -> Units.parseDuration(text)
                        .filter(period -> period.toDays() <= MOST_DAYS)
                        .orElseThrow(() -> table.invalid(
                                key, "must be a duration of at most %dd, written like \"365d\"".formatted(MOST_DAYS))))
                .orElse(ifAbsent);
    }
}
