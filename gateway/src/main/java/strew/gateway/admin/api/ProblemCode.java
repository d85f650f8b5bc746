package strew.gateway.admin.api;

import java.util.Locale;
import strew.gateway.http.BadRequestException;
import strew.store.StoreException;

/// Every kind of problem. Programs depend on these names.
public enum ProblemCode {
    BAD_REQUEST(400),
    BAD_JSON(400),
    UNKNOWN_FIELD(400),
    MISSING_FIELD(400),
    WRONG_TYPE(400),
    BAD_VALUE(400),
    BAD_FORMULA(400),
    UNAUTHORIZED(401),
    READ_ONLY_TOKEN(403),
    NO_SUCH_ROUTE(404),
    NOT_FOUND(404),
    METHOD_NOT_ALLOWED(405),
    REQUEST_TIMEOUT(408),
    CONFLICT(409),
    OVER_QUOTA(409),
    READ_ONLY_STORE(409),
    BAD_CONFIGURATION(409),
    BODY_TOO_LARGE(413),
    LINE_TOO_LONG(414),
    TOO_MANY_JOBS(429),
    HEADERS_TOO_LARGE(431),
    DAMAGED(500),
    INTERNAL(500),
    UNAVAILABLE(503),
    BUSY(503),
    PENDING(503),
    FULL(507);

    final int status;

    ProblemCode(int status) {
        this.status = status;
    }

    public String text() {
        return name().toLowerCase(Locale.ROOT);
    }

    static ProblemCode of(StoreException.Reason reason) {
        return switch (reason) {
            case NO_SUCH_BUCKET, NO_SUCH_KEY, NO_SUCH_VERSION, NO_SUCH_UPLOAD, NOT_FOUND -> NOT_FOUND;
            case BUCKET_EXISTS, BUCKET_NOT_EMPTY, LOCKED, WRONG_STATE, CONFLICT -> CONFLICT;
            case OVER_QUOTA -> OVER_QUOTA;
            case READ_ONLY -> READ_ONLY_STORE;
            case REFUSED -> BAD_VALUE;
            case UNAVAILABLE -> UNAVAILABLE;
            case BUSY -> BUSY;
            case FULL -> FULL;
            case DAMAGED -> DAMAGED;
        };
    }

    static ProblemCode of(BadRequestException.Kind kind) {
        return switch (kind) {
            case MALFORMED, CUT -> BAD_REQUEST;
            case LINE_TOO_LONG -> LINE_TOO_LONG;
            case HEADERS_TOO_LARGE -> HEADERS_TOO_LARGE;
            case TIMED_OUT -> REQUEST_TIMEOUT;
        };
    }
}
