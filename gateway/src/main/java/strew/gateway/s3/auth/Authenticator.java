package strew.gateway.s3.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.time.Clock;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.Ceilings;
import strew.gateway.s3.protocol.S3Request;
import strew.store.admin.Users;

/// Checks a request's signature.
public final class Authenticator {
    public static final String CONTENT_SHA256 = "x-amz-content-sha256";
    public static final String UNSIGNED_PAYLOAD = "UNSIGNED-PAYLOAD";

    private final String accessKey;
    private final String secretKey;
    private final Function<String, Users.@Nullable KeyOwner> users;
    private final Clock clock;
    private final Ceilings ceilings;

    /// `users` looks up the user of an access key.
    public Authenticator(
            String rootAccessKey, String rootSecretKey, Function<String, Users.@Nullable KeyOwner> users, Clock clock) {
        this(rootAccessKey, rootSecretKey, users, clock, Ceilings.DEFAULT);
    }

    /// The same, with an administrator's own ceilings.
    public Authenticator(
            String rootAccessKey,
            String rootSecretKey,
            Function<String, Users.@Nullable KeyOwner> users,
            Clock clock,
            Ceilings ceilings) {
        this.ceilings = ceilings;
        this.accessKey = rootAccessKey;
        this.secretKey = rootSecretKey;
        this.users = users;
        this.clock = clock;
    }

    /// Gives the caller, or null for a request that has no signature. One with a bad signature is refused.
    public @Nullable Caller authenticate(S3Request request) {
        SignatureClaim claim = SignatureClaim.of(request);
        Caller caller = check(claim);
        if (claim instanceof V2Claim version2) {
            version2.checkLifetime(clock.instant(), ceilings.version2Link());
        }
        return caller;
    }

    /// The same for a browser's form, whose `policy` is signed. What the policy says is for the caller to check.
    ///
    /// @param fields by lower-case name
    public @Nullable Caller authenticateForm(Map<String, String> fields) {
        return check(FormClaim.of(fields));
    }

    private @Nullable Caller check(@Nullable SignatureClaim claim) {
        if (claim == null) {
            return null;
        }
        if (MessageDigest.isEqual(claim.accessKey().getBytes(UTF_8), accessKey.getBytes(UTF_8))) {
            return claim.prove(new Principal.Root(), secretKey, clock.instant());
        }
        Users.KeyOwner account = users.apply(claim.accessKey());
        if (account == null) {
            throw S3Error.INVALID_ACCESS_KEY_ID.because("No user has that access key.");
        }
        return claim.prove(new Principal.UserKey(account), account.keys().secretKey(), clock.instant());
    }
}
