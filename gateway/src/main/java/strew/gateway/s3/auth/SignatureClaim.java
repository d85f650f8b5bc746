package strew.gateway.s3.auth;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.S3Request;

/// A request's unverified signature. Nothing in it is trusted before [#prove].
sealed interface SignatureClaim permits V4Claim, V2Claim, FormClaim {
    String accessKey();

    /// Fails unless the signature is good now, and was made with the secret key.
    Caller prove(Principal principal, String secretKey, Instant now);

    /// Reads the claim in the `Authorization` header or the query, or gives null for an anonymous request.
    static @Nullable SignatureClaim of(S3Request request) {
        String header = request.header("authorization");
        boolean inQuery4 = S3Request.SIGNING_PARAMETERS.stream().anyMatch(request::has);
        boolean inQuery2 = request.presignedWithVersion2();
        if (header == null || header.isEmpty()) {
            if (inQuery4 && inQuery2) {
                throw signedTwice();
            }
            if (inQuery4) {
                return V4Claim.ofQuery(request);
            }
            return inQuery2 ? V2Claim.ofQuery(request) : null;
        }
        if (inQuery4 || inQuery2) {
            throw signedTwice();
        }
        if (header.startsWith(Signer.ALGORITHM + " ")) {
            return V4Claim.ofHeader(request, header);
        }
        if (header.startsWith(V2Claim.ALGORITHM + " ")) {
            return V2Claim.ofHeader(request, header);
        }
        throw S3Error.INVALID_ARGUMENT.because(
                "The Authorization header must hold a signature of version 4 (AWS4-HMAC-SHA256) or 2 (AWS).");
    }

    static S3Exception wrongSignature(String advice) {
        return S3Error.SIGNATURE_DOES_NOT_MATCH.because("The signature is wrong. Check the secret key, and " + advice);
    }

    static S3Exception signedTwice() {
        return S3Error.INVALID_ARGUMENT.because("A request may be signed in only one way.");
    }
}
