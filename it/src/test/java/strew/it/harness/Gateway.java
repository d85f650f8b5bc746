package strew.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.S3Object;

/// A running `strew serve`, known only by what it prints and what it keeps in its directory.
public final class Gateway {
    /// The bucket that [#createBucket], [#put] and [#get] use.
    public static final String BUCKET = "test-bucket";

    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Pattern READY = Pattern.compile("serving S3 at (\\S+) and its admin API at (\\S+)\n");
    private static final Pattern SECRET_FILE = Pattern.compile("The secret key is kept in '?(.+?)'?\\.\n");

    private final Child child;
    private final String greeting;
    private final URI url;
    private final URI adminUrl;
    private final AwsBasicCredentials keys;
    private final String adminToken;
    private final S3Client s3;

    private Gateway(Child child) throws IOException {
        this.child = child;
        greeting = child.out();
        Matcher ready = find(READY);
        url = URI.create(ready.group(1));
        adminUrl = URI.create(ready.group(2));
        Path secretFile = Path.of(find(SECRET_FILE).group(1));
        keys = AwsBasicCredentials.create(
                Files.readString(secretFile.resolveSibling("access-key")).strip(),
                Files.readString(secretFile).strip());
        adminToken = Files.readString(secretFile.resolveSibling("admin-token")).strip();
        s3 = s3As(keys);
    }

    /// A client with a user's keys, which the caller closes.
    public S3Client s3As(AwsBasicCredentials credentials) {
        return s3Builder(credentials, Apache5HttpClient.builder()).build();
    }

    /// For a client that needs more, such as trust in a certificate.
    public S3ClientBuilder s3Builder(AwsBasicCredentials credentials, Apache5HttpClient.Builder http) {
        return S3Client.builder()
                .endpointOverride(url)
                .forcePathStyle(true)
                .httpClientBuilder(http.socketTimeout(PATIENCE))
                .region(Region.US_EAST_1)
                .credentialsProvider(StaticCredentialsProvider.create(credentials))
                .overrideConfiguration(options -> options.retryStrategy(AwsRetryStrategy.doNotRetry())
                        .defaultProfileFile(ProfileFile.aggregator().build())
                        .apiCallTimeout(PATIENCE));
    }

    /// Waits until a `strew serve` is ready.
    public static Gateway await(Child child) throws Exception {
        Eventually.until("the server is ready", () -> {
            if (!child.process().isAlive()) {
                throw new AssertionError("The server ended: " + child.await());
            }
            return announced(child);
        });
        return new Gateway(child);
    }

    static boolean announced(Child child) throws IOException {
        return READY.matcher(child.out()).find();
    }

    public URI url() {
        return url;
    }

    public URI adminUrl() {
        return adminUrl;
    }

    public AwsBasicCredentials keys() {
        return keys;
    }

    public String adminToken() {
        return adminToken;
    }

    public String greeting() {
        return greeting;
    }

    public String log() throws IOException {
        return child.err();
    }

    /// The lines printed for `aws-cli`, `rclone` or `restic`.
    public String linesFor(String client) {
        String lines = greeting.lines()
                .dropWhile(line -> !line.equals(client + ":"))
                .skip(1)
                .takeWhile(line -> line.startsWith("  "))
                .collect(Collectors.joining("\n", "", "\n"));
        assertThat(lines).as(greeting).isNotBlank();
        return lines;
    }

    /// Gives the sandbox's later processes the variables that AWS clients read.
    public void exportTo(Sandbox sandbox) {
        sandbox.set("AWS_ACCESS_KEY_ID", keys.accessKeyId());
        sandbox.set("AWS_SECRET_ACCESS_KEY", keys.secretAccessKey());
        sandbox.set("AWS_DEFAULT_REGION", Region.US_EAST_1.id());
        sandbox.set("AWS_ENDPOINT_URL", url.toString());
    }

    /// The AWS SDK's client, without retries, which would hide failures.
    public S3Client s3() {
        return s3;
    }

    public void createBucket() {
        s3.createBucket(request -> request.bucket(BUCKET));
    }

    public void put(String key, byte[] content) {
        s3.putObject(request -> request.bucket(BUCKET).key(key), RequestBody.fromBytes(content));
    }

    public byte[] get(String key) {
        return s3.getObjectAsBytes(request -> request.bucket(BUCKET).key(key)).asByteArrayUnsafe();
    }

    public void delete(String key) {
        s3.deleteObject(request -> request.bucket(BUCKET).key(key));
    }

    /// Leaves bytes that nothing needs, not even history: a part of an upload that is aborted.
    public void abandon(byte[] content) {
        String id = s3.createMultipartUpload(request -> request.bucket(BUCKET).key("abandoned"))
                .uploadId();
        s3.uploadPart(
                request -> request.bucket(BUCKET).key("abandoned").uploadId(id).partNumber(1),
                RequestBody.fromBytes(content));
        s3.abortMultipartUpload(
                request -> request.bucket(BUCKET).key("abandoned").uploadId(id));
    }

    public List<String> keysInBucket() {
        return s3.listObjectsV2Paginator(request -> request.bucket(BUCKET)).contents().stream()
                .map(S3Object::key)
                .toList();
    }

    public AdminApi admin() {
        return new AdminApi(adminUrl, adminToken);
    }

    public long peakMemory() throws IOException {
        return child.peakMemory();
    }

    /// Sends a signal such as `STOP`.
    public void signal(String name) throws IOException, InterruptedException {
        child.signal(name);
    }

    /// Sends SIGTERM, and does not wait.
    public void askToStop() {
        child.process().destroy();
    }

    public Outcome awaitExit() throws IOException, InterruptedException {
        try (s3) {
            return child.await();
        }
    }

    /// Sends SIGTERM, and checks that the server exits with 0.
    public Outcome stop() throws IOException, InterruptedException {
        askToStop();
        return awaitExit().assertSuccess();
    }

    /// `kill -9`.
    public void kill() throws InterruptedException {
        child.kill();
    }

    private Matcher find(Pattern pattern) {
        Matcher matcher = pattern.matcher(greeting);
        assertThat(matcher.find()).as("%s in %s", pattern, greeting).isTrue();
        return matcher;
    }
}
