package strew.gateway.s3.auth;

import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import strew.gateway.s3.error.S3Error;

/// Whose key made a signature of version 4, for what scope, and when.
record CredentialScope(String accessKey, String scope, Instant time) {
    /// Any region will do, since the key is derived from the client's own scope.
    private static final Pattern FORM = Pattern.compile("(.+)/((\\d{8})/[^/]*/s3/aws4_request)");

    static CredentialScope of(String text, Instant time, S3Error malformed) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw malformed.because("The credential must have the form KEY/DATE/REGION/s3/aws4_request.");
        }
        if (!RequestTime.TIMESTAMP.format(time).startsWith(parts.group(3))) {
            throw malformed.because("The credential's date is not the request's date.");
        }
        return new CredentialScope(parts.group(1), parts.group(2), time);
    }

    Signer signer(String secretKey, String signature) {
        return new Signer(secretKey, RequestTime.TIMESTAMP.format(time), scope, signature);
    }
}
