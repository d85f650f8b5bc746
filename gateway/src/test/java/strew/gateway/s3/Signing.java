package strew.gateway.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import software.amazon.awssdk.checksums.DefaultChecksumAlgorithm;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignRequest;
import software.amazon.awssdk.http.auth.spi.signer.SignedRequest;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import strew.gateway.s3.auth.Credentials;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.S3Request;

/// Requests as the AWS SDK's own signer makes them, for tests that then send or spoil the bytes themselves.
public record Signing(String method, String target, HttpHeaders headers, String body) {
    public static final Credentials ROOT = new Credentials("test-access", "test-secret");

    /// The ways to send a body.
    public enum Mode {
        HASHED("[0-9a-f]{64}"),
        UNSIGNED("UNSIGNED-PAYLOAD"),
        SIGNED_CHUNKS("STREAMING-AWS4-HMAC-SHA256-PAYLOAD"),
        SIGNED_TRAILER("STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER"),
        UNSIGNED_TRAILER("STREAMING-UNSIGNED-PAYLOAD-TRAILER");

        private final String header;

        Mode(String header) {
            this.header = header;
        }
    }

    /// Begins a request. The SDK signs every payload over plain HTTP, so the scheme says otherwise; it is not signed.
    public static SdkHttpRequest.Builder request(String method, String target, String... headers) {
        var request = SdkHttpRequest.builder()
                .method(SdkHttpMethod.fromValue(method))
                .uri(URI.create("https://localhost" + target));
        for (int i = 0; i < headers.length; i += 2) {
            request.appendHeader(headers[i], headers[i + 1]);
        }
        return request;
    }

    public static Signing sign(SdkHttpRequest.Builder request, Mode mode, String body) {
        return sign(ROOT, request, mode, body);
    }

    public static Signing sign(Credentials keys, SdkHttpRequest.Builder request, Mode mode, String body) {
        request.putHeader("Content-Length", Integer.toString(body.length()));
        Signing signed = sign(keys, request, options -> {
            options.payload(ContentStreamProvider.fromByteArray(body.getBytes(ISO_8859_1)))
                    .putProperty(
                            AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED,
                            mode != Mode.UNSIGNED && mode != Mode.UNSIGNED_TRAILER)
                    .putProperty(AwsV4HttpSigner.CHUNK_ENCODING_ENABLED, mode != Mode.UNSIGNED && mode != Mode.HASHED);
            if (mode != Mode.HASHED && mode != Mode.SIGNED_CHUNKS) {
                options.putProperty(AwsV4HttpSigner.CHECKSUM_ALGORITHM, DefaultChecksumAlgorithm.CRC32);
            }
        });
        assertThat(signed.headers().get("x-amz-content-sha256")).matches(mode.header);
        return signed;
    }

    public static Signing presign(SdkHttpRequest.Builder request, Instant time, Duration lifetime) {
        return presign(ROOT, request, time, lifetime);
    }

    public static Signing presign(Credentials keys, SdkHttpRequest.Builder request, Instant time, Duration lifetime) {
        return sign(
                keys,
                request,
                options -> options.putProperty(AwsV4HttpSigner.AUTH_LOCATION, AwsV4HttpSigner.AuthLocation.QUERY_STRING)
                        .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, false)
                        .putProperty(AwsV4HttpSigner.SIGNING_CLOCK, Clock.fixed(time, ZoneOffset.UTC))
                        .putProperty(AwsV4HttpSigner.EXPIRATION_DURATION, lifetime));
    }

    private static Signing sign(
            Credentials keys,
            SdkHttpRequest.Builder request,
            Consumer<SignRequest.Builder<AwsCredentialsIdentity>> more) {
        var options = SignRequest.builder(AwsCredentialsIdentity.create(keys.accessKey(), keys.secretKey()))
                .request(request.build())
                .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                .putProperty(AwsV4HttpSigner.REGION_NAME, "eu-west-3")
                .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false);
        more.accept(options);
        SignedRequest signed = AwsV4HttpSigner.create().sign(options.build());
        var headers = new DefaultHttpHeaders();
        signed.request().forEachHeader(headers::add);
        String target = signed.request().encodedPath()
                + signed.request()
                        .encodedQueryParameters()
                        .map(query -> "?" + query)
                        .orElse("");
        try (InputStream body =
                signed.payload().map(ContentStreamProvider::newStream).orElse(InputStream.nullInputStream())) {
            return new Signing(request.method().name(), target, headers, new String(body.readAllBytes(), ISO_8859_1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /// Random bytes, one to a character.
    public static String noise(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return new String(bytes, ISO_8859_1);
    }

    /// Changes one bit.
    public static String flip(String text, int at) {
        return text.substring(0, at) + (char) (text.charAt(at) ^ 1) + text.substring(at + 1);
    }

    /// Replaces a few characters with what parsers trip over, or with a piece of the text. It stays fit for a header.
    public static String spoil(String text, Random random) {
        List<String> traps = List.of(
                "",
                " ",
                "%",
                "%00",
                "%ff",
                "%26",
                "%2F",
                "/",
                "&",
                "=",
                ",",
                ";",
                ":",
                "?",
                ".",
                "-",
                "0",
                "\377",
                "9".repeat(18),
                "9".repeat(40),
                "a".repeat(2000),
                text,
                text.substring(random.nextInt(text.length() + 1)));
        int from = random.nextInt(text.length() + 1);
        int to = Math.min(text.length(), from + random.nextInt(random.nextBoolean() ? 3 : 40));
        return (text.substring(0, from) + traps.get(random.nextInt(traps.size())) + text.substring(to)).strip();
    }

    /// Passes if a call succeeds, or is refused with a 4xx.
    public static void assertNoFaultOfOurs(Callable<?> call) {
        Throwable thrown = catchThrowable(call::call);
        if (thrown != null) {
            assertThat(thrown)
                    .isInstanceOfSatisfying(
                            S3Exception.class,
                            e -> assertThat(e.error().status()).isBetween(400, 499));
        }
    }

    public static void assertRefused(S3Error error, org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        S3Exception.class, e -> assertThat(e.error()).isEqualTo(error));
    }

    public S3Request parsed() {
        return new S3Request(method, target, headers);
    }

    public String head() {
        var head = new StringBuilder(method + " " + target + " HTTP/1.1\r\n");
        headers.forEach(header -> head.append(header.getKey())
                .append(": ")
                .append(header.getValue())
                .append("\r\n"));
        return head + "\r\n";
    }
}
