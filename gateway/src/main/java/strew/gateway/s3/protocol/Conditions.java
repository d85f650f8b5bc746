package strew.gateway.s3.protocol;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.store.ObjectInfo;

/// A request's `If-` headers. Times compare in whole seconds, and one that cannot be read is ignored on a read.
public record Conditions(
        @Nullable String match,
        @Nullable String noneMatch,
        @Nullable String modifiedSince,
        @Nullable String unmodifiedSince) {
    /// The headers that bear on a write.
    public static final List<String> WRITE_HEADERS = List.of("if-match", "if-none-match", "if-unmodified-since");

    /// Reads the conditions on the object that a request names.
    public static Conditions of(Map<String, String> headers) {
        return of(headers, "");
    }

    /// Reads the conditions on a copy's source.
    public static Conditions ofCopySource(Map<String, String> headers) {
        return of(headers, "x-amz-copy-source-");
    }

    private static Conditions of(Map<String, String> headers, String prefix) {
        return new Conditions(
                headers.get(prefix + "if-match"),
                headers.get(prefix + "if-none-match"),
                headers.get(prefix + "if-modified-since"),
                headers.get(prefix + "if-unmodified-since"));
    }

    public boolean guardsWrites() {
        return match != null || noneMatch != null || unmodifiedSince != null;
    }

    /// Whether a write's outcome would reveal the existing object's ETag or age. As in S3, `If-None-Match: *` does not
    /// count: it only keeps a writer from overwriting.
    public boolean probes() {
        return match != null
                || unmodifiedSince != null
                || (noneMatch != null && !unquote(noneMatch).equals("*"));
    }

    /// Fails unless the object is the one expected, and then returns whether to send it. False means a 304.
    public boolean checkRead(ObjectInfo object) {
        checkUnchanged(object);
        if (noneMatch != null) {
            return !matches(noneMatch, object, true);
        }
        Instant since = HttpTime.parse(modifiedSince);
        return since == null || changedAfter(object, since);
    }

    /// As for a read, except that the conditions guard a write, so an unreadable `if-unmodified-since` is refused.
    public boolean checkCopySource(ObjectInfo source) {
        requireReadableGuard("x-amz-copy-source-if-unmodified-since");
        return checkRead(source);
    }

    /// Fails unless the object now under the key, if any, may be replaced.
    public void checkWrite(@Nullable ObjectInfo current) {
        requireReadableGuard("If-Unmodified-Since");
        if (current == null) {
            if (match != null) {
                throw S3Error.NO_SUCH_KEY.because("If-Match was given, but there is no object with that key.");
            }
            return;
        }
        checkUnchanged(current);
        if (noneMatch != null && matches(noneMatch, current, true)) {
            throw S3Error.PRECONDITION_FAILED.because("If-None-Match does not hold: the object exists.");
        }
    }

    /// As for a write, except that what is already gone needs no guarding.
    public void checkDelete(@Nullable ObjectInfo current) {
        if (current != null) {
            checkWrite(current);
        }
    }

    /// Whether an `If-Range` header names this state of the object.
    public static boolean sameState(String ifRange, ObjectInfo object) {
        return ifRange.equals(quote(object.description().etag()))
                || object.modified().truncatedTo(ChronoUnit.SECONDS).equals(HttpTime.parse(ifRange));
    }

    public static String quote(String etag) {
        return '"' + etag + '"';
    }

    /// Clients send ETags both quoted and bare.
    public static String unquote(String etag) {
        return CharMatcher.is('"').trimFrom(etag.trim());
    }

    private void requireReadableGuard(String header) {
        if (unmodifiedSince != null && HttpTime.parse(unmodifiedSince) == null) {
            throw S3Error.INVALID_ARGUMENT.because(header + " is not an HTTP date.");
        }
    }

    private void checkUnchanged(ObjectInfo object) {
        if (match != null) {
            if (!matches(match, object, false)) {
                throw S3Error.PRECONDITION_FAILED.because("If-Match does not hold: the object has another ETag.");
            }
            return;
        }
        Instant since = HttpTime.parse(unmodifiedSince);
        if (since != null && changedAfter(object, since)) {
            throw S3Error.PRECONDITION_FAILED.because("If-Unmodified-Since does not hold: the object is newer.");
        }
    }

    private static boolean matches(String etags, ObjectInfo object, boolean weakly) {
        return Splitter.on(',')
                .trimResults()
                .splitToStream(etags)
                .map(etag -> unquote(weakly && etag.startsWith("W/") ? etag.substring(2) : etag))
                .anyMatch(etag ->
                        etag.equals("*") || etag.equals(object.description().etag()));
    }

    private static boolean changedAfter(ObjectInfo object, Instant time) {
        return object.modified().getEpochSecond() > time.getEpochSecond();
    }
}
