package strew.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import strew.it.harness.AdminApi;
import strew.it.harness.Checkout;
import strew.it.harness.Gateway;
import strew.it.harness.Outcome;
import strew.it.harness.Sandbox;
import strew.it.harness.StopAtFirstFailure;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// An operator decides who reads a bucket, and aws-cli feels it on its next request.
@TestInstance(Lifecycle.PER_CLASS)
@TestMethodOrder(OrderAnnotation.class)
@ExtendWith(StopAtFirstFailure.class)
class AdministeringTest {
    private static final String CONTENT = "the quarter's figures";

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private Gateway gateway;

    @BeforeAll
    void serve() throws Exception {
        gateway = sandbox.serve();
        gateway.createBucket();
        gateway.put("ledger", CONTENT.getBytes(UTF_8));
        gateway.exportTo(sandbox);
    }

    @Test
    @Order(1)
    void throughTheApiAlone() throws Exception {
        AdminApi admin = gateway.admin();
        String policy = "/v1/buckets/" + Gateway.BUCKET + "/policy";
        JsonNode ann = admin.call(201, "POST", "/v1/users", "{\"name\": \"ann\", \"attributes\": [\"finance\"]}");
        JsonNode bob = admin.call(201, "POST", "/v1/users", "{\"name\": \"bob\", \"attributes\": [\"audit\"]}");

        admin.call(200, "PUT", policy, "{\"read\": \"finance\"}");
        assertOnlyTheFirstReads(ann, bob);
        admin.call(200, "PUT", policy, "{\"read\": \"audit\"}");
        assertOnlyTheFirstReads(bob, ann);

        JsonNode problem = admin.call(400, "PUT", policy, "{\"read\": \"finance and or eu\"}");
        assertThat(problem.get("position").asInt()).isEqualTo("finance and ".length());
        new AdminApi(admin.url(), "").call(401, "DELETE", policy, "");
        new AdminApi(admin.url(), "wrong").call(401, "DELETE", policy, "");
        assertThat(admin.get(policy).get("read").asString()).isEqualTo("audit");
        admin.call(200, "DELETE", policy, "");
    }

    @Test
    @Order(2)
    void throughTheCommands() throws Exception {
        JsonNode cat = addUser("cat", "sales");
        JsonNode dan = addUser("dan", "legal");

        sandbox.strew("policy", "set", Gateway.BUCKET, "--read", "sales").assertSuccess();
        assertOnlyTheFirstReads(cat, dan);
        sandbox.strew("policy", "set", Gateway.BUCKET, "--read", "legal").assertReport(0, "no longer read: cat");
        assertOnlyTheFirstReads(dan, cat);

        sandbox.strew("bucket", "publish", Gateway.BUCKET).assertReport(0, "is published");
        sandbox.strew("rekey", Gateway.BUCKET, "--active").assertReport(0, "rewrapped 1 root");
        sandbox.strew("bucket", "unpublish", Gateway.BUCKET).assertReport(0, "is not published");
        assertThat(gateway.get("ledger")).asString(UTF_8).isEqualTo(CONTENT);

        gateway.stop();
        sandbox.set("STREW_ACCESS_KEY", cat.at("/keys/access_key").asString());
        Outcome refused = sandbox.failToServe();
        assertThat(refused.err()).contains("The root's access key is a user's too");
    }

    private JsonNode addUser(String name, String attribute) throws Exception {
        Outcome added = sandbox.strew("user", "add", name, "--attribute", attribute, "--json");
        return JsonMapper.shared().readTree(added.assertSuccess().out());
    }

    /// The one who is shut out asks first, so that theirs is the very next request.
    private void assertOnlyTheFirstReads(JsonNode admitted, JsonNode refused) throws Exception {
        Path copy = sandbox.path("copy");
        assertThat(download(refused, copy).err()).contains("AccessDenied");
        assertThat(copy).doesNotExist();
        download(admitted, copy).assertSuccess();
        assertThat(copy).hasContent(CONTENT);
        Files.delete(copy);
    }

    private Outcome download(JsonNode user, Path to) throws Exception {
        sandbox.set("AWS_ACCESS_KEY_ID", user.at("/keys/access_key").asString());
        sandbox.set("AWS_SECRET_ACCESS_KEY", user.at("/keys/secret_key").asString());
        return sandbox.start(
                        Checkout.tool("aws"),
                        "s3api",
                        "get-object",
                        "--bucket",
                        Gateway.BUCKET,
                        "--key",
                        "ledger",
                        to.toString())
                .await();
    }
}
