package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static strew.it.harness.Model.refused;
import static strew.it.harness.Samples.KIB;
import static strew.it.harness.Samples.MIB;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import strew.it.harness.Checkout;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.KeyServer;
import strew.it.harness.Layout;
import strew.it.harness.Model;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import tools.jackson.databind.JsonNode;

/// Chunk keys from an enclave and from key servers, with real clients, restarts and outages.
@Order(1)
class KeyServiceTest {
    private static final String PLAIN = "type = 'enclave'\nmode = 'plain'\n";
    private static final String NO_PROTECTION = "no hardware protection";
    private static final int SIZE = 512 * KIB;
    /// Enough that both of two sites get a segment, in all but about one run of 100,000.
    private static final int SEGMENTS = 20;

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Layout layout = new Layout(sandbox);
    private final Model model = new Model();

    /// Uploads the same bytes with aws-cli, and gives how much more the clouds then hold.
    private long upload(Gateway gateway, String key) throws Exception {
        long before = stored(gateway);
        Files.write(sandbox.path("file"), Samples.random(1, SIZE));
        gateway.exportTo(sandbox);
        sandbox.tool("aws", "s3", "cp", "--only-show-errors", "file", "s3://" + Gateway.BUCKET + "/" + key);
        model.acknowledged(key, 1, SIZE);
        return stored(gateway) - before;
    }

    /// The same with the SDK, which needs no process.
    private long put(Gateway gateway, String key) throws Exception {
        long before = stored(gateway);
        model.put(gateway, key, 1, SIZE);
        return stored(gateway) - before;
    }

    private static long stored(Gateway gateway) throws Exception {
        return gateway.admin().status().get("stored_bytes").asLong();
    }

    private Gateway restart(Gateway gateway) throws Exception {
        gateway.stop();
        layout.write();
        return sandbox.serve();
    }

    @Test
    void anEnclaveInTheGatewayTakesOverTheEmbeddedSecretOrKeepsItsOwn() throws Exception {
        Checkout.requireEnclave();
        Gateway gateway = layout.fourFolders(3).serveNewStore();
        assertThat(put(gateway, "embedded")).isGreaterThan(SIZE);

        layout.keySource("imported", PLAIN + "import_embedded = true").keyedBy("imported");
        gateway = restart(gateway);
        assertThat(put(gateway, "imported")).isZero();
        assertThat(gateway.log()).contains("Key source imported", NO_PROTECTION);
        sandbox.strew("status").assertReport(0, "Key source imported", "plain", NO_PROTECTION);

        layout.keySource("own", PLAIN).keyedBy("own");
        gateway = restart(gateway);
        assertThat(upload(gateway, "own")).isGreaterThan(SIZE);
        gateway = restart(gateway);
        assertThat(upload(gateway, "after a restart")).isZero();

        sandbox.strew("export", "kept").assertSuccess();
        gateway.kill();
        Sandbox.delete(sandbox.dataDirectory());
        sandbox.strew("recover", "--from", "kept").assertSuccess();
        gateway = sandbox.serve();
        assertThat(put(gateway, "after a recovery")).isZero();
        model.assertExactly(gateway);
    }

    @Test
    void aKeyServerIsNeededOnlyToWriteAndServesOnlyWhomItHasEnrolled() throws Exception {
        Checkout.requireEnclave();
        KeyServer server = KeyServer.enclave(sandbox, "first", "plain");
        KeyServer replica = server.replica("second").start();
        layout.fourFolders(3)
                .keySource("keys", server.start().settings(replica))
                .poolKeys("key_source = 'keys'\nblock_size = 'off'"); // So that one write can pass the rate.
        Gateway first = layout.serveNewStore();
        assertThat(upload(first, "first")).isGreaterThan(SIZE);
        server.child().kill();
        assertThat(put(first, "through the replica")).isZero();

        replica.child().kill();
        Gateway gateway = restart(first);
        model.assertExactly(gateway);
        assertThat(refused(503, () -> gateway.put("first", new byte[1]))).contains("Key source keys");
        sandbox.strew("status").assertReport(0, "DOWN, so writes are refused", NO_PROTECTION);

        Files.writeString(sandbox.path("first/keyserver.toml"), "\nrate = 1\nburst = 64\n", StandardOpenOption.APPEND);
        server.start();
        Eventually.until(
                "the key source is up",
                () -> gateway.admin().status().at("/key_sources/0/up").asBoolean());
        assertThat(upload(gateway, "after both restarts")).isZero();
        assertThat(refused(503, () -> gateway.put("first", Samples.random(2, 8 * MIB))))
                .contains("more than its 1 keys a second");

        sandbox.strew("keyserver", "revoke", KeyServer.GATEWAY, "--dir", "first")
                .assertSuccess();
        assertThat(refused(503, () -> gateway.put("first", new byte[1]))).contains("revoked");
        model.assertExactly(gateway);
    }

    @Test
    void sitesShareTheSegmentsAndTheLossOfOneStopsOnlyWrites() throws Exception {
        KeyServer north = KeyServer.oprf(sandbox, "north").start();
        KeyServer south = KeyServer.oprf(sandbox, "south").start();
        layout.fourFolders(3)
                .keySource("north", north.settings())
                .keySource("south", north.settings())
                .keySource("both", "type = 'sites'\nsites = ['north', 'south']")
                .keyedBy("both")
                .write();
        sandbox.failToServe().assertRefusal("north and south have one secret");

        Gateway first = layout.keySource("south", south.settings()).serveNewStore();
        model.put(first, "once", 1, SEGMENTS * MIB);
        long stored = stored(first);
        JsonNode sources = first.admin().status().get("key_sources");
        assertThat(sources.at("/0/batches").asInt()).isPositive();
        assertThat(sources.at("/1/batches").asInt()).isPositive();
        assertThat(sources.at("/2/batches").asInt()).isBetween(SEGMENTS * 5 / 8, SEGMENTS * 3 / 2);

        sandbox.strew("export", "kept").assertSuccess();
        Files.delete(sandbox.path("north.enrolment"));
        sandbox.strew("export", "without").assertReport(0, "north.enrolment does not exist");
        first.kill();
        Sandbox.delete(sandbox.dataDirectory());
        sandbox.strew("recover", "--from", "kept").assertSuccess();
        Gateway gateway = sandbox.serve();
        model.put(gateway, "twice", 1, SEGMENTS * MIB);
        assertThat(stored(gateway)).isEqualTo(stored);

        south.child().kill();
        assertThat(refused(503, () -> gateway.put("once", Samples.random(2, SEGMENTS * MIB))))
                .contains("Key source south");
        model.assertExactly(gateway);

        // The gateway remembers these segments' keys, and must not show that to another tenant.
        model.put(gateway, "thrice", 1, SEGMENTS * MIB);
        JsonNode keys = gateway.admin()
                .call(201, "POST", "/v1/users", "{\"name\": \"other\"}")
                .required("keys");
        try (S3Client other = gateway.s3As(AwsBasicCredentials.create(
                keys.required("access_key").asString(),
                keys.required("secret_key").asString()))) {
            other.createBucket(request -> request.bucket("theirs"));
            RequestBody guess = RequestBody.fromBytes(Samples.random(1, SEGMENTS * MIB));
            refused(
                    503,
                    () -> other.putObject(request -> request.bucket("theirs").key("k"), guess));
        }
    }

    @Test
    void sgxWithoutTheHardwareRefusesToStart() throws Exception {
        assumeFalse(Files.exists(Path.of("/dev/sgx_enclave")), "this machine has SGX");
        layout.fourFolders(3)
                .keySource("sgx", "type = 'enclave'\nmode = 'sgx'\nmeasurement = '%s'".formatted("ab".repeat(32)))
                .keyedBy("sgx")
                .write();
        sandbox.failToServe().assertRefusal("Key source sgx", "SGX");
        assertThat(sandbox.dataDirectory().resolve("state")).doesNotExist();
    }
}
