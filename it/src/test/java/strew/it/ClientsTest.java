package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Samples.MIB;
import static strew.it.harness.Samples.assertSameTree;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.S3Object;
import strew.it.harness.Checkout;
import strew.it.harness.Gateway;
import strew.it.harness.Outcome;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.it.harness.SharedGateway;

/// Unmodified clients store a tree and restore it, over both protocols, since they frame a body differently in each.
/// Those for which `serve` prints lines are set up by nothing else.
@ParameterizedClass
@ValueSource(strings = {"http", "https"})
@Order(1)
class ClientsTest {
    /// Just over the size from which aws-cli and boto3 upload in parts. The others are told to begin at 5 MiB.
    private static final int LARGEST = 8 * MIB + 3;

    @AutoClose
    private static final Sandbox PLAIN_SITE = new Sandbox();

    @AutoClose
    private static final Sandbox SECURE_SITE = new Sandbox().useJavaOptions(Sandbox.SMALL_HEAP);

    private static SharedGateway plain;
    private static SharedGateway secure;

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final SharedGateway server;
    private final Gateway gateway;
    private Path tree;

    ClientsTest(String protocol) {
        server = protocol.equals("https") ? secure : plain;
        gateway = server.gateway();
        assertThat(gateway.url()).hasScheme(protocol);
    }

    /// One prints the lines of a first run, and the other those of a later one, which do not show the secret key.
    @BeforeAll
    static void serve() throws Exception {
        secure = SharedGateway.secure(SECURE_SITE);
        PLAIN_SITE.serve().stop();
        plain = SharedGateway.plain(PLAIN_SITE.useJavaOptions(Sandbox.SMALL_HEAP));
        assertThat(plain.gateway().greeting())
                .doesNotContain(plain.gateway().keys().secretAccessKey());
    }

    @AfterAll
    static void nothingWentWrongInTheServers() throws Exception {
        plain.stopAndCheckLog();
        secure.stopAndCheckLog();
    }

    @BeforeEach
    void makeTree() throws Exception {
        tree = Samples.tree(sandbox.path("tree"), LARGEST);
    }

    private void assertRestoredAndStoredInParts(String bucket) throws Exception {
        assertSameTree(sandbox.path("restored"), tree);
        try (S3Client s3 = server.hostedClient(bucket)) {
            assertThat(s3.listObjectsV2(request -> request.bucket(bucket)).contents())
                    .extracting(S3Object::eTag)
                    .anyMatch(etag -> etag.endsWith("-2\""));
        }
    }

    @Test
    void awsCli() throws Exception {
        Checkout.tool("aws");
        Outcome outcome = sandbox.shell(gateway.linesFor("aws-cli") + """
                aws s3 sync --only-show-errors tree s3://backups/tree
                aws s3 mv --only-show-errors --recursive s3://backups/tree s3://backups/copy
                aws s3 sync --only-show-errors s3://backups/copy restored
                aws s3 ls s3://backups/
                """);
        assertRestoredAndStoredInParts("backups");
        assertThat(outcome.out()).contains("PRE copy/").doesNotContain("PRE tree/");
    }

    @Test
    void boto3() throws Exception {
        server.exportTo(sandbox);
        Path script = Checkout.ROOT.resolve("it/src/test/python/boto3_round_trip.py");
        sandbox.tool(
                "boto3-python", script.toString(), "boto3", server.hostedUrl().toString());
        assertRestoredAndStoredInParts("boto3");
    }

    @Test
    void javaSdk() throws Exception {
        try (S3Client s3 = server.hostedClient("java")) {
            s3.createBucket(request -> request.bucket("java"));
            for (Path file : Samples.filesIn(tree)) {
                upload(s3, tree.relativize(file).toString(), Files.readAllBytes(file));
            }
            for (S3Object object : s3.listObjectsV2Paginator(
                            request -> request.bucket("java").maxKeys(20))
                    .contents()) {
                Path file = sandbox.path("restored").resolve(object.key());
                Files.createDirectories(file.getParent());
                s3.getObject(request -> request.bucket("java").key(object.key()), file);
            }
        }
        assertRestoredAndStoredInParts("java");
    }

    private static void upload(S3Client s3, String key, byte[] content) {
        if (content.length < LARGEST) {
            s3.putObject(request -> request.bucket("java").key(key), RequestBody.fromBytes(content));
            return;
        }
        String id = s3.createMultipartUpload(request -> request.bucket("java").key(key))
                .uploadId();
        List<CompletedPart> parts = new ArrayList<>();
        for (int from = 0; from < content.length; from += 5 * MIB) {
            int number = parts.size() + 1;
            byte[] part = Arrays.copyOfRange(content, from, Math.min(content.length, from + 5 * MIB));
            String etag = s3.uploadPart(
                            request ->
                                    request.bucket("java").key(key).uploadId(id).partNumber(number),
                            RequestBody.fromBytes(part))
                    .eTag();
            parts.add(CompletedPart.builder().partNumber(number).eTag(etag).build());
        }
        s3.completeMultipartUpload(
                request -> request.bucket("java").key(key).uploadId(id).multipartUpload(upload -> upload.parts(parts)));
    }

    @Test
    void rclone() throws Exception {
        Checkout.tool("rclone");
        Outcome outcome = sandbox.shell(gateway.linesFor("rclone").replace("strew:backups", "strew:rclone") + """
                export RCLONE_RETRIES=1 RCLONE_LOW_LEVEL_RETRIES=1
                rclone sync --s3-upload-cutoff 5M tree strew:rclone/tree
                rclone check tree strew:rclone/tree
                rclone sync --error-on-no-transfer tree strew:rclone/tree || echo "second sync: $?"
                rclone copy strew:rclone/tree restored
                """);
        assertRestoredAndStoredInParts("rclone");
        assertThat(outcome.err()).contains("0 differences found").doesNotContain("could not be checked", "ERROR");
        assertThat(outcome.out()).as("rclone's code for nothing to transfer").contains("second sync: 9");
    }

    /// Its packs are never large enough to go in parts.
    @Test
    void restic() throws Exception {
        Checkout.tool("restic");
        sandbox.set("RESTIC_PASSWORD", "typed at the prompt");
        Outcome outcome = sandbox.shell(gateway.linesFor("restic") + """
                head -c 1000000 /dev/urandom > tree/dropped
                restic backup tree
                rm tree/dropped
                restic backup tree
                restic forget --keep-last 1 --prune --max-unused 0
                restic check --read-data
                restic --no-cache restore latest --target restored
                """);
        assertSameTree(sandbox.path("restored/tree"), tree);
        assertThat(outcome.out()).contains("no errors were found");
        assertThat(outcome.err()).doesNotContain("retrying");
    }

    @Test
    void duplicity() throws Exception {
        Checkout.tool("duplicity");
        try (S3Client s3 = server.hostedClient("duplicity")) {
            s3.createBucket(request -> request.bucket("duplicity"));
        }
        server.exportTo(sandbox);
        sandbox.shell("""
                options=(--s3-endpoint-url "$AWS_ENDPOINT_URL" --no-encryption --num-retries 1)
                duplicity full "${options[@]}" --s3-multipart-chunk-size 5 tree s3:///duplicity/tree
                echo "added since the full backup" > tree/later
                duplicity incremental "${options[@]}" tree s3:///duplicity/tree
                rm -r ~/.cache/duplicity
                duplicity restore "${options[@]}" s3:///duplicity/tree restored
                """);
        assertRestoredAndStoredInParts("duplicity");
    }

    /// It stores with signatures of version 4, and restores with those of version 2.
    @Test
    void s3cmd() throws Exception {
        Checkout.tool("s3cmd");
        server.exportTo(sandbox);
        Outcome outcome = sandbox.shell("""
                cat >~/.s3cfg <<END
                [default]
                access_key = $AWS_ACCESS_KEY_ID
                secret_key = $AWS_SECRET_ACCESS_KEY
                host_base = %1$s
                host_bucket = %1$s
                use_https = %2$s
                ca_certs_file = ${AWS_CA_BUNDLE:-}
                END
                s3cmd mb s3://s3cmd
                s3cmd sync --multipart-chunk-size-mb=5 tree/ s3://s3cmd/tree/
                mkdir restored
                s3cmd sync --signature-v2 s3://s3cmd/tree/ restored/
                """.formatted(gateway.url().getAuthority(), server.root() != null));
        assertRestoredAndStoredInParts("s3cmd");
        assertThat(outcome.err()).doesNotContain("Retrying", "MD5", "ERROR");
    }

    @Test
    void s5cmd() throws Exception {
        Checkout.tool("s5cmd");
        server.exportTo(sandbox);
        sandbox.shell("""
                export S3_ENDPOINT_URL="$AWS_ENDPOINT_URL"
                s5cmd --retry-count 0 mb s3://s5cmd
                s5cmd --retry-count 0 sync --part-size 5 tree/ s3://s5cmd/tree/
                s5cmd --retry-count 0 cp --part-size 5 's3://s5cmd/tree/*' restored/
                """);
        assertRestoredAndStoredInParts("s5cmd");
    }

    /// Left to itself, mc knows aliases on the internet, and may look there for updates.
    @Test
    void mc() throws Exception {
        Checkout.tool("mc");
        server.exportTo(sandbox);
        sandbox.shell("""
                export MC_UPDATE=off MINIO_UPDATE=off MC_UPLOAD_MULTIPART_SIZE=5MiB
                mkdir -p ~/.mc/certs/CAs
                echo '{"version": "10", "aliases": {}}' >~/.mc/config.json
                [[ -z ${AWS_CA_BUNDLE:-} ]] || cp "$AWS_CA_BUNDLE" ~/.mc/certs/CAs/
                mc alias set -- strew "$AWS_ENDPOINT_URL" "$AWS_ACCESS_KEY_ID" "$AWS_SECRET_ACCESS_KEY"
                mc mb strew/minio-client
                mc mirror tree strew/minio-client/tree
                mc mirror strew/minio-client/tree restored
                """);
        assertRestoredAndStoredInParts("minio-client");
    }
}
