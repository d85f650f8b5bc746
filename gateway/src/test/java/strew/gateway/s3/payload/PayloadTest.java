package strew.gateway.s3.payload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.gateway.http.Exchange;
import strew.gateway.s3.Signing;
import strew.gateway.s3.Signing.Mode;
import strew.gateway.s3.auth.Authenticator;
import strew.gateway.s3.auth.Signer;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.S3Request;

class PayloadTest {
    private static final Authenticator AUTHENTICATOR =
            new Authenticator(Signing.ROOT.accessKey(), Signing.ROOT.secretKey(), _ -> null, Clock.systemUTC());

    private static Signing signed(Mode mode, String content) {
        return Signing.sign(Signing.request("PUT", "/bucket/key"), mode, content);
    }

    /// Decodes a body that arrives in pieces of random sizes.
    private static String decode(Signing signed, String body, Random random) throws IOException {
        var dribble = new ByteArrayInputStream(body.getBytes(ISO_8859_1)) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, 1 + random.nextInt(5000)));
            }
        };
        S3Request request = signed.parsed();
        var declared = BodyHeaders.of(request, Exchange.UNKNOWN_LENGTH);
        var payload = new Payload(
                dribble,
                declared,
                AUTHENTICATOR.authenticate(request).signer(),
                Set.of(),
                300_000,
                S3Error.ENTITY_TOO_LARGE);
        String content = new String(payload.readAllBytes(), ISO_8859_1);
        assertThat(payload.verified().etag()).hasSize(32);
        return content;
    }

    @Property(seed = "1", tries = 60)
    void everyModeGivesBackTheContent(@ForAll Mode mode, @ForAll @IntRange(max = 300_000) int size, @ForAll long seed)
            throws IOException {
        var random = new Random(seed);
        String content = Signing.noise(random, size);
        Signing signed = signed(mode, content);
        assertThat(decode(signed, signed.body(), random)).isEqualTo(content);
    }

    @Property(seed = "2", tries = 1500)
    void aSpoiltBodyIsRefusedOrGivesTheSameContent(@ForAll Mode mode, @ForAll long seed) throws IOException {
        var random = new Random(seed);
        String content = Signing.noise(random, 1 + random.nextInt(40));
        Signing signed = signed(mode, content);
        String body = signed.body();
        int at = random.nextInt(body.length());
        String spoilt = switch (random.nextInt(3)) {
            case 0 -> Signing.flip(body, at);
            case 1 -> body.substring(0, at);
            default -> body.substring(0, at) + Signing.noise(random, 1 + random.nextInt(3)) + body.substring(at);
        };
        try {
            assertThat(decode(signed, spoilt, random)).isEqualTo(content);
        } catch (S3Exception e) {
            assertThat(e.error().status()).isBetween(400, 403);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"\r\n5;chunk-signature=", "\r\n0;chunk-signature=", "x-amz-trailer-signature:"})
    void everySignatureInTheBodyCounts(String before) {
        Signing signed = signed(Mode.SIGNED_TRAILER, "a".repeat(128 * 1024 + 5));
        String body = signed.body();
        assertThat(body).contains(before);
        int at = body.indexOf(before) + before.length();
        String spoilt = body.substring(0, at) + "0".repeat(64) + body.substring(at + 64);
        Signing.assertRefused(S3Error.SIGNATURE_DOES_NOT_MATCH, () -> decode(signed, spoilt, new Random(1)));
    }

    @ParameterizedTest
    @EnumSource(names = {"SIGNED_TRAILER", "UNSIGNED_TRAILER"})
    void aTrailerMayEndWithAnExtraLineFeed(Mode mode) throws IOException {
        Signing signed = signed(mode, "content");
        String body = signed.body().replace("==\r\n", "==\n\r\n");
        assertThat(body).isNotEqualTo(signed.body());
        assertThat(decode(signed, body, new Random(1))).isEqualTo("content");
    }

    @Property(seed = "6", tries = 800)
    void spoiltFramingOrHeadersAreRefusedOrGiveTheSameContent(@ForAll Mode mode, @ForAll long seed) throws IOException {
        var random = new Random(seed);
        Signing signed = signed(mode, "content");
        Signer signer = AUTHENTICATOR.authenticate(signed.parsed()).signer();
        String body = signed.body();
        // Whoever has the secret key can sign any header, so these are spoilt after the check.
        String name = List.of("x-amz-decoded-content-length", "x-amz-trailer", "x-amz-content-sha256", "")
                .get(random.nextInt(4));
        if (signed.headers().contains(name)) {
            signed.headers().set(name, Signing.spoil(signed.headers().get(name), random));
        } else {
            body = Signing.spoil(body, random);
        }
        try {
            assertThat(payload(signed, body, signer).readAllBytes()).asString().isEqualTo("content");
        } catch (S3Exception e) {
            // S3 keeps adding checksums, so an unknown one is not the client's fault.
            if (!(name.equals("x-amz-trailer") && e.error() == S3Error.NOT_IMPLEMENTED)) {
                assertThat(e.error().status()).isBetween(400, 403);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SIGNED_CHUNKS", "SIGNED_TRAILER"})
    void signedChunksNeedAChainOfSignatures(Mode mode) {
        Signing signed = signed(mode, "content");
        Signing.assertRefused(S3Error.INVALID_REQUEST, () -> payload(signed, signed.body(), null));
    }

    private static Payload payload(Signing signed, String body, Signer signer) {
        return new Payload(
                new ByteArrayInputStream(body.getBytes(ISO_8859_1)),
                BodyHeaders.of(signed.parsed(), body.length()),
                signer,
                Set.of(),
                300_000,
                S3Error.ENTITY_TOO_LARGE);
    }

    @Test
    void anAnnouncedTrailerMustCome() {
        Signing signed = signed(Mode.UNSIGNED_TRAILER, "abc");
        Signing.assertRefused(
                S3Error.MALFORMED_TRAILER_ERROR, () -> decode(signed, "3\r\nabc\r\n0\r\n\r\n", new Random(1)));
    }

    @Test
    void aBodyOfUnknownLengthStopsAtTheLimit() {
        Signing signed = signed(Mode.UNSIGNED, "");
        Signing.assertRefused(S3Error.ENTITY_TOO_LARGE, () -> decode(signed, "a".repeat(300_001), new Random(1)));
    }
}
