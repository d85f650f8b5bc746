package strew.gateway.s3.protocol;

import com.google.common.base.Enums;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.store.Bucket;
import strew.store.Retention;
/// A version's retention and legal hold, as headers.

public final class LockHeaders {
    public static final String MODE = "x-amz-object-lock-mode";
    public static final String UNTIL = "x-amz-object-lock-retain-until-date";
    public static final String HOLD = "x-amz-object-lock-legal-hold";

    private LockHeaders() {}

    public static @Nullable Retention retention(Map<String, String> headers) {
        String mode = headers.get(MODE);
        String until = headers.get(UNTIL);
        if (mode == null && until == null) {
            return null;
        }
        if (mode == null || until == null) {
            throw S3Error.INVALID_ARGUMENT.because(MODE + " and " + UNTIL + " go together.");
        }
        Instant time = until(until);
        return new Retention(mode(mode, S3Error.INVALID_ARGUMENT), time.toEpochMilli());
    }

    /// Reads the time to retain until, in ISO 8601 or as an HTTP date.
    public static Instant until(String until) {
        Instant time = IsoTime.parse(until);
        if (time == null) {
            time = HttpTime.parse(until);
        }
        if (time == null) {
            throw S3Error.INVALID_ARGUMENT.because("The time to retain until must have the form 2030-01-31T23:59:59Z.");
        }
        return time;
    }

    public static Retention.Mode mode(String text, S3Error refusal) {
        return Enums.getIfPresent(Retention.Mode.class, text)
                .toJavaUtil()
                .orElseThrow(() -> refusal.because("A lock's mode is GOVERNANCE or COMPLIANCE."));
    }

    public static void requireFuture(@Nullable Retention retention) {
        if (retention != null && !retention.binds(Instant.now(), false)) {
            throw S3Error.INVALID_ARGUMENT.because("The time to retain until must be in the future.");
        }
    }

    public static @Nullable Boolean legalHold(Map<String, String> headers) {
        String status = headers.get(HOLD);
        return status == null ? null : isOn(status, S3Error.INVALID_ARGUMENT);
    }

    public static boolean isOn(String status, S3Error refusal) {
        if (!status.equals("ON") && !status.equals("OFF")) {
            throw refusal.because("A legal hold is ON or OFF.");
        }
        return status.equals("ON");
    }

    public static Map<String, String> of(@Nullable Retention retention) {
        return retention == null
                ? Map.of()
                : Map.of(
                        MODE,
                        retention.mode().name(),
                        UNTIL,
                        Instant.ofEpochMilli(retention.until()).toString());
    }

    public static String status(boolean held) {
        return held ? "ON" : "OFF";
    }

    public static boolean bypasses(S3Request request) {
        return Boolean.parseBoolean(request.header("x-amz-bypass-governance-retention"));
    }

    public static void requireLocking(Bucket bucket) {
        if (!bucket.versioning().locking()) {
            throw S3Error.INVALID_REQUEST.because("The bucket does not have object lock.");
        }
    }
}
