package strew.gateway.s3.auth;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import java.security.MessageDigest;
import java.util.HexFormat;
import strew.gateway.s3.error.S3Error;

/// Checks one request's chain of signatures: the request's own, then each chunk's, then the trailer's.
public final class Signer {
    static final String ALGORITHM = "AWS4-HMAC-SHA256";

    private static final HexFormat HEX = HexFormat.of();
    private static final String HASH_OF_NOTHING = hash("");

    private final HashFunction hmac;
    private final String context;
    private String previous;

    /// @param scope the date, region, service and terminator, joined by slashes
    /// @param seed the request's signature
    public Signer(String secretKey, String timestamp, String scope, String seed) {
        byte[] key = ("AWS4" + secretKey).getBytes(UTF_8);
        for (String step : Splitter.on('/').split(scope)) {
            key = Hashing.hmacSha256(key).hashString(step, ISO_8859_1).asBytes();
        }
        this.hmac = Hashing.hmacSha256(key);
        this.context = "\n" + timestamp + "\n" + scope + "\n";
        this.previous = seed;
    }

    /// Signs a request, for the push client.
    public String signRequest(String canonicalRequest) {
        return sign(requestText(canonicalRequest));
    }

    boolean signsRequest(String canonicalRequest) {
        return signs(previous, requestText(canonicalRequest));
    }

    boolean signsPolicy(byte[] policy) {
        return signs(previous, new String(policy, ISO_8859_1));
    }

    public void checkChunk(String signature, byte[] sha256) {
        advance(signature, "-PAYLOAD", HASH_OF_NOTHING + "\n" + HEX.formatHex(sha256), "A chunk's");
    }

    /// Checks the trailers, each given as `name:value` and a line feed.
    public void checkTrailer(String signature, String lines) {
        advance(signature, "-TRAILER", hash(lines), "The trailer's");
    }

    private void advance(String signature, String kind, String hashes, String whose) {
        if (!signs(signature, ALGORITHM + kind + context + previous + "\n" + hashes)) {
            throw S3Error.SIGNATURE_DOES_NOT_MATCH.because(whose + " signature does not match its bytes.");
        }
        previous = signature;
    }

    private boolean signs(String signature, String text) {
        return MessageDigest.isEqual(sign(text).getBytes(ISO_8859_1), signature.getBytes(ISO_8859_1));
    }

    private String requestText(String canonicalRequest) {
        return ALGORITHM + context + hash(canonicalRequest);
    }

    private String sign(String text) {
        return hmac.hashString(text, ISO_8859_1).toString();
    }

    private static String hash(String bytes) {
        return Hashing.sha256().hashString(bytes, ISO_8859_1).toString();
    }
}
