package strew.gateway.s3.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.utils.http.SdkHttpUtils;
import strew.gateway.s3.Signing;
import strew.gateway.s3.Signing.Mode;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.S3Request;

class AuthenticatorTest {
    private static final String AWKWARD = "a/. +%?#;&=~*\\é😀\r\n";

    private static Caller check(S3Request request, Duration later) {
        return new Authenticator(
                        Signing.ROOT.accessKey(),
                        Signing.ROOT.secretKey(),
                        _ -> null,
                        Clock.offset(Clock.systemUTC(), later))
                .authenticate(request);
    }

    private static String text(Random random) {
        int[] letters = AWKWARD.codePoints().toArray();
        int[] picked = random.ints(1 + random.nextInt(8), 0, letters.length)
                .map(i -> letters[i])
                .toArray();
        return new String(picked, 0, picked.length);
    }

    private static Signing randomRequest(Random random, boolean presigned) {
        var request = Signing.request("GET", "/", "x-amz-meta-a", "one   two", "x-amz-meta-a", "three")
                .encodedPath("/bucket/" + SdkHttpUtils.urlEncodeIgnoreSlashes(text(random)));
        for (int i = random.nextInt(4); i > 0; i--) {
            request.putRawQueryParameter(text(random), random.nextBoolean() ? null : text(random));
        }
        return presigned
                ? Signing.presign(request, Instant.now(), Duration.ofHours(1))
                : Signing.sign(request, Mode.HASHED, "");
    }

    @Property(seed = "3", tries = 300)
    void acceptsWhatTheSdkSigns(@ForAll long seed, @ForAll boolean presigned) {
        Caller caller = check(randomRequest(new Random(seed), presigned).parsed(), Duration.ZERO);
        assertThat(caller.name()).isEqualTo("root");
        assertThat(caller.signatureVersion()).isEqualTo("AWS4-HMAC-SHA256");
        assertThat(caller.authType()).isEqualTo(presigned ? "REST-QUERY-STRING" : "REST-HEADER");
    }

    @Property(seed = "4", tries = 1000)
    void refusesAnyChangedBit(@ForAll long seed, @ForAll boolean presigned) {
        var random = new Random(seed);
        Signing signed = randomRequest(random, presigned);
        String header = List.of("Host", "x-amz-meta-a", presigned ? "Host" : "Authorization")
                .get(random.nextInt(3));
        String value = String.join(",", signed.headers().getAll(header));
        boolean inTarget = random.nextBoolean();
        String target = inTarget
                ? Signing.flip(signed.target(), random.nextInt(signed.target().length()))
                : signed.target();
        if (!inTarget) {
            signed.headers().set(header, Signing.flip(value, random.nextInt(value.length())));
        }
        assertThatThrownBy(() -> check(new S3Request("GET", target, signed.headers()), Duration.ZERO))
                .isInstanceOfSatisfying(
                        S3Exception.class, e -> assertThat(e.error().status()).isBetween(400, 403));
    }

    @Property(seed = "5", tries = 800)
    void aSpoiltRequestIsRefusedOrMeansTheSame(@ForAll long seed, @ForAll boolean presigned) {
        var random = new Random(seed);
        Signing signed = randomRequest(random, presigned);
        S3Request intended = signed.parsed();
        List<String> names = List.copyOf(signed.headers().names());
        String target = signed.target();
        if (random.nextBoolean()) {
            target = Signing.spoil(target, random);
        } else {
            String name = names.get(random.nextInt(names.size()));
            signed.headers().set(name, Signing.spoil(signed.headers().get(name), random));
        }
        try {
            var spoilt = new S3Request("GET", target, signed.headers());
            if (check(spoilt, Duration.ZERO) != null) {
                assertThat(spoilt.path()).isEqualTo(intended.path());
                assertThat(spoilt.parameters()).isEqualTo(intended.parameters());
                assertThat(spoilt.header("x-amz-meta-a")).isEqualTo(intended.header("x-amz-meta-a"));
            }
        } catch (S3Exception e) {
            assertThat(e.error().status()).isBetween(400, 403);
        }
    }

    @Test
    void theClockBoundsAHeaderButNotAPresignedLifetime() {
        S3Request header =
                Signing.sign(Signing.request("GET", "/"), Mode.HASHED, "").parsed();
        assertThat(check(header, Duration.ofMinutes(14))).isNotNull();
        Signing.assertRefused(S3Error.REQUEST_TIME_TOO_SKEWED, () -> check(header, Duration.ofMinutes(16)));
        Signing.assertRefused(S3Error.REQUEST_TIME_TOO_SKEWED, () -> check(header, Duration.ofMinutes(-16)));
        Signing week = Signing.presign(Signing.request("GET", "/"), Instant.now(), Duration.ofDays(7));
        assertThat(check(week.parsed(), Duration.ofDays(6))).isNotNull();
        Signing.assertRefused(S3Error.ACCESS_DENIED, () -> check(week.parsed(), Duration.ofDays(8)));
        Signing.assertRefused(S3Error.ACCESS_DENIED, () -> check(week.parsed(), Duration.ofDays(-1)));
        var longer = new S3Request("GET", week.target().replace("=604800", "=604801"), week.headers());
        Signing.assertRefused(S3Error.AUTHORIZATION_QUERY_PARAMETERS_ERROR, () -> check(longer, Duration.ZERO));
    }

    @Test
    void anOverlongDateIsRefused() {
        Signing signed = Signing.sign(Signing.request("GET", "/"), Mode.HASHED, "");
        signed.headers().set("x-amz-date", "1".repeat(65));
        Signing.assertRefused(S3Error.ACCESS_DENIED, () -> check(signed.parsed(), Duration.ZERO));
    }

    @Test
    void anUnsignedAmzHeaderIsRefused() {
        Signing put = Signing.presign(Signing.request("PUT", "/bucket/key"), Instant.now(), Duration.ofHours(1));
        put.headers().add("X-Amz-Copy-Source", "bucket/secret");
        Signing.assertRefused(S3Error.ACCESS_DENIED, () -> check(put.parsed(), Duration.ZERO));
    }

    @Test
    void theAuthorizationHeaderNeedsNoSpacesButTheRightKey() {
        Signing signed = Signing.sign(Signing.request("GET", "/"), Mode.HASHED, "");
        String header = signed.headers().get("Authorization");
        signed.headers().set("Authorization", header.replace(", ", ","));
        assertThat(check(signed.parsed(), Duration.ZERO)).isNotNull();
        signed.headers().set("Authorization", header.replace(Signing.ROOT.accessKey(), "other"));
        Signing.assertRefused(S3Error.INVALID_ACCESS_KEY_ID, () -> check(signed.parsed(), Duration.ZERO));
        assertThat(Signing.ROOT.toString()).doesNotContain(Signing.ROOT.secretKey());
    }
}
