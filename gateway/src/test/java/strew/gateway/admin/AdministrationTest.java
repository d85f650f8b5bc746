package strew.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.gateway.admin.api.AdminClient.path;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import strew.gateway.admin.api.AdminClient;
import strew.gateway.admin.api.Json;
import strew.store.Maintenance.LostObject;
import strew.store.admin.JobLog;
import strew.store.admin.Outcome;
import strew.store.admin.Tenants.Tenant;
import strew.store.admin.User;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// What the routes do: names, pages, policies and the audit log.
class AdministrationTest extends AdminServer {
    @Test
    void anyNameComesBackAsItWasGiven() throws Exception {
        var client = new AdminClient(address(), ROOT_TOKEN);
        for (String name :
                List.of("a/b", "../x", "100%25", "a+b c", "<b>\"it's\"</b>", "two\r\nlines", "{user}", "?#&=é😀")) {
            client.call("POST", "/v1/users", Map.of("name", name));
            assertThat(client.get(path("/v1/users/{}", name), User.class).name())
                    .isEqualTo(name);
            assertThat(client.get(path("/v1/tenants/{}", name), Tenant.class).name())
                    .isEqualTo(name);
        }
        List<String> whole = get("/v1/users").findValuesAsString("name");
        assertThat(walk("/v1/users", "name")).isEqualTo(whole).hasSizeGreaterThanOrEqualTo(8);
        client.call("DELETE", path("/v1/users/{}?heir={}", "a/b", "a+b c"), null);
        assertProblem(404, "not_found", "GET /v1/users/a%2Fb", "");
    }

    @Test
    void everyListPagesAlike() throws Exception {
        for (String name : List.of("one", "two", "three")) {
            call(201, "POST /v1/buckets", "{'name': '%s'}".formatted(name));
            call(201, "POST /v1/tokens", "{'name': '%s'}".formatted(name));
            call(200, "PUT /v1/tenants/%s/quota".formatted(name), "{'quota_bytes': 0}");
            runJob("{'kind': 'scrub'}");
        }
        for (String list : List.of("buckets", "tokens", "tenants", "clouds", "pools", "jobs", "audit")) {
            String key = list.equals("jobs") || list.equals("audit") ? "id" : "name";
            List<String> whole = get("/v1/" + list + "?limit=1000")
                    .get("items")
                    .valueStream()
                    .map(item -> item.get(key).asString())
                    .toList();
            assertThat(walk("/v1/" + list, key)).as(list).isEqualTo(whole).hasSizeGreaterThan(1);
        }
    }

    @Test
    void aJobsListPagesAcrossItsRows() throws Exception {
        List<LostObject> all = IntStream.range(0, 3000)
                .mapToObj(i -> new LostObject("bucket", "a/long/enough/key/" + i, null, null))
                .toList();
        JobLog.Run job = store.admin().jobs().begin("token:root", "{\"kind\": \"scrub\"}", "1-a", () -> {});
        all.forEach(lost -> job.add(JobLog.LOST, lost));
        List<LostObject> read = new ArrayList<>();
        for (String after = ""; after != null; ) {
            JsonNode page = get("/v1/jobs/%s/lost?limit=750&after=%s".formatted(job.id(), after));
            assertThat(page.required("items")).hasSize(750);
            page.required("items").forEach(item -> read.add(Json.MAPPER.treeToValue(item, LostObject.class)));
            after = page.required("next").asString(null);
            job.end(Outcome.DONE, null);
        }
        assertThat(read).isEqualTo(all);
    }

    @Test
    void aPreviewForetellsWhatAPolicyThenDoes() throws Exception {
        call(201, "POST /v1/users", "{'name': 'ann', 'attributes': ['finance', 'eu']}");
        call(201, "POST /v1/users", "{'name': 'bob', 'attributes': ['finance']}");
        call(201, "POST /v1/users", "{'name': 'cat', 'attributes': ['audit']}");
        call(201, "POST /v1/buckets", "{'name': 'books'}");
        String policy = "/v1/buckets/books/policy";
        call(200, "PUT " + policy, "{'read': 'finance', 'write': 'eu'}");

        String draft = "{'read': 'eu  or audit or adit'}";
        JsonNode preview = call(200, "POST " + policy + "/preview?limit=1&after=ann", draft);
        assertThat(((ObjectNode) preview).remove("losing").findValuesAsString("user"))
                .containsExactly("ann", "bob");
        assertThat(preview).isEqualTo(json("""
                {'policy': {'read': 'eu or audit or adit', 'write': null},
                 'totals': {'readers': 2, 'writers': 0, 'gaining': 1, 'losing': 2},
                 'stranger': {'read': 'none', 'write': 'none', 'list': 'none', 'by': []},
                 'complete': true,
                 'unheld_attributes': ['adit'],
                 'items': [{'user': 'bob', 'read': false, 'write': false, 'could_read': true, 'could_write': false,
                            'draft': {'read': 'none', 'write': 'none', 'list': 'none', 'by': []},
                            'present': {'read': 'all', 'write': 'none', 'list': 'all', 'by': ['formula']}}],
                 'next': 'bob'}"""));
        assertThat(get(policy + "/explain?user=bob&right=read").get("allowed").asBoolean())
                .isTrue();

        JsonNode change = call(200, "PUT " + policy, draft);
        assertThat(change.get("lost_read")).isEqualTo(json("['bob']"));
        assertThat(change.get("lost_write")).isEqualTo(json("['ann']"));
        JsonNode verdict = get(policy + "/explain?user=bob&right=read");
        assertThat(verdict.get("allowed").asBoolean()).isFalse();
        assertThat(verdict.get("reason").asString()).contains("audit");
        assertThat(get(policy + "/explain?user=root&right=own").get("allowed").asBoolean())
                .isTrue();
        assertThat(call(200, "DELETE " + policy, "").get("lost_read")).isEqualTo(json("['ann', 'cat']"));
    }

    @Test
    void theAuditLogSaysHowEachChangeEnded() throws Exception {
        assertProblem(404, "not_found", "DELETE /v1/users/nobody?heir=root", "");
        runJob("{'kind': 'rekey', 'bucket': 'absent'}");
        JsonNode entries = get("/v1/audit?limit=2").get("items");
        assertThat(entries.at("/0/detail").asString()).contains("rekey", "absent");
        assertThat(entries.at("/0/outcome").asString()).startsWith("failed: ");
        assertThat(entries.at("/1/actor").asString()).isEqualTo("root");
        assertThat(json(entries.at("/1/detail").asString())).isEqualTo(json("{'user': 'nobody', 'heir': 'root'}"));
        assertThat(entries.at("/1/outcome").asString()).isEqualTo("refused: There is no user nobody.");
    }

    @Test
    void noSecretReachesTheAuditLogOrTheLog() throws Exception {
        List<String> lines = new CopyOnWriteArrayList<>();
        Formatter format = new SimpleFormatter();
        var recorder = new StreamHandler() {
            @Override
            public void publish(LogRecord event) {
                lines.add(format.format(event));
            }
        };
        Logger ours = Logger.getLogger("strew");
        ours.setLevel(Level.ALL);
        ours.addHandler(recorder);
        List<String> secrets;
        try {
            secrets = handleSecretsRightlyAndWrongly();
        } finally {
            ours.removeHandler(recorder);
            ours.setLevel(null);
        }
        for (String record : List.of(get("/v1/audit?limit=1000").toString(), String.join("", lines))) {
            assertThat(record)
                    .contains("user.kit.issue", "token.revoke", "GIVENKEY")
                    .doesNotContain(secrets);
        }
    }

    private static List<String> handleSecretsRightlyAndWrongly() throws Exception {
        String given = "a-given-secret-key";
        String keys = "'access_key': 'GIVENKEY', 'secret_key': '" + given + "'";
        JsonNode added = call(201, "POST /v1/users", "{'name': 'dan', " + keys + "}");
        assertThat(added.at("/keys/secret_key").asString()).isEqualTo(given);
        String random =
                call(201, "POST /v1/users/dan/keys", "{}").get("secret_key").asString();
        String token =
                call(201, "POST /v1/tokens", "{'name': 'script'}").get("token").asString();
        String kit = call(201, "POST /v1/users/dan/kits", "").get("keys").asString();
        assertThat(Base64.getDecoder().decode(kit)).hasSizeGreaterThan(200);

        List<String> secrets = List.of(given, random, token, ROOT_TOKEN, kit.substring(100, 140));
        List<JsonNode> answers = List.of(
                call(409, "POST /v1/users/dan/keys", "{" + keys + "}"),
                call(
                        400,
                        "POST /v1/users/dan/keys",
                        "{'access_key': '" + given + "/', 'secret_key': 'SWAPPEDACCESSKEY'}"),
                call(400, "POST /v1/users/dan/keys", "{'secret_key': " + random + "}"),
                call(404, "DELETE /v1/users/dan/keys/" + random, ""),
                call(404, "DELETE /v1/tokens/" + token, ""),
                call(400, "DELETE /v1/tokens/script?access_token=" + ROOT_TOKEN, ""),
                get("/v1/users/dan"),
                get("/v1/tokens"));
        assertThat(answers.toString()).doesNotContain(secrets);
        assertThat(send(token, "DELETE /v1/tokens/script", "").statusCode()).isEqualTo(204);
        return secrets;
    }

    /// Reads a list an item at a time.
    private static List<String> walk(String list, String key) throws Exception {
        List<String> keys = new ArrayList<>();
        for (String after = ""; after != null; ) {
            JsonNode page = get(list + path("?limit=1&after={}", after));
            assertThat(page.get("items")).hasSize(1);
            keys.add(page.get("items").get(0).get(key).asString());
            after = page.get("next").stringValue(null);
        }
        return keys;
    }
}
