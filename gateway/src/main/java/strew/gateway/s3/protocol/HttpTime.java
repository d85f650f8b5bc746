package strew.gateway.s3.protocol;

import com.google.common.base.Ascii;
import io.netty.handler.codec.DateFormatter;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Times as headers have them.
public final class HttpTime {
    private static final Pattern ISO = Pattern.compile("[\\d-]{8,10}T.*");

    /// What follows the time of day: a zone's name, an offset, both or neither.
    private static final Pattern ZONE = Pattern.compile("\\d:\\d\\d?:\\d\\d? *([A-Za-z]*) *([+-][\\d:]+)?");

    private HttpTime() {}

    /// Reads an HTTP date in any zone that is certain, or a time in ISO 8601. Gives null for anything else.
    public static @Nullable Instant parse(@Nullable String text) {
        if (text == null) {
            return null;
        }
        if (ISO.matcher(text).matches()) {
            return IsoTime.parse(text);
        }
        try {
            // Netty takes every date to be in GMT, whatever it says.
            Date local = DateFormatter.parseHttpDate(text);
            Matcher zone = ZONE.matcher(text);
            if (local == null || !zone.find()) {
                return null;
            }
            ZoneOffset offset = zone.group(2) == null ? named(zone.group(1)) : ZoneOffset.of(zone.group(2));
            return offset == null ? null : local.toInstant().minusSeconds(offset.getTotalSeconds());
        } catch (IllegalArgumentException | DateTimeException _) { // Netty throws at a date of over 64 characters.
            return null;
        }
    }

    /// The names in RFC 5322. Any other may stand for several zones.
    private static @Nullable ZoneOffset named(String zone) {
        return switch (Ascii.toUpperCase(zone)) {
            case "", "GMT", "UTC", "UT", "Z" -> ZoneOffset.UTC;
            case "EDT" -> ZoneOffset.ofHours(-4);
            case "EST", "CDT" -> ZoneOffset.ofHours(-5);
            case "CST", "MDT" -> ZoneOffset.ofHours(-6);
            case "MST", "PDT" -> ZoneOffset.ofHours(-7);
            case "PST" -> ZoneOffset.ofHours(-8);
            default -> null;
        };
    }
}
