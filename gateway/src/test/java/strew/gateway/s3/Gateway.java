package strew.gateway.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.InternetDomainName;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.util.LeakPresenceDetector;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;
import strew.cloud.directory.DirectoryCloud;
import strew.gateway.http.HttpServer;
import strew.gateway.http.RawClient;
import strew.gateway.s3.auth.Credentials;
import strew.gateway.s3.protocol.Domains;
import strew.keyservice.enclave.Expectation;
import strew.keyservice.enclave.Mode;
import strew.keyservice.formula.Formula;
import strew.store.admin.Policy;
import strew.store.admin.Users;
import strew.store.config.CloudConfig;
import strew.store.config.DedupScope;
import strew.store.config.PoolConfig;
import strew.store.config.Schedule;
import strew.store.config.StoreConfig;
import strew.store.config.Tuning;
import strew.store.engine.Store;
import strew.store.engine.Stores;

/// The base of the tests that talk to a server on a real store. Each class gets a server, and each test a bucket.
abstract class Gateway {
    private static final AtomicInteger BUCKETS = new AtomicInteger();

    @TempDir
    static Path directory;

    static S3Client s3;
    static Store store;
    private static HttpServer server;

    final String bucket = "bucket-" + BUCKETS.incrementAndGet();
    final Random random = new Random(1);

    @BeforeAll
    static void start() throws IOException {
        List<String> names = List.of("a", "b", "c", "d");
        var clouds = new ArrayList<CloudConfig>();
        for (String name : names) {
            clouds.add(new CloudConfig(
                    name,
                    new DirectoryCloud(Files.createDirectory(directory.resolve(name))),
                    true,
                    0,
                    Duration.ZERO,
                    true));
        }
        var pool = new PoolConfig(
                "default",
                names,
                3,
                PoolConfig.DEFAULT_SCHEME,
                PoolConfig.DEFAULT_CHUNK_SIZE,
                DedupScope.TWO_STAGE,
                PoolConfig.EMBEDDED_KEY_SOURCE,
                null);
        var apart = new PoolConfig(
                "apart", names, 3, pool.scheme(), pool.chunkSize(), DedupScope.TENANT, pool.keySource(), null);
        store = Stores.open(new StoreConfig(
                directory.resolve("state"),
                directory.resolve("recovery.key"),
                clouds,
                List.of(pool, apart),
                List.of(),
                leastMemory(),
                false,
                Schedule.DEFAULT));
        server = HttpServer.start(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                new S3Handler(
                        store,
                        Signing.ROOT,
                        new Domains(List.of(InternetDomainName.from("s3.test"), InternetDomainName.from("vault.test"))),
                        Expectation.unattested(Mode.PLAIN)));
        s3 = clientOf(server);
    }

    static S3Client clientOf(HttpServer target) {
        return S3Client.builder()
                .endpointOverride(
                        URI.create("http://127.0.0.1:" + target.address().getPort()))
                .forcePathStyle(true)
                .region(Region.EU_WEST_3)
                .credentialsProvider(StaticCredentialsProvider.create(
                        AwsBasicCredentials.create(Signing.ROOT.accessKey(), Signing.ROOT.secretKey())))
                .overrideConfiguration(options -> options.retryStrategy(AwsRetryStrategy.doNotRetry()))
                .build();
    }

    private static Tuning leastMemory() {
        return Tuning.defaults().withMemoryBudget(32 << 20);
    }

    @AfterAll
    static void stop() {
        s3.close();
        server.close();
        store.close();
        LeakPresenceDetector.check();
    }

    @BeforeEach
    void createBucket() {
        s3.createBucket(request -> request.bucket(bucket));
    }

    static RequestBody body(String bytes) {
        return RequestBody.fromBytes(bytes.getBytes(ISO_8859_1));
    }

    PutObjectResponse put(String key, String bytes) {
        return s3.putObject(request -> request.bucket(bucket).key(key), body(bytes));
    }

    String get(String key) {
        return s3.getObjectAsBytes(request -> request.bucket(bucket).key(key)).asString(ISO_8859_1);
    }

    static URI endpoint() {
        return URI.create("http://127.0.0.1:" + server.address().getPort());
    }

    static RawClient connect() throws IOException {
        return new RawClient(server.address());
    }

    static RawClient.Reply send(Signing request) throws IOException {
        try (RawClient client = connect()) {
            return client.send(request.head() + request.body()).reply();
        }
    }

    /// Sends a signed request for something under this test's bucket.
    RawClient.Reply send(String method, String rest, String body, String... headers) throws IOException {
        return send(Signing.ROOT, method, rest, body, headers);
    }

    RawClient.Reply send(Credentials keys, String method, String rest, String body, String... headers)
            throws IOException {
        return send(sign(keys, method, rest, body, headers));
    }

    /// Sends a request with no signature. Each header is a whole line.
    RawClient.Reply anonymous(String method, String rest, String body, String... headers) throws IOException {
        var sent = new DefaultHttpHeaders().add("Host", "localhost").add("Content-Length", body.length());
        Stream.of(headers).map(line -> line.split(": ", 2)).forEach(header -> sent.add(header[0], header[1]));
        return send(new Signing(method, "/" + bucket + rest, sent, body));
    }

    /// Makes an object of parts.
    void upload(String key, Consumer<CreateMultipartUploadRequest.Builder> options, String... parts) {
        String id = s3.createMultipartUpload(
                        options.andThen(request -> request.bucket(bucket).key(key)))
                .uploadId();
        List<CompletedPart> listed = IntStream.rangeClosed(1, parts.length)
                .mapToObj(number -> CompletedPart.builder()
                        .partNumber(number)
                        .eTag(s3.uploadPart(
                                        request -> request.bucket(bucket)
                                                .key(key)
                                                .uploadId(id)
                                                .partNumber(number),
                                        body(parts[number - 1]))
                                .eTag())
                        .build())
                .toList();
        s3.completeMultipartUpload(
                request -> request.bucket(bucket).key(key).uploadId(id).multipartUpload(all -> all.parts(listed)));
    }

    Signing sign(Credentials keys, String method, String rest, String body, String... headers) {
        return Signing.sign(keys, Signing.request(method, "/" + bucket + rest, headers), Signing.Mode.HASHED, body);
    }

    /// Adds a user, whose name is also their tenant and their access key.
    static Credentials user(String name, String... attributes) {
        var keys = new Credentials(name, "secret-of-" + name);
        store.admin().users().add(name, null, name, Set.of(attributes), new Users.KeyPair(name, keys.secretKey()));
        return keys;
    }

    static void setPolicy(String bucket, String read, String write) {
        store.admin().buckets().setPolicy(bucket, new Policy(Formula.parse(read), Formula.parse(write)));
    }

    static byte[] hash(String algorithm, String bytes) {
        try {
            return MessageDigest.getInstance(algorithm).digest(bytes.getBytes(ISO_8859_1));
        } catch (java.security.NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }

    static String base64(String algorithm, String bytes) {
        return Base64.getEncoder().encodeToString(hash(algorithm, bytes));
    }

    static void assertError(int status, String code, ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOfSatisfying(S3Exception.class, e -> {
            assertThat(e.awsErrorDetails().errorCode()).isEqualTo(code);
            assertThat(e.statusCode()).isEqualTo(status);
        });
    }

    static void assertError(int status, String code, RawClient.Reply reply) {
        assertThat(reply.body()).contains("<Error><Code>" + code + "</Code>", "<RequestId>");
        assertThat(reply.status()).isEqualTo(status);
    }
}
