package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Samples.MIB;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import strew.it.harness.CloudFolder.Fault;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.Outcome;
import strew.it.harness.RawRequest;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.it.harness.Wire;
import strew.it.harness.Wire.Reply;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// A server's life: its first run, its admin port, its status and its stop.
class ServeTest {
    private static final JsonMapper JSON = new JsonMapper();

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void theFirstRunMakesPrivateFilesAndLaterRunsKeepThem() throws Exception {
        Gateway first = sandbox.useJavaOptions(Sandbox.SMALL_HEAP).serve();
        Path directory = sandbox.dataDirectory();
        for (String file : List.of("strew.toml", "recovery.key", "credentials/secret-key", "credentials/admin-token")) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory.resolve(file))))
                    .as(file)
                    .isEqualTo("rw-------");
        }
        assertThat(directory.resolve("state")).isDirectory();
        assertThat(first.greeting())
                .contains("recovery.key", "All its clouds share the same disk")
                .doesNotContain(first.keys().secretAccessKey(), first.adminToken());
        assertThat(first.stop().errLines()).allMatch(line -> line.matches("\\S+Z INFO .*"));
        assertThat(sandbox.path("tmp")).isEmptyDirectory();

        sandbox.startQuickly();
        sandbox.set("STREW_LOG", "debug");
        Gateway second = sandbox.serve();
        assertThat(second.keys()).isEqualTo(first.keys());
        second.createBucket();
        assertTheAdminPortTakesTheTokenExceptForReadiness(second);
        Outcome outcome = second.stop();
        assertThat(outcome.out() + outcome.err())
                .doesNotContain(first.keys().secretAccessKey(), first.adminToken(), "Made a new store");
    }

    @Test
    void theEnvironmentSetsTheCredentialsInADirectoryOfAnyName() throws Exception {
        String directory = "my données";
        sandbox.unset("LANG");
        sandbox.set("STREW_ACCESS_KEY", "backup-robot");
        sandbox.set("STREW_SECRET_KEY", "it's/$ecret+12345");
        sandbox.set("STREW_ADMIN_TOKEN", "open-sesame");
        sandbox.failToServe("--dir", directory).assertRefusal("STREW_ADMIN_TOKEN must hold at least 16");
        sandbox.set("STREW_ADMIN_TOKEN", "open-sesame-please");
        Gateway gateway = sandbox.serve("--dir", directory);
        assertThat(new RawRequest(gateway, "GET", "/")
                        .keys("backup-robot", "it's/$ecret+12345")
                        .send()
                        .status())
                .isEqualTo(200);
        assertThat(admin(gateway, "GET /v1/status", "open-sesame-please").status())
                .isEqualTo(200);
        assertThat(gateway.greeting()).doesNotContain("$ecret");
        String export = gateway.linesFor("aws-cli").lines().findFirst().orElseThrow();
        assertThat(sandbox.shell(export + "; printenv AWS_SECRET_ACCESS_KEY").out())
                .isEqualTo("it's/$ecret+12345\n");

        sandbox.unset("STREW_ADMIN_TOKEN");
        sandbox.strew("status", "--dir", directory).assertSuccess();
    }

    @Test
    void statusCountsWhatIsStoredAndNamesACloudThatIsDown() throws Exception {
        sandbox.strew("status").assertRefusal("No server is running");
        Gateway gateway = sandbox.serve();
        gateway.createBucket();
        gateway.put("one", Samples.random(1, 3 * MIB));
        gateway.put("two", Samples.random(1, 3 * MIB));

        JsonNode healthy = status();
        assertThat(healthy.required("objects").asLong()).isEqualTo(2);
        assertThat(healthy.required("logical_bytes").asLong()).isEqualTo(6L * MIB);
        assertThat(healthy.required("stored_bytes").asLong()).isBetween(4L * MIB, 4L * MIB * 103 / 100);
        assertThat(healthy.required("degraded_packs").asLong()).isZero();
        assertThat(healthy.required("clouds").values()).hasSize(4).allSatisfy(cloud -> {
            assertThat(cloud.required("up").asBoolean()).isTrue();
            assertThat(cloud.required("stored_bytes").asLong())
                    .isBetween(
                            (long) MIB,
                            sandbox.cloud(cloud.required("name").asString()).bytes());
        });

        sandbox.cloud("c").suffer(Fault.REMOVED);
        assertThat(status().required("degraded_packs").asLong()).isPositive();
        Outcome shown = sandbox.strew("status").assertSuccess();
        assertThat(shown.out()).contains("2, holding 6 MiB", "Cloud a  up", "Cloud c  DOWN", "NO more clouds");
        assertThat(shown.err()).isEmpty();

        gateway.kill();
        sandbox.strew("status").assertRefusal("No server is running");
    }

    @Test
    void sigtermLetsARequestInProgressFinish() throws Exception {
        Gateway gateway = sandbox.serve();
        gateway.createBucket();
        byte[] content = Samples.random(1, MIB);
        try (var wire = new Wire(gateway.url())) {
            wire.send(new RawRequest(gateway, "PUT", "/test-bucket/key")
                    .header("Expect", "100-continue")
                    .body(content)
                    .sign()
                    .head());
            assertThat(wire.reply().status()).isEqualTo(100);
            gateway.askToStop();
            Eventually.until(
                    "the server is no longer ready",
                    () -> admin(gateway, "GET /readyz", "").status() == 503);
            wire.send(content);
            assertThat(wire.reply().status()).isEqualTo(200);
        }
        gateway.awaitExit().assertSuccess();

        String sameAddress = gateway.url().getAuthority();
        Samples.assertSameBytes("key", sandbox.serve("--listen", sameAddress).get("key"), content);
    }

    private static void assertTheAdminPortTakesTheTokenExceptForReadiness(Gateway gateway) throws Exception {
        String token = gateway.adminToken();
        assertThat(Wire.exchange(gateway.adminUrl(), "GET /readyz HTTP/1.1\r\nHost: strew\r\n\r\n", new byte[0])
                        .status())
                .isEqualTo(200);
        assertThat(admin(gateway, "GET /v1/status", token).status()).isEqualTo(200);
        assertProblem(admin(gateway, "GET /v1/status", ""), 401);
        assertProblem(admin(gateway, "GET /v1/status", token + "x"), 401);
        assertProblem(admin(gateway, "GET /v1/status", gateway.keys().secretAccessKey()), 401);
        assertProblem(admin(gateway, "GET /v1/nothing", token), 404);
        assertProblem(admin(gateway, "DELETE /v1/status", token), 405);
        assertProblem(admin(gateway, "nonsense", token), 400);
    }

    private JsonNode status() throws Exception {
        return JSON.readTree(sandbox.strew("status", "--json").assertSuccess().out());
    }

    private static Reply admin(Gateway gateway, String request, String token) throws IOException {
        String head = "%s HTTP/1.1\r\nHost: strew\r\nAuthorization: Bearer %s\r\n\r\n".formatted(request, token);
        return Wire.exchange(gateway.adminUrl(), head, new byte[0]);
    }

    private static void assertProblem(Reply reply, int status) {
        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.head()).contains("application/problem+json");
        JsonNode problem = JSON.readTree(reply.body());
        assertThat(problem.required("status").asInt()).isEqualTo(status);
        assertThat(problem.required("detail").asString()).isNotBlank();
    }
}
