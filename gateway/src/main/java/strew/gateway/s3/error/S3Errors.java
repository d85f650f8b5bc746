package strew.gateway.s3.error;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.gateway.http.BadRequestException;
import strew.store.StoreException;

/// Puts the store's and the server's failures in S3's terms.
public final class S3Errors {
    private S3Errors() {}

    /// Clients take a 404 as proof of absence, so only a known absence gives one.
    ///
    /// @param forRoot whether the text of a 5xx, which names clouds and their paths, may be shown
    public static S3Exception of(StoreException failure, boolean forRoot) {
        S3Error error = switch (failure.reason()) {
            case NO_SUCH_BUCKET -> S3Error.NO_SUCH_BUCKET;
            case NO_SUCH_KEY -> S3Error.NO_SUCH_KEY;
            case NO_SUCH_VERSION -> S3Error.NO_SUCH_VERSION;
            case WRONG_STATE -> S3Error.INVALID_BUCKET_STATE;
            case NO_SUCH_UPLOAD -> S3Error.NO_SUCH_UPLOAD;
            case BUCKET_EXISTS -> S3Error.BUCKET_ALREADY_EXISTS;
            case BUCKET_NOT_EMPTY -> S3Error.BUCKET_NOT_EMPTY;
            case UNAVAILABLE -> S3Error.SERVICE_UNAVAILABLE;
            case LOCKED, READ_ONLY, NOT_FOUND -> S3Error.ACCESS_DENIED;
            case OVER_QUOTA -> S3Error.QUOTA_EXCEEDED;
            case BUSY -> S3Error.SLOW_DOWN;
            case FULL -> S3Error.INSUFFICIENT_STORAGE;
            case DAMAGED, REFUSED, CONFLICT -> S3Error.INTERNAL_ERROR;
        };
        return error.because(
                error.status() < 500 || forRoot
                        ? failure.getMessage()
                        : "The store cannot do this now. The server's log gives the cause, under this request's id.");
    }

    public static S3Exception of(BadRequestException failure) {
        S3Error error = switch (failure.kind()) {
            case MALFORMED -> S3Error.BAD_REQUEST;
            case LINE_TOO_LONG -> S3Error.INVALID_URI;
            case HEADERS_TOO_LARGE -> S3Error.REQUEST_HEADER_SECTION_TOO_LARGE;
            case CUT -> S3Error.INCOMPLETE_BODY;
            case TIMED_OUT -> S3Error.REQUEST_TIMEOUT;
        };
        return error.because(failure.getMessage());
    }

    /// Looks something up, and gives null if the store fails for the one reason given.
    public static <T> @Nullable T unless(StoreException.Reason absence, Supplier<T> lookUp) {
        try {
            return lookUp.get();
        } catch (StoreException e) {
            if (e.reason() == absence) {
                return null;
            }
            throw e;
        }
    }
}
