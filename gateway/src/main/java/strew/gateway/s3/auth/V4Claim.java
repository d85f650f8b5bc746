package strew.gateway.s3.auth;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.S3Request;
import strew.gateway.s3.protocol.UriCoding;

/// A signature of version 4, in the `Authorization` header or the query.
///
/// @param lifetime how long a presigned request is good for, and null for any other
record V4Claim(
        S3Request request,
        CredentialScope credential,
        List<String> signedHeaders,
        String signature,
        @Nullable Duration lifetime)
        implements SignatureClaim {
    private static final Duration LONGEST_LIFETIME = Duration.ofDays(7);
    private static final CharMatcher BLANK = CharMatcher.anyOf(" \t");

    static V4Claim ofHeader(S3Request request, String header) {
        S3Error malformed = S3Error.AUTHORIZATION_HEADER_MALFORMED;
        var fields = new HashMap<String, String>();
        for (String field : Splitter.on(',').trimResults().split(header.substring(Signer.ALGORITHM.length()))) {
            int equals = field.indexOf('=');
            if (equals < 0 || fields.put(field.substring(0, equals), field.substring(equals + 1)) != null) {
                throw malformed.because("The Authorization header must hold distinct name=value fields.");
            }
        }
        return of(request, fields, "", RequestTime.of(request), null, malformed);
    }

    static V4Claim ofQuery(S3Request request) {
        S3Error malformed = S3Error.AUTHORIZATION_QUERY_PARAMETERS_ERROR;
        if (!request.parameter("X-Amz-Algorithm").equals(Signer.ALGORITHM)) {
            throw malformed.because("X-Amz-Algorithm must be " + Signer.ALGORITHM + ".");
        }
        long seconds = S3Request.number(request.parameter("X-Amz-Expires"));
        if (seconds < 0 || seconds > LONGEST_LIFETIME.toSeconds()) {
            throw malformed.because("X-Amz-Expires must be from 0 to " + LONGEST_LIFETIME.toSeconds() + " seconds.");
        }
        Instant time = RequestTime.parse(request.parameter("X-Amz-Date"));
        if (time == null) {
            throw malformed.because("X-Amz-Date must have the form 20240131T235959Z.");
        }
        return of(request, request.parameters(), "X-Amz-", time, Duration.ofSeconds(seconds), malformed);
    }

    private static V4Claim of(
            S3Request request,
            Map<String, String> fields,
            String prefix,
            Instant time,
            @Nullable Duration lifetime,
            S3Error malformed) {
        String credential = fields.get(prefix + "Credential");
        String signedHeaders = fields.get(prefix + "SignedHeaders");
        String signature = fields.get(prefix + "Signature");
        if (credential == null || signedHeaders == null || signature == null) {
            throw malformed.because("A signature needs Credential, SignedHeaders and Signature.");
        }
        List<String> names = Splitter.on(';').splitToList(Ascii.toLowerCase(signedHeaders));
        // A repeated name would make the canonical request far longer than the request.
        if (!names.contains("host") || Set.copyOf(names).size() < names.size()) {
            throw malformed.because("SignedHeaders must include host, and name no header twice.");
        }
        return new V4Claim(request, CredentialScope.of(credential, time, malformed), names, signature, lifetime);
    }

    @Override
    public String accessKey() {
        return credential.accessKey();
    }

    @Override
    public Caller prove(Principal principal, String secretKey, Instant now) {
        checkTime(now);
        checkCoverage();
        Signer signer = credential.signer(secretKey, signature);
        String rest = "\n" + canonicalQuery() + "\n" + canonicalHeaders() + "\n" + String.join(";", signedHeaders)
                + "\n" + payloadHash();
        // Some clients sign the path as they spelt it. Both spellings name the same key.
        if (!signer.signsRequest(request.method() + "\n" + UriCoding.encodePath(request.sentPath()) + rest)
                && !signer.signsRequest(request.method() + "\n" + request.rawPath() + rest)) {
            throw SignatureClaim.wrongSignature("that no proxy changes signed headers.");
        }
        return new Caller(principal, signer, Signer.ALGORITHM, lifetime == null ? Caller.BY_HEADER : Caller.BY_QUERY);
    }

    private void checkTime(Instant now) {
        Instant time = credential.time();
        if (lifetime == null) {
            RequestTime.checkSkew(time, now);
        } else if (now.isAfter(time.plus(lifetime))) {
            throw RequestTime.expired(time.plus(lifetime));
        } else if (time.isAfter(now.plus(RequestTime.SKEW))) {
            throw S3Error.ACCESS_DENIED.because("The request is not valid until " + time + ".");
        }
    }

    /// Requires every `x-amz-` header to be signed. Otherwise the holder of a presigned PUT could add
    /// `x-amz-copy-source`, and read any object through it.
    private void checkCoverage() {
        Set<String> signed = Set.copyOf(signedHeaders);
        for (String sent : request.sentHeaders().names()) {
            String name = Ascii.toLowerCase(sent);
            if (name.startsWith("x-amz-") && !name.equals(Authenticator.CONTENT_SHA256) && !signed.contains(name)) {
                throw S3Error.ACCESS_DENIED.because("The header " + name + " must be signed.");
            }
        }
        // The one header that need not be signed must not displace a hash that the query has signed.
        request.parameters().forEach((name, value) -> {
            if (Ascii.equalsIgnoreCase(name, Authenticator.CONTENT_SHA256)
                    && !value.equals(Authenticator.UNSIGNED_PAYLOAD)
                    && !value.trim().equalsIgnoreCase(request.header(Authenticator.CONTENT_SHA256))) {
                throw S3Error.ACCESS_DENIED.because("The header " + Authenticator.CONTENT_SHA256
                        + " differs from the signed parameter of that name.");
            }
        });
    }

    private String payloadHash() {
        String hash = lifetime != null ? Authenticator.UNSIGNED_PAYLOAD : request.header(Authenticator.CONTENT_SHA256);
        if (hash == null) {
            throw S3Error.INVALID_REQUEST.because(
                    "A signed request needs the header " + Authenticator.CONTENT_SHA256 + ".");
        }
        return hash;
    }

    private String canonicalQuery() {
        var encoded = new TreeMap<String, String>();
        request.parameters()
                .forEach((name, value) ->
                        encoded.put(UriCoding.encodeComponent(name), UriCoding.encodeComponent(value)));
        encoded.remove("X-Amz-Signature");
        var query = new StringJoiner("&");
        encoded.forEach((name, value) -> query.add(name + "=" + value));
        return query.toString();
    }

    private String canonicalHeaders() {
        var lines = new StringBuilder();
        for (String name : signedHeaders) {
            var values = new StringJoiner(",", name + ":", "\n");
            List<String> sent = request.sentHeaders().getAll(name);
            // A presigner may name a header that it has moved into the query, and that the link's holder does not send.
            String moved = sent.isEmpty() && lifetime != null ? request.header(name) : null;
            (moved == null ? sent : List.of(moved)).forEach(value -> values.add(BLANK.trimAndCollapseFrom(value, ' ')));
            lines.append(values);
        }
        return lines.toString();
    }
}
