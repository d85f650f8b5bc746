package strew.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import strew.gateway.admin.api.ProblemCode;
import strew.store.Description;
import strew.store.Draft;
import strew.store.Maintenance;
import strew.store.Precondition;
import strew.store.Progress;
import tools.jackson.databind.JsonNode;

/// The document against the routes, and one real call of each.
class OpenApiTest extends AdminServer {
    private record Shape(String method, String path, String status, boolean open, boolean hasBody) {}

    @Test
    void theDocumentAndTheRoutesAreTheSame() throws Exception {
        JsonNode document = get("/v1/openapi.json");
        List<Shape> described = new ArrayList<>();
        document.required("paths")
                .forEachEntry((path, item) -> item.forEachEntry((method, operation) -> {
                    if (!method.equals("parameters")) {
                        described.add(new Shape(
                                method,
                                path,
                                operation
                                        .required("responses")
                                        .propertyNames()
                                        .iterator()
                                        .next(),
                                operation.has("security"),
                                operation.has("requestBody")));
                    }
                }));
        assertThat(Routes.ALL)
                .map(route -> new Shape(
                        route.method().toLowerCase(Locale.ROOT),
                        route.path(),
                        String.valueOf(route.status()),
                        route.access() == Route.Access.OPEN,
                        route.body() != null))
                .containsExactlyInAnyOrderElementsOf(described);

        for (Route route : audited()) {
            JsonNode operation =
                    document.get("paths").get(route.path()).get(route.method().toLowerCase(Locale.ROOT));
            assertThat(operation.required("operationId").asString()).isEqualTo(route.action());
        }
        assertThat(document.get("paths").findValuesAsString("operationId")).doesNotHaveDuplicates();
        assertThat(document.findValuesAsString("$ref"))
                .allSatisfy(reference -> document.requiredAt(reference.substring(1)));
        assertThat(document.at("/components/schemas/Problem/properties/code/enum")
                        .valueStream()
                        .map(JsonNode::asString))
                .containsExactlyElementsOf(Arrays.stream(ProblemCode.values())
                        .map(ProblemCode::text)
                        .toList());
    }

    @Test
    void everyRouteAnswersAsDescribedAndEveryChangeIsAudited() throws Exception {
        call(201, "POST /v1/users", "{'name': 'ann', 'email': 'a@example.com', 'tenant': 'acme', 'attributes': ['x']}");
        call(200, "PUT /v1/users/ann/email", "{'email': 'ann@example.com'}");
        call(200, "DELETE /v1/users/ann/email", "");
        call(200, "POST /v1/users/ann/attributes", "{'give': ['finance'], 'take': ['x']}");
        call(201, "POST /v1/users/ann/keys", "{'access_key': 'SECOND', 'secret_key': 'just-long-enough'}");
        call(204, "DELETE /v1/users/ann/keys/SECOND", "");
        call(201, "POST /v1/users/ann/kits", "");
        call(201, "POST /v1/users/ann/kit-files", "");
        call(200, "POST /v1/users/ann/attributes/preview", "{'take': ['finance']}");
        get("/v1/users/ann/buckets");
        get("/v1/users/ann/departure?heir=root");
        get("/v1/users?search=ann");
        call(200, "PUT /v1/prices/a", "{'storage': 0.01}");
        get("/v1/prices");
        call(204, "DELETE /v1/prices/a", "");
        call(200, "PUT /v1/tenants/acme/quota", "{'quota_bytes': 1000}");
        call(201, "POST /v1/buckets", "{'name': 'books', 'pool': 'other'}");
        call(200, "PUT /v1/buckets/books/owner", "{'owner': 'ann'}");
        call(200, "PUT /v1/buckets/books/watch", "{'watch': 'P1D'}");
        call(200, "PUT /v1/buckets/books/policy", "{'read': 'finance', 'write': null}");
        call(200, "POST /v1/buckets/books/policy/preview", "{'read': 'eu'}");
        call(200, "POST /v1/clouds/a/reconnect", "");
        call(200, "POST /v1/alerts/test", "");
        call(200, "POST /v1/reload", "");
        call(200, "POST /v1/reload/check", "");
        call(201, "POST /v1/machines", "{'name': 'db', 'bucket': 'dumps', 'lock_days': 1, 'watch': 'P1D'}");
        call(200, "PUT /v1/buckets/books/limits", "{'quota_bytes': 1000, 'dated_days': 9, 'dated_kept': 2}");
        try (Draft draft = store.objects().write("books", "acme", new ByteArrayInputStream(new byte[3]), 3)) {
            store.objects().put(draft, "key", new Description("etag", new TreeMap<>()), Precondition.NONE);
        }
        raiseMassDeletion();
        call(204, "POST /v1/alerts/dismiss", "{'name': 'mass_deletion'}");
        call(201, "POST /v1/tokens", "{'name': 'monitor', 'read_only': true}");
        String job = "";
        for (String request : List.of(
                "{'kind': 'publish', 'bucket': 'books'}",
                "{'kind': 'rekey', 'bucket': 'books', 'active': true}",
                "{'kind': 'unpublish', 'bucket': 'books'}",
                "{'kind': 'bucket-move', 'bucket': 'books', 'pool': 'default'}",
                "{'kind': 'gc', 'grace': 'PT0S', 'dry_run': true}",
                "{'kind': 'rewind', 'bucket': 'books', 'at': '0s', 'into': 'copy'}",
                "{'kind': 'bucket-remove', 'bucket': 'copy'}",
                "{'kind': 'key-replace'}",
                "{'kind': 'scrub', 'deep': 1}")) {
            JsonNode ended = runJob(request);
            assertThat(ended.get("state").asString()).as("%s", ended).isEqualTo("done");
            job = ended.get("id").asString();
        }
        call(202, "POST /v1/jobs/" + job + "/cancel", "");

        for (Route route : Routes.ALL) {
            String path = route.path()
                    .replace("{user}", "ann")
                    .replace("{tenant}", "acme")
                    .replace("{bucket}", "books")
                    .replace("{cloud}", "a")
                    .replace("{pool}", "other")
                    .replace("{job}", job)
                    .replaceAll("/(object|content)$", "$0?key=key")
                    .replace("/explain", "/explain?user=ann&right=read");
            if (route.method().equals("GET") && path.startsWith("/v1/") && !path.contains("{")) {
                assertThat(send(ROOT_TOKEN, "GET " + path, "").statusCode())
                        .as(path)
                        .isEqualTo(200);
            }
        }

        call(204, "DELETE /v1/tokens/monitor", "");
        call(200, "DELETE /v1/buckets/books/policy", "");
        call(200, "DELETE /v1/buckets/books/watch", "");
        call(200, "DELETE /v1/tenants/acme/quota", "");
        call(200, "DELETE /v1/users/ann/kits/1", "");
        call(200, "DELETE /v1/users/ann?heir=root", "");
        call(204, "DELETE /v1/tenants/acme", "");

        JsonNode audit = get("/v1/audit");
        assertThat(audit.findValuesAsString("action"))
                .hasSameElementsAs(audited().stream().map(Route::action).toList());
        assertThat(audit.findValuesAsString("outcome")).allMatch(outcome -> outcome.startsWith("done"));
    }

    /// By a collection that drops much history.
    private static void raiseMassDeletion() throws IOException {
        byte[] bytes = new byte[9 << 20];
        store.buckets().create("scratch", "root", "root");
        try (Draft draft = store.objects().write("scratch", "root", new ByteArrayInputStream(bytes), bytes.length)) {
            store.objects().put(draft, "key", new Description("etag", new TreeMap<>()), Precondition.NONE);
        }
        store.objects().delete("scratch", "key", Precondition.NONE);
        store.maintenance().collect(new Maintenance.CollectOptions(Duration.ZERO, false), Progress.NONE);
    }

    private static List<Route> audited() {
        return Routes.ALL.stream()
                .filter(route ->
                        route.access() == Route.Access.CHANGE || !route.action().isEmpty())
                .toList();
    }
}
