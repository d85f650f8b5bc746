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
        /// Trying again cannot help until someone changes something. The message says what to do.
        REFUSED
    }

    /// The exact cause, for the few that the store's own code acts on. Unlike [Reason], it is never stored.
    public enum Detail {
        NONE,
        /// Another gateway has taken a higher epoch.
        SUPERSEDED,
        /// The clouds hold writes that this catalog lacks.
        BEHIND,
        /// The data is sound, but was written by a newer strew, under a newer key, or for another store.
        INCOMPATIBLE_DATA
    }

    private final Reason reason;
    private final Detail detail;

    public StoreException(Reason reason, String message) {
        this(reason, message, null);
    }

    public StoreException(Reason reason, String message, @Nullable Throwable cause) {
        this(reason, Detail.NONE, message, cause);
    }

    public StoreException(Reason reason, Detail detail, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
        this.detail = detail;
    }

    @FormatMethod
    public static StoreException incompatible(String format, @Nullable Object... arguments) {
        return new StoreException(Reason.REFUSED, Detail.INCOMPATIBLE_DATA, format.formatted(arguments), null);
    }

    @FormatMethod
    public static StoreException refused(String format, @Nullable Object... arguments) {
        return new StoreException(Reason.REFUSED, format.formatted(arguments));
    }

    public Reason reason() {
        return reason;
    }

    public Detail detail() {
        return detail;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
