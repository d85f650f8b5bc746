package strew.cloud;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import strew.cloud.policy.Throttled;

/// A cloud call failed. The message is one sentence for the operator, and holds no credential.
public final class CloudException extends IOException {
    /// What the failure says about the blob and the cloud.
    public enum Kind {
        /// The bucket or directory answered, and has no such blob. A missing bucket is [#REFUSED].
        NOT_FOUND,
        /// The blob is there, but shorter or longer than the call allows.
        WRONG_LENGTH,
        /// No answer, a broken one, or throttling: worth trying again.
        TRANSIENT,
        /// Trying again will not help: wrong credentials, no such bucket, an archived blob.
        REFUSED,
        /// A lock or hold at the provider protects the blob from this call. The cloud is well.
        LOCKED,
        /// The cloud keeps no versions, so there are none to list.
        UNVERSIONED,
        /// No space or quota is left. Reads and deletes may still work.
        FULL,
        /// The calling thread was interrupted.
        CANCELLED
    }

    private final Kind kind;

    public CloudException(Kind kind, String message) {
        this(kind, message, null);
    }

    public CloudException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    /// Whether the server was still throttling when the retries ran out.
    public boolean throttled() {
        return kind == Kind.TRANSIENT && getCause() instanceof Throttled;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
