package strew.cloud.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudLimits;
import strew.cloud.CloudSpec;
import strew.testbed.Backend;

/// What each real SDK makes of the providers' errors, from a server that keeps its connections open.
@Tag("slow")
class ProviderErrorsTest {
    private static final CloudLimits ONE_TRY =
            CloudLimits.DEFAULT.withTimeouts(Duration.ofSeconds(20), Duration.ofMillis(1));

    private record Answer(int status, String body, Map<String, String> headers) {}

    /// The client's port, for each request.
    private final List<Integer> ports = new CopyOnWriteArrayList<>();

    private HttpServer server;
    private volatile Answer answer;
    private volatile boolean chunked;
    private volatile int failures = Integer.MAX_VALUE;

    @BeforeEach
    void listen() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.createContext("/", this::serve);
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            MINIO    | 503 | ServiceUnavailable         | no tomes available | is busy
            MINIO    | 400 | Throttling                 | Rate exceeded      | is busy
            MINIO    | 400 | ThrottlingException        | Rate exceeded      | is busy
            MINIO    | 400 | RequestLimitExceeded       | Rate exceeded      | is busy
            MINIO    | 400 | ClientDisconnect           | Disconnected       | cut off
            MINIO    | 500 | InternalError              | Try again          | the provider failed
            MINIO    | 503 | XMinioServerNotInitialized | Not initialized    | the provider failed
            MINIO    | 403 | ObjectLockedByBucketPolicy | Locked             | retention rule
            MINIO    | 403 | AccessDenied               | Access Denied because object protected by object lock. | retention rule
            MINIO    | 400 | InvalidRequest             | Object is WORM protected and cannot be overwritten | retention rule
            MINIO    | 403 | AccessDenied               | Access Denied      | no permission
            FAKE_GCS | 503 | backendError               | Backend Error      | is busy
            FAKE_GCS | 403 | forbidden                  | Object 'a' is under active Temporary hold and cannot be deleted, overwritten or archived until hold is removed. | retention rule
            FAKE_GCS | 403 | forbidden                  | It does not have storage.objects.delete access. | no permission
            AZURITE  | 500 | OperationTimedOut          | Not completed      | is busy
            AZURITE  | 503 | Unheard                    | Not now            | is busy
            AZURITE  | 403 | AuthenticationFailed       | Request date header too old: 'Fri, 31 Jan 2020 12:28:37 GMT' | clock
            AZURITE  | 403 | AuthenticationFailed       | The MAC signature is not the same | credentials are wrong
            """)
    void namesTheCause(Backend dialect, int status, String code, String message, String cause) throws Exception {
        answer = error(dialect, status, code, message);
        try (Cloud cloud = open(dialect, ONE_TRY)) {
            CloudException failure = catchThrowableOfType(CloudException.class, () -> cloud.delete("pack"));
            assertThat(failure).hasMessageContaining(cause);
            assertThat(failure.throttled()).isEqualTo(cause.equals("is busy"));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MINIO", "FAKE_GCS", "AZURITE"})
    void anUrgentCallOutlastsThrottling(Backend dialect) throws Exception {
        answer = error(dialect, 503, "ServiceUnavailable", "Not now");
        failures = 4;
        try (Cloud cloud = open(dialect, CloudLimits.DEFAULT)) {
            cloud.urgent().delete("pack");
        }
        assertThat(ports).hasSize(5);
    }

    @ParameterizedTest
    @EnumSource(names = {"MINIO", "FAKE_GCS", "AZURITE"})
    void aProxysOwn503IsADeadCloud(Backend dialect) throws Exception {
        try (Cloud cloud = open(dialect, CloudLimits.DEFAULT)) {
            for (String page : List.of("", "<html><body><h1>503 Service Unavailable</h1></body></html>")) {
                answer = new Answer(503, page, Map.of("Content-Type", "text/html"));
                assertThatThrownBy(() -> cloud.urgent().getWhole("pack", 10))
                        .hasMessageContaining("the provider failed");
            }
        }
        assertThat(ports).hasSize(2);
    }

    @Test
    void googleThrottlesADownloadInPlainText() throws Exception {
        answer = new Answer(503, "Service Unavailable", Map.of("X-GUploader-UploadID", "1"));
        try (Cloud cloud = open(Backend.FAKE_GCS, ONE_TRY)) {
            assertThatThrownBy(() -> cloud.getWhole("pack", 10)).hasMessageContaining("is busy");
        }
    }

    @ParameterizedTest
    @CsvSource({"MINIO, false", "MINIO, true", "FAKE_GCS, false", "FAKE_GCS, true"})
    void leavesAConnectionAfterAServersErrorAndNoOther(Backend dialect, boolean inChunks) throws Exception {
        chunked = inChunks;
        try (Cloud cloud = open(dialect, ONE_TRY)) {
            for (int status : new int[] {503, 500, 403, 403}) {
                answer = error(dialect, status, "Code" + status, "No");
                assertThatThrownBy(() -> cloud.delete("pack")).hasMessageContaining("Code" + status);
            }
        }
        assertThat(Set.copyOf(ports.subList(0, 3))).hasSize(3);
        assertThat(ports.get(3)).isEqualTo(ports.get(2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            400 | Invalid JWT: Token must be a short-lived token (60 minutes) and in a reasonable timeframe. | clock
            400 | Invalid JWT Signature. | credentials are wrong
            503 | Try again.             | is busy
            """)
    void saysWhyGoogleGaveNoToken(int status, String description, String cause, @TempDir Path folder) throws Exception {
        answer = new Answer(
                status,
                "{\"error\": \"invalid_grant\", \"error_description\": \"%s\"}".formatted(description),
                Map.of("Content-Type", "application/json"));
        KeyPairGenerator rsa = KeyPairGenerator.getInstance("RSA");
        rsa.initialize(1024);
        String key = Base64.getEncoder()
                .encodeToString(rsa.generateKeyPair().getPrivate().getEncoded());
        Path file = Files.writeString(folder.resolve("key.json"), """
                {"type": "service_account", "client_id": "1", "client_email": "a@example.com", "private_key_id": "1",
                 "private_key": "-----BEGIN PRIVATE KEY-----\\n%s\\n-----END PRIVATE KEY-----\\n", "token_uri": "%s/token"}
                """.formatted(key, endpoint()));
        try (Cloud cloud = Clouds.open(new CloudSpec.Gcs("shares", "", endpoint(), null, file, false), ONE_TRY)) {
            assertThatThrownBy(() -> cloud.delete("pack")).hasMessageContaining(cause);
        }
    }

    private Cloud open(Backend dialect, CloudLimits limits) throws CloudException {
        String endpoint = endpoint() + (dialect == Backend.AZURITE ? "/testbed" : "");
        return Clouds.open(Specs.of(dialect, endpoint, "shares", ""), limits);
    }

    private String endpoint() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private static Answer error(Backend dialect, int status, String code, String message) {
        if (dialect == Backend.FAKE_GCS) {
            String json = "{\"error\": {\"code\": %d, \"message\": \"%s\", \"errors\": [{\"reason\": \"%s\"}]}}"
                    .formatted(status, message, code);
            return new Answer(status, json, Map.of("Content-Type", "application/json"));
        }
        return new Answer(
                status,
                "<Error><Code>%s</Code><Message>%s</Message></Error>".formatted(code, message),
                Map.of("Content-Type", "application/xml", "x-ms-error-code", code));
    }

    /// After the failures comes the answer to a delete.
    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.getRequestBody().readAllBytes();
            ports.add(exchange.getRemoteAddress().getPort());
            Answer next = ports.size() > failures ? new Answer(202, "", Map.of()) : answer;
            byte[] body = next.body().getBytes(UTF_8);
            next.headers().forEach(exchange.getResponseHeaders()::add);
            exchange.sendResponseHeaders(next.status(), body.length == 0 ? -1 : chunked ? 0 : body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
