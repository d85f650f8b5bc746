package strew.gateway.s3.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;

/// The signature of a browser form's policy. The policy itself says how long it is good for.
///
/// @param credential that of version 4, and null for version 2
record FormClaim(String accessKey, @Nullable CredentialScope credential, String policy, String signature)
        implements SignatureClaim {
    private static final List<String> VERSION_4 = List.of("x-amz-algorithm", "x-amz-credential", "x-amz-signature");
    private static final List<String> VERSION_2 = List.of("awsaccesskeyid", "signature");

    /// Gives null for a form that has no part of a signature.
    static @Nullable FormClaim of(Map<String, String> fields) {
        boolean version4 = VERSION_4.stream().anyMatch(fields::containsKey);
        if (VERSION_2.stream().anyMatch(fields::containsKey)) {
            if (version4) {
                throw SignatureClaim.signedTwice();
            }
            return new FormClaim(
                    field(fields, "awsaccesskeyid"), null, field(fields, "policy"), field(fields, "signature"));
        }
        if (!version4) {
            return null;
        }
        if (!field(fields, "x-amz-algorithm").equals(Signer.ALGORITHM)) {
            throw S3Error.INVALID_ARGUMENT.because("x-amz-algorithm must be " + Signer.ALGORITHM + ".");
        }
        Instant time = RequestTime.parse(field(fields, "x-amz-date"));
        if (time == null) {
            throw S3Error.INVALID_ARGUMENT.because("x-amz-date must have the form 20240131T235959Z.");
        }
        var credential = CredentialScope.of(field(fields, "x-amz-credential"), time, S3Error.INVALID_ARGUMENT);
        return new FormClaim(
                credential.accessKey(), credential, field(fields, "policy"), field(fields, "x-amz-signature"));
    }

    @Override
    public Caller prove(Principal principal, String secretKey, Instant now) {
        byte[] text = policy.getBytes(UTF_8);
        boolean signed = credential == null
                ? V2Claim.signs(secretKey, signature, text)
                : credential.signer(secretKey, signature).signsPolicy(text);
        if (!signed) {
            throw SignatureClaim.wrongSignature("that the policy is sent as it was signed.");
        }
        return new Caller(principal, null, credential == null ? V2Claim.ALGORITHM : Signer.ALGORITHM, Caller.BY_FORM);
    }

    private static String field(Map<String, String> fields, String name) {
        String value = fields.get(name);
        if (value == null) {
            throw S3Error.INVALID_ARGUMENT.because("A signed form needs the field " + name + ", before the file.");
        }
        return value;
    }
}
