package strew.gateway.config;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Points in time as people type and paste them: `2030-01-31T03:00:00Z`, `2030-01-31 03:00`, `6h`.
public final class Moments {
    /// For a command's help, and for errors.
    public static final String FORMS =
            "RFC 3339 such as 2030-01-31T03:00:00Z, a local time such as '2030-01-31 03:00', or an age such as 6h";

    private static final Duration LONGEST_AGE = Duration.ofDays(36_500);
    private static final Pattern CALENDAR = Pattern.compile("""
            (?<date>\\d{4}-\\d\\d-\\d\\d)
            (?:[t\\ ](?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?
               \\ ?(?<offset>z|utc|gmt|[+-]\\d\\d(?::?\\d\\d)?)?)?""", Pattern.COMMENTS | Pattern.CASE_INSENSITIVE);
    private static final Pattern EPOCH = Pattern.compile("@(\\d{1,11}(?:\\.\\d{1,9})?)");
    /// A capital M is left out, because many programs take it for months.
    private static final Pattern AGE_PART = Pattern.compile(
            "\\G(\\d{1,13}(?:\\.\\d{1,9})?) ?(ms|m|(?i:s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?))"
                    + "(?![a-zA-Z]) ?");
    /// What `date` prints in UTC, in the C locale and in en_US. Other zones' abbreviations are ambiguous.
    private static final DateTimeFormatter DATE_COMMAND = DateTimeFormatter.ofPattern(
                    "EEE MMM d [hh:mm:ss a][HH:mm:ss] 'UTC' uuuu", Locale.ENGLISH)
            .withZone(ZoneOffset.UTC);

    private static final DateTimeFormatter EXACT = new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM-dd'T'HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 3, 9, true)
            .appendOffsetId()
            .toFormatter(Locale.ROOT);

    private Moments() {}

    /// A TIME that has been read. An age stays an age, so that it can be counted from the store's clock, which
    /// dated the history, and not from that of the machine where the command runs.
    public sealed interface Moment {
        Instant resolve(Instant now);

        /// Text that [Moments#parse] reads as this moment in any zone.
        String text();
    }

    public record Exact(Instant time) implements Moment {
        @Override
        public Instant resolve(Instant now) {
            return time;
        }

        @Override
        public String text() {
            return time.toString();
        }
    }

    public record Ago(Duration age) implements Moment {
        @Override
        public Instant resolve(Instant now) {
            return now.minus(age);
        }

        @Override
        public String text() {
            return Stream.of("d", "h", "m", "s")
                    .flatMap(unit -> {
                        long length =
                                Units.parseDuration("1" + unit).orElseThrow().toMillis();
                        return age.toMillis() % length == 0
                                ? Stream.of(age.toMillis() / length + unit)
                                : Stream.empty();
                    })
                    .findFirst()
                    .orElse(age.toMillis() + "ms");
        }
    }

    /// Reads a time that has no offset as one in `zone`.
    ///
    /// @throws IllegalArgumentException with a sentence that says what to write instead
    public static Moment parse(String text, ZoneId zone) {
        String tidy = text.replaceAll("[\\h\\v]+", " ").strip();
        try {
            return calendar(tidy, zone)
                    .or(() -> epoch(tidy))
                    .or(() -> spelled(tidy, DateTimeFormatter.RFC_1123_DATE_TIME))
                    .or(() -> spelled(tidy, DATE_COMMAND))
                    .<Moment>map(Exact::new)
                    .or(() -> age(tidy).map(Ago::new))
                    .orElseThrow(() -> new IllegalArgumentException(
                            "Cannot read '%s' as a time. Give %s.".formatted(text, FORMS)));
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("There is no such time as '%s'. Give %s.".formatted(text, FORMS), e);
        }
    }

    /// As [#parse], for a server, which does not know its client's zone and so refuses a local time.
    public static Moment parseWithoutZone(String text) {
        Moment moment = parse(text, ZoneOffset.UTC);
        if (!moment.equals(parse(text, ZoneOffset.MAX))) {
            throw new IllegalArgumentException("'%s' needs an offset, such as Z or +01:00.".formatted(text));
        }
        return moment;
    }

    /// RFC 3339 with the zone's offset, and with every digit: one word that [#parse] reads back exactly.
    public static String format(Instant time, ZoneId zone) {
        return EXACT.format(time.atZone(zone));
    }

    /// How a command tells what it took a TIME for: `2030-01-31T03:00:00.000+01:00 (6h 5m ago)`.
    public static String describe(Instant time, Instant now, ZoneId zone) {
        Duration age = Duration.between(time, now);
        return "%s (%s %s)"
                .formatted(format(time, zone), roughly(age.abs()), age.toSeconds() < -1 ? "from now" : "ago");
    }

    private static String roughly(Duration age) {
        if (age.toDays() > 0) {
            return age.toDays() + "d " + age.toHoursPart() + "h";
        }
        if (age.toHours() > 0) {
            return age.toHours() + "h " + age.toMinutesPart() + "m";
        }
        return (age.toMinutes() > 0 ? age.toMinutes() + "m " : "") + age.toSecondsPart() + "s";
    }

    private static Optional<Instant> calendar(String text, ZoneId zone) {
        Matcher parts = CALENDAR.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        LocalDate date = LocalDate.parse(parts.group("date"));
        if (parts.group("hour") == null) {
            return Optional.of(date.atStartOfDay(zone).toInstant());
        }
        String second = parts.group("second");
        String fraction = parts.group("fraction");
        LocalDateTime local = date.atTime(LocalTime.of(
                Integer.parseInt(parts.group("hour")),
                Integer.parseInt(parts.group("minute")),
                second == null ? 0 : Integer.parseInt(second),
                fraction == null
                        ? 0
                        : new BigDecimal("." + fraction).movePointRight(9).intValue()));
        String offset = parts.group("offset");
        return Optional.of(local.toInstant(
                offset == null
                        ? onlyOffset(text, local, zone)
                        : Character.isLetter(offset.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(offset)));
    }

    private static ZoneOffset onlyOffset(String text, LocalDateTime local, ZoneId zone) {
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.size() == 1) {
            return offsets.getFirst();
        }
        var change = zone.getRules().getTransition(local);
        throw new IllegalArgumentException("'%s' is ambiguous, because the clocks in %s %s. Give %s or %s."
                .formatted(
                        text,
                        zone,
                        offsets.isEmpty() ? "skipped that time" : "showed that time twice",
                        DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(local.atOffset(change.getOffsetBefore())),
                        DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(local.atOffset(change.getOffsetAfter()))));
    }

    private static Optional<Instant> epoch(String text) {
        Matcher seconds = EPOCH.matcher(text);
        return seconds.matches()
                ? Optional.of(Instant.EPOCH.plus(Duration.parse("PT" + seconds.group(1) + "S")))
                : Optional.empty();
    }

    private static Optional<Instant> spelled(String text, DateTimeFormatter form) {
        try {
            return Optional.of(ZonedDateTime.parse(text, form).toInstant());
        } catch (DateTimeException _) {
            return Optional.empty();
        }
    }

    private static Optional<Duration> age(String text) {
        if (text.equalsIgnoreCase("now")) {
            return Optional.of(Duration.ZERO);
        }
        String sum = text.replaceFirst("(?i) ago$", "");
        Matcher part = AGE_PART.matcher(sum);
        Duration age = Duration.ZERO;
        while (part.find()) {
            String word = part.group(2).toLowerCase(Locale.ROOT);
            String unit = word.equals("ms") ? word : word.substring(0, 1);
            Optional<Duration> length = unit.equals("w")
                    ? Units.parseDuration(part.group(1) + "d").map(days -> days.multipliedBy(7))
                    : Units.parseDuration(part.group(1) + unit);
            if (length.isEmpty() || age.plus(length.get()).compareTo(LONGEST_AGE) > 0) {
                return Optional.empty();
            }
            age = age.plus(length.get());
            if (part.end() == sum.length()) {
                return Optional.of(age);
            }
        }
        return Optional.empty();
    }
}
