package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Gateway.BUCKET;
import static strew.it.harness.Samples.MIB;
import static strew.it.harness.Samples.assertSameBytes;

import com.google.common.io.Closer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.it.harness.AdminApi;
import strew.it.harness.Checkout;
import strew.it.harness.Child;
import strew.it.harness.Compose;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.KeyServer;
import strew.it.harness.Outcome;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;
import strew.testbed.BackendServer;
import strew.testbed.Postgres;
import tools.jackson.databind.JsonNode;

/// `docker-compose.yml` and `deploy/compose`, with no Docker. The testbed's servers stand in for the database's and
/// the emulators' images.
class ComposeTest {
    private final Closer closer = Closer.create();
    private final Sandbox servers = new Sandbox();
    private final Sandbox sandbox = new Sandbox();
    private Compose compose;
    private Child nginx;

    @BeforeEach
    void resolve() throws Exception {
        compose = new Compose(sandbox);
    }

    @AfterEach
    void stop() throws IOException {
        try (servers;
                closer) {
            sandbox.close();
        }
    }

    @Test
    void noPasswordHasADefaultAndOnlyThisMachineCanConnect() throws Exception {
        Path file = sandbox.path(".env");
        List<String> passwords = Files.readAllLines(file);
        assertThat(passwords).isNotEmpty();
        assertThat(sandbox.shell("stat -c %a .env").out()).isEqualTo("600\n");
        Outcome again =
                sandbox.start(Checkout.ROOT.resolve("deploy/compose/new-env")).await();
        assertThat(again.exitCode()).isOne();
        assertThat(Files.readAllLines(file)).isEqualTo(passwords);

        for (String missing : passwords) {
            Files.write(
                    file,
                    passwords.stream().filter(line -> !line.equals(missing)).toList());
            Outcome refusal = compose.config();
            assertThat(refusal.exitCode()).isOne();
            assertThat(refusal.err()).contains(missing.substring(0, missing.indexOf('=')), "new-env");
        }
        List<String> generated = passwords.stream()
                .map(line -> line.substring(line.indexOf('=') + 1))
                .toList();
        assertThat(compose.services().findValues("environment"))
                .flatMap(JsonNode::properties)
                .filteredOn(variable -> variable.getKey().matches(".*(_KEY|_KEY_ID|PASSWORD|TOKEN|ACCOUNTS)"))
                .isNotEmpty()
                .allSatisfy(variable -> assertThat(variable.getValue().asString())
                        .as(variable.getKey())
                        .containsAnyOf(generated.toArray(String[]::new)));
        assertThat(compose.services().values())
                .allSatisfy(service -> assertThat(service.has("healthcheck")).isTrue());
        assertThat(compose.services().findValues("ports"))
                .flatMap(JsonNode::values)
                .extracting(port -> port.path("host_ip").asString())
                .containsOnly("127.0.0.1");
        // "docker run --publish-all" opens every exposed port on all of the host's addresses.
        assertThat(Files.readAllLines(Checkout.ROOT.resolve("Dockerfile")))
                .noneMatch(line -> line.startsWith("EXPOSE"));
    }

    @Test
    void awsCliMovesDataThroughTheBalancerAlsoOnceAGatewayIsKilled() throws Exception {
        Checkout.tool("aws");
        startTheDatabaseAndTheClouds();
        Path shared = Files.createDirectory(sandbox.path("shared"));
        compose.override("SHARED", shared.toString());
        compose.start("set-up").await().assertSuccess();
        compose.override("KEY_SERVER", KeyServer.awaitAddress(compose.start("keyserver")));
        List<Gateway> gateways = startTheGateways();
        AdminApi admin = startTheBalancer();

        // Every "up" runs it again.
        String key = Files.readString(shared.resolve("recovery.key"));
        compose.start("set-up").await().assertSuccess();
        assertThat(shared.resolve("recovery.key")).hasContent(key);

        // In two parts, which go to two gateways.
        byte[] content = Samples.random(1, 9 * MIB);
        Files.write(sandbox.path("sent"), content);
        gateways.getFirst().createBucket();
        sandbox.tool("aws", "s3", "cp", "sent", "s3://" + BUCKET + "/file");
        JsonNode status = admin.status();
        assertThat(status.required("clouds").values()).hasSize(3).allSatisfy(cloud -> {
            assertThat(cloud.required("up").asBoolean()).isTrue();
            assertThat(cloud.required("stored_bytes").asLong()).isGreaterThan(content.length / 2);
        });
        assertThat(status.at("/key_sources/0/servers/0/up").asBoolean()).isTrue();
        for (Gateway gateway : gateways) {
            assertSameBytes("the object at " + gateway.url(), gateway.get("file"), content);
        }
        compose.exec("gateway-2", "status").assertReport(0, "azure");

        gateways.getFirst().kill();
        // One of these goes to the dead gateway first, and a presigned URL is a credential.
        sandbox.shell(
                "for _ in 1 2 3 4; do curl --silent --noproxy '*' \"$AWS_ENDPOINT_URL/b/k?X-Amz-Signature=hush\"; done");
        assertThat(nginx.err()).doesNotContain("hush");
        sandbox.tool("aws", "s3", "cp", "s3://" + BUCKET + "/file", "received");
        assertSameBytes("the download", Files.readAllBytes(sandbox.path("received")), content);
        assertThat(admin.status().required("objects").asLong()).isOne();
    }

    private void startTheDatabaseAndTheClouds() throws Exception {
        Postgres postgres = Postgres.start(servers.path("postgres"));
        closer.register(postgres::close);
        compose.override("DATABASE_URL", postgres.newDatabase().replaceAll("&password=.*", ""));
        compose.override("DATABASE_PASSWORD", Postgres.PASSWORD);
        compose.override("S3_ENDPOINT", endpointOf(Backend.SEAWEEDFS));
        compose.override("S3_ACCESS_KEY", Backend.SEAWEED_ADMIN_KEY);
        compose.override("S3_SECRET_KEY", Backend.SECRET_KEY);
        compose.override("GCS_ENDPOINT", endpointOf(Backend.FAKE_GCS));
        compose.override("AZURE_ENDPOINT", endpointOf(Backend.AZURITE));
        compose.override("AZURE_ACCOUNT", Backend.ACCOUNT);
        compose.override("AZURE_KEY", Backend.ACCOUNT_KEY);
    }

    private String endpointOf(Backend backend) throws Exception {
        BackendServer server = BackendServer.start(backend, servers.path(backend.name()));
        closer.register(server::close);
        return server.endpoint();
    }

    /// All at once, as Compose does.
    private List<Gateway> startTheGateways() throws Exception {
        List<Child> starting = new ArrayList<>();
        for (JsonNode name : compose.services().at("/set-up/command")) {
            starting.add(compose.start(name.asString()));
        }
        List<Gateway> gateways = new ArrayList<>();
        for (Child child : starting) {
            Gateway gateway = Gateway.await(child);
            gateways.add(gateway);
            compose.override("GATEWAY_" + gateways.size(), gateway.url().getAuthority());
            compose.override("ADMIN_" + gateways.size(), gateway.adminUrl().getAuthority());
        }
        return gateways;
    }

    /// Also points the sandbox's clients at it, with the credentials from `.env`.
    private AdminApi startTheBalancer() throws Exception {
        try (var s3 = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var admin = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            compose.override("LISTEN", "127.0.0.1:" + s3.getLocalPort());
            compose.override("ADMIN_LISTEN", "127.0.0.1:" + admin.getLocalPort());
        }
        nginx = compose.startNginx("balancer");
        // It writes this once it listens.
        Eventually.until("nginx is ready", () -> {
            assertThat(nginx.process().isAlive()).as(nginx.err()).isTrue();
            return Files.exists(sandbox.path("nginx.pid"));
        });
        sandbox.set("AWS_ENDPOINT_URL", "http://" + compose.variable("balancer", "LISTEN"));
        sandbox.set("AWS_DEFAULT_REGION", "us-east-1");
        sandbox.set("AWS_ACCESS_KEY_ID", compose.variable("gateway-1", "STREW_ACCESS_KEY"));
        sandbox.set("AWS_SECRET_ACCESS_KEY", compose.variable("gateway-1", "STREW_SECRET_KEY"));
        return new AdminApi(
                URI.create("http://" + compose.variable("balancer", "ADMIN_LISTEN")),
                compose.variable("gateway-1", "STREW_ADMIN_TOKEN"));
    }
}
