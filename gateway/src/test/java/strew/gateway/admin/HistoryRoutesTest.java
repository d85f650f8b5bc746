package strew.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import strew.gateway.config.Moments;
import strew.store.Description;
import strew.store.Draft;
import strew.store.Precondition;
import tools.jackson.databind.JsonNode;

class HistoryRoutesTest extends AdminServer {
    @Test
    void aListedTimeUndoesItsRemovalAndTheRewindCanBeUndone() throws Exception {
        fillAndEmpty("books", "a", "b/1", "b/2");
        List<JsonNode> listed = new ArrayList<>();
        for (String after = ""; after != null; ) {
            JsonNode page = get("/v1/buckets/books/history?limit=1&prefix=b%2F&since=1h&after=" + after);
            assertThat(Duration.between(instant(page, "since"), instant(page, "now")))
                    .hasHours(1);
            page.required("items").forEach(listed::add);
            after = page.required("next").stringValue(null);
        }
        assertThat(listed).map(row -> row.required("key").asString()).containsExactly("b/1", "b/2");
        String request = "{'kind': 'rewind', 'bucket': 'books', 'at': '%s', 'dry_run': %s}";

        JsonNode plan = runJob(request.formatted(instant(listed.getFirst(), "time"), true));
        assertThat(get("/v1/jobs/" + plan.required("id").asString() + "/changes")
                        .required("items"))
                .isEqualTo(
                        json(
                                "[{'key': 'b/1', 'action': 'restore', 'size': 3}, {'key': 'b/2', 'action': 'restore', 'size': 3}]"));
        assertThat(get("/v1/buckets/books").required("objects").asLong()).isZero();

        JsonNode done = runJob(request.formatted(instant(listed.getFirst(), "time"), false));
        assertThat(get("/v1/buckets/books").required("objects").asLong()).isEqualTo(2);
        assertThat(get("/v1/audit/" + done.required("reference").asString())
                        .required("outcome")
                        .asString())
                .startsWith("done")
                .contains("\"restored\":2");

        runJob(request.formatted(instant(done.required("result"), "began"), false));
        assertThat(get("/v1/buckets/books").required("objects").asLong()).isZero();
        JsonNode newest = get("/v1/buckets/books/history?prefix=b%2F1").at("/items/0");
        assertThat(newest.required("cause").asString()).isEqualTo("rewind");
        assertThat(newest.required("by").asString()).isEqualTo("token:root");
    }

    @Test
    void aReadOnlyTokenListsButNeitherRewindsNorFloodsTheAuditLog() throws Exception {
        fillAndEmpty("films", "a");
        String token = store.admin().tokens().create("viewer", true);
        for (int i = 0; i < 3; i++) {
            assertThat(send(token, "GET /v1/buckets/films/history?prefix=" + "a".repeat(i), "")
                            .statusCode())
                    .isEqualTo(200);
        }
        assertThat(send(token, "POST /v1/jobs", "{'kind': 'rewind', 'bucket': 'films', 'at': '0s'}")
                        .statusCode())
                .isEqualTo(403);

        assertThat(get("/v1/audit").required("items"))
                .filteredOn(entry -> entry.required("actor").asString().equals("viewer"))
                .singleElement()
                .asString()
                .contains("history.list", "films", "done");
    }

    @Test
    void anImpossibleRewindSaysWhatIsPossibleAndRaisesNoAlert() throws Exception {
        fillAndEmpty("maps", "a");
        String request = "{'kind': 'rewind', 'bucket': 'maps', 'at': '%s'}";
        assertThat(detail("POST /v1/jobs", request.formatted("soon"))).contains(Moments.FORMS);
        assertThat(detail("POST /v1/jobs", request.formatted("2030-01-31 03:00")))
                .contains("needs an offset");
        assertThat(detail("GET /v1/buckets/maps/history?since=soon", "")).contains(Moments.FORMS);
        assertThat(detail("POST /v1/jobs", request.formatted("0s', 'into': 'Not_S3")))
                .contains("3 to 63");
        call(400, "GET /v1/buckets/maps/history?after=%25", "");
        assertProblem(404, "not_found", "GET /v1/buckets/never/history", "");

        Instant earliest = instant(get("/v1/status").required("history"), "earliest");
        for (String at : List.of("30d", "2200-01-01T00:00:00Z")) {
            JsonNode job = runJob(request.formatted(at));
            assertThat(job.required("state").asString()).isEqualTo("failed");
            assertThat(job.required("error").asString()).contains(earliest.toString());
            assertThat(get("/v1/audit/" + job.required("reference").asString())
                            .required("outcome")
                            .asString())
                    .startsWith("refused");
        }
        assertThat(get("/v1/alerts").required("alerts")).isEmpty();
    }

    private static String detail(String line, String body) throws Exception {
        return assertProblem(400, "bad_value", line, body).required("detail").asString();
    }

    private static Instant instant(JsonNode object, String field) {
        return Instant.parse(object.required(field).asString());
    }

    /// Deletes the keys in their order, each at a time of its own.
    private static void fillAndEmpty(String bucket, String... keys) throws IOException, InterruptedException {
        store.admin().buckets().create(bucket, "root", null);
        for (String key : keys) {
            try (Draft draft = store.objects().write(bucket, "root", new ByteArrayInputStream(new byte[3]), 3)) {
                store.objects().put(draft, key, new Description("etag", new TreeMap<>()), Precondition.NONE);
            }
        }
        for (String key : keys) {
            Thread.sleep(2);
            store.objects().delete(bucket, key, Precondition.NONE);
        }
    }
}
