package strew.gateway.s3.auth;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.hash.Hashing;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.S3Request;

/// A signature of version 2, in the `Authorization` header or the query.
///
/// @param time when a request with the header was signed, and null for a presigned one
record V2Claim(
        S3Request request,
        String accessKey,
        String signature,
        @Nullable Instant time) implements SignatureClaim {
    static final String ALGORITHM = "AWS";

    static V2Claim ofHeader(S3Request request, String header) {
        String credentials = header.substring(ALGORITHM.length()).strip();
        int colon = credentials.lastIndexOf(':');
        if (colon < 1 || colon == credentials.length() - 1) {
            throw S3Error.INVALID_ARGUMENT.because("The Authorization header must have the form AWS KEY:SIGNATURE.");
        }
        return new V2Claim(
                request, credentials.substring(0, colon), credentials.substring(colon + 1), RequestTime.of(request));
    }

    static V2Claim ofQuery(S3Request request) {
        String accessKey = request.parameter("AWSAccessKeyId");
        // Base64 has no spaces, so each is a plus that the client did not encode.
        String signature = request.parameter("Signature").replace(' ', '+');
        if (accessKey.isEmpty() || signature.isEmpty() || S3Request.number(request.parameter("Expires")) < 0) {
            throw S3Error.ACCESS_DENIED.because(
                    "A presigned request needs AWSAccessKeyId, Signature, and Expires in seconds since 1970.");
        }
        return new V2Claim(request, accessKey, signature, null);
    }

    static boolean signs(String secretKey, String signature, byte[] text) {
        byte[] expected = Base64.getEncoder()
                .encode(Hashing.hmacSha1(secretKey.getBytes(UTF_8))
                        .hashBytes(text)
                        .asBytes());
        return MessageDigest.isEqual(expected, signature.getBytes(UTF_8));
    }

    @Override
    public Caller prove(Principal principal, String secretKey, Instant now) {
        checkTime(now);
        String head = request.method() + "\n" + header("content-md5") + "\n" + header("content-type") + "\n";
        String amzHeaders = amzHeaders();
        for (String resource : V2Resource.spellings(request)) {
            for (String date : dates()) {
                if (signs(secretKey, signature, (head + date + "\n" + amzHeaders + resource).getBytes(ISO_8859_1))) {
                    return new Caller(principal, null, ALGORITHM, time == null ? Caller.BY_QUERY : Caller.BY_HEADER);
                }
            }
        }
        throw SignatureClaim.wrongSignature(
                "that Content-Type, Content-MD5, the x-amz- headers and the subresources are the"
                        + " ones that were signed. Some clients can sign the newer subresources only with version 4.");
    }

    /// A link does not say when it was signed, so the limit is on the time that it has left.
    void checkLifetime(Instant now, Duration longest) {
        long latest = now.plus(longest).plus(RequestTime.SKEW).getEpochSecond();
        if (time == null && S3Request.number(request.parameter("Expires")) > latest) {
            throw S3Error.ACCESS_DENIED.because("The link expires more than " + longest.toSeconds()
                    + " seconds from now. Sign a shorter one, or have an administrator raise max_v2_link.");
        }
    }

    private void checkTime(Instant now) {
        if (time != null) {
            RequestTime.checkSkew(time, now);
            return;
        }
        long end = S3Request.number(request.parameter("Expires"));
        if (now.getEpochSecond() >= end) {
            throw RequestTime.expired(Instant.ofEpochSecond(end));
        }
    }

    /// The values that the signed date line may have. With `x-amz-date` it is empty, though some clients sign their
    /// `Date` too. That must then parse as a date, or an expired presigned request could be replayed in a header.
    private List<String> dates() {
        if (time == null) {
            return List.of(request.parameter("Expires"));
        }
        String date = header("date");
        if (request.header("x-amz-date") == null) {
            return List.of(date);
        }
        return RequestTime.parse(date) == null ? List.of("") : List.of("", date);
    }

    /// Those that came as parameters count too, since they mean the same.
    private String amzHeaders() {
        var lines = new StringBuilder();
        request.headers().forEach((name, value) -> {
            if (name.startsWith("x-amz-")) {
                lines.append(name).append(':').append(value).append('\n');
            }
        });
        return lines.toString();
    }

    private String header(String name) {
        return requireNonNullElse(request.header(name), "");
    }
}
