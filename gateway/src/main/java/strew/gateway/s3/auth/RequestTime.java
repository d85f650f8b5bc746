package strew.gateway.s3.auth;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.HttpTime;
import strew.gateway.s3.protocol.S3Request;

/// A request's signing time, and the check that it is recent enough.
public final class RequestTime {
    public static final Duration SKEW = Duration.ofMinutes(15);
    public static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC)
            .withResolverStyle(ResolverStyle.STRICT);

    private RequestTime() {}

    /// Of a request that is signed in its header.
    static Instant of(S3Request request) {
        String amzDate = request.header("x-amz-date");
        Instant time = parse(amzDate != null ? amzDate : requireNonNullElse(request.header("date"), ""));
        if (time == null || time.isBefore(Instant.EPOCH)) {
            throw S3Error.ACCESS_DENIED.because("A signed request needs a valid x-amz-date or Date header.");
        }
        return time;
    }

    static @Nullable Instant parse(String text) {
        try {
            return text.length() == 16 ? TIMESTAMP.parse(text, Instant::from) : HttpTime.parse(text);
        } catch (DateTimeParseException _) {
            return null;
        }
    }

    static void checkSkew(Instant time, Instant now) {
        if (Duration.between(time, now).abs().compareTo(SKEW) > 0) {
            throw S3Error.REQUEST_TIME_TOO_SKEWED.because("The request's time, " + time
                    + ", is more than 15 minutes from the server's, " + now.truncatedTo(ChronoUnit.SECONDS) + ".");
        }
    }

    static S3Exception expired(Instant end) {
        return S3Error.ACCESS_DENIED.because("The request expired at " + end + ".");
    }
}
