package strew.cloud.remote;

import static strew.cloud.CloudException.Kind.FULL;
import static strew.cloud.CloudException.Kind.NOT_FOUND;
import static strew.cloud.CloudException.Kind.REFUSED;
import static strew.cloud.CloudException.Kind.TRANSIENT;

import strew.cloud.CloudException.Kind;

/// Why a request failed, in the words that the user reads.
public enum Problem {
    NO_BLOB(NOT_FOUND, "there is no such blob"),
    WRONG_LENGTH(Kind.WRONG_LENGTH, "the blob is not as long as it should be"),
    NO_SPACE(FULL, "the provider has no space or quota left"),

    NO_BUCKET(REFUSED, "there is no such bucket or container: create it, or check its name"),
    NO_CREDENTIALS(REFUSED, "no credentials are configured, and the provider's SDK found none that work"),
    UNKNOWN_KEY(REFUSED, "the provider does not know this access_key"),
    WRONG_SECRET(REFUSED, "the secret_key is wrong"),
    BAD_CREDENTIALS(REFUSED, "the credentials are wrong or have expired"),
    DENIED(REFUSED, "these credentials have no permission to do that"),
    ACCOUNT_DISABLED(REFUSED, "the account is disabled: check its billing"),
    WRONG_REGION(REFUSED, "the bucket is in another region: correct region or endpoint"),
    WRONG_CLOCK(REFUSED, "this machine's clock is too far from the provider's"),
    ARCHIVED(REFUSED, "the blob was moved to an archive tier, and must be restored before it can be read"),
    LOCKED(Kind.LOCKED, "a retention rule or legal hold protects the blob"),
    NO_LOCKS(REFUSED, "the bucket cannot lock blobs: `strew cloud check` says what it needs"),
    NO_VERSIONS(Kind.UNVERSIONED, "the provider keeps no versions"),
    REJECTED(REFUSED, "the provider rejected the request"),

    THROTTLED(TRANSIENT, "the provider is busy, and asks for fewer requests"),
    SERVER_FAULT(TRANSIENT, "the provider failed"),
    DAMAGED(TRANSIENT, "the upload was damaged or cut off on its way"),
    BROKEN_ANSWER(TRANSIENT, "the answer makes no sense"),
    NOT_A_PROVIDER(TRANSIENT, "the answer is not a storage service's: check endpoint, and any proxy on the way"),
    UNKNOWN_HOST(TRANSIENT, "the endpoint's host name is not known: check its spelling, and the network"),
    UNREACHABLE(TRANSIENT, "the endpoint cannot be reached: check its address and port, and the network"),
    NO_TLS(TRANSIENT, "no secure connection could be made: check the endpoint's certificate, and http or https"),
    CONNECTION_LOST(TRANSIENT, "the connection failed");

    private final Kind kind;
    private final String words;

    Problem(Kind kind, String words) {
        this.kind = kind;
        this.words = words;
    }

    Kind kind() {
        return kind;
    }

    /// Whether a lock may be behind it. Providers differ in what they call that.
    public boolean isRefusal() {
        return this == LOCKED || this == DENIED || this == REJECTED;
    }

    String words() {
        return words;
    }

    /// For a provider's own error with an unknown code. A provider's 503 means throttling, but a proxy's means an
    /// outage.
    public static Problem ofProvidersStatus(int status) {
        return status == 503 ? THROTTLED : ofStatus(status);
    }

    /// For an answer with no known error code. A bare 404 says nothing of the blob: a proxy may have sent it.
    static Problem ofStatus(int status) {
        return switch (status) {
            case 401 -> BAD_CREDENTIALS;
            case 403 -> DENIED;
            case 404 -> NOT_A_PROVIDER;
            case 408 -> DAMAGED;
            case 416 -> WRONG_LENGTH;
            case 429 -> THROTTLED;
            case 501 -> REJECTED;
            case 507 -> NO_SPACE;
            default -> status >= 500 ? SERVER_FAULT : status >= 400 ? REJECTED : NOT_A_PROVIDER;
        };
    }
}
