package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.gateway.http.RawClient.Reply;

/// A link that is signed for one body takes no other.
class PresignedHashTest extends Gateway {
    @ParameterizedTest
    @ValueSource(strings = {"X-Amz-Content-Sha256", "x-amz-content-sha256"})
    void aHeaderCannotDisplaceTheSignedHash(String parameter) throws IOException {
        String target = "/%s/k?%s=%s".formatted(bucket, parameter, sha256("agreed"));
        assertError(400, "XAmzContentSHA256Mismatch", upload(target, "other", null));
        assertError(403, "AccessDenied", upload(target, "other", "UNSIGNED-PAYLOAD"));
        assertError(403, "AccessDenied", upload(target, "other", sha256("other")));
        assertError(404, "NoSuchKey", send("GET", "/k", ""));
        assertThat(upload(target, "agreed", sha256("agreed")).status()).isEqualTo(200);

        String open = "/%s/k?%s=UNSIGNED-PAYLOAD".formatted(bucket, parameter);
        assertThat(upload(open, "any", sha256("any")).status()).isEqualTo(200);
    }

    private static Reply upload(String target, String body, String header) throws IOException {
        Signing link = Signing.presign(Signing.request("PUT", target), Instant.now(), Duration.ofHours(1));
        link.headers().set("Content-Length", body.length());
        if (header != null) {
            link.headers().set("x-amz-content-sha256", header);
        }
        return send(new Signing("PUT", link.target(), link.headers(), body));
    }

    private static String sha256(String body) {
        return HexFormat.of().formatHex(hash("SHA-256", body));
    }
}
