package strew.gateway.s3.protocol;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/// Times as S3's documents and its lock headers have them.
public final class IsoTime {
    private static final int LAST_YEAR = 9999;
    private static final DateTimeFormatter EXTENDED = zoned(DateTimeFormatter.ISO_LOCAL_DATE_TIME);
    private static final DateTimeFormatter BASIC = zoned(DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss", Locale.ROOT));

    private IsoTime() {}

    /// Reads a time, or a date, which means its start. As in S3, one with no offset is in UTC. Gives null for anything
    /// else.
    public static @Nullable Instant parse(String text) {
        try {
            OffsetDateTime time = OffsetDateTime.parse(
                    text.contains("T") ? text : text + "T00:00Z", text.indexOf('T') == 8 ? BASIC : EXTENDED);
            return time.getYear() < 0 || time.getYear() > LAST_YEAR ? null : time.toInstant();
        } catch (DateTimeParseException _) {
            return null;
        }
    }

    /// Takes an offset as `Z`, `+01:00`, `+0100` or `+01`.
    private static DateTimeFormatter zoned(DateTimeFormatter local) {
        return new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .append(local)
                .optionalStart()
                .parseLenient()
                .appendOffset("+HH", "Z")
                .optionalEnd()
                .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
                .toFormatter(Locale.ROOT)
                .withResolverStyle(ResolverStyle.STRICT);
    }
}
