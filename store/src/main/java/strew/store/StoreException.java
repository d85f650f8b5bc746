package strew.store;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import org.jspecify.annotations.Nullable;

/// A store call failed. The message is one sentence that is fit to show, and holds no secret.
public final class StoreException extends RuntimeException {
    /// Why the call failed.
    public enum Reason {
        NO_SUCH_BUCKET,
        NO_SUCH_KEY,
        NO_SUCH_VERSION,
        NO_SUCH_UPLOAD,
        BUCKET_EXISTS,
        BUCKET_NOT_EMPTY,
        /// A retention or a legal hold forbids it.
        LOCKED,
        /// The bucket's versioning or object lock does not allow it.
        WRONG_STATE,
        /// There is no such user, tenant, key, kit or token.
        NOT_FOUND,
        /// A name is taken, or something else stands in the change's way.
        CONFLICT,
        OVER_QUOTA,
        /// Too few clouds answer, or this gateway may not write. A write may still take effect.
        UNAVAILABLE,
        /// The wait for memory, or contention on a record, lasted too long.
        BUSY,
        /// A disk or a cloud has no space left.
        FULL,
        /// Stored bytes are missing or wrong on too many clouds.
        DAMAGED,
        /// This gateway was recovered read-only.
        READ_ONLY,
        /// The configuration or a command does not fit the store. The message says what to do.
        REFUSED
    }

    private final Reason reason;

    public StoreException(Reason reason, String message) {
        this(reason, message, null);
    }

    public StoreException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    @FormatMethod
    public static StoreException refused(String format, @Nullable Object... arguments) {
        return new StoreException(Reason.REFUSED, format.formatted(arguments));
    }

    public Reason reason() {
        return reason;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
