package strew.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.testbed.BlockedFolders;
import tools.jackson.databind.JsonNode;

/// Changes that are made while the clouds seem to be up, but take no segment of the journal.
@Tag("slow")
class PendingChangesTest extends AdminServer {
    private interface During<T> {
        T run() throws Exception;
    }

    private static <T> T withoutJournal(During<T> work) throws Exception {
        call(200, "PUT /v1/tenants/any/quota", "{'quota_bytes': 1}"); // So that the journal has begun.
        try (var _ = new BlockedFolders(directory.resolve("a/journal"), directory.resolve("b/journal"))) {
            return work.run();
        }
    }

    private static String outcome(JsonNode answer) throws Exception {
        return get("/v1/audit/" + answer.required("reference").asString())
                .required("outcome")
                .asString();
    }

    private static String awaitOutcome(JsonNode answer) throws Exception {
        Instant deadline = Instant.now().plusSeconds(60);
        while (outcome(answer).startsWith("pending")) {
            assertThat(Instant.now()).isBefore(deadline);
            Thread.sleep(20);
        }
        return outcome(answer);
    }

    @Test
    void aPendingAnswerIsNoSuccessAndKeepsItsSecretOutOfTheAuditLog() throws Exception {
        JsonNode problem = withoutJournal(() -> {
            JsonNode pending = assertProblem(503, "pending", "POST /v1/tokens", "{'name': 'late'}");
            assertThat(outcome(pending)).startsWith("pending: ");
            return pending;
        });
        String token = problem.at("/result/token").asString();
        assertThat(awaitOutcome(problem)).isEqualTo("done");
        assertThat(send(token, "GET /v1/caller", "").statusCode()).isEqualTo(200);
        assertThat(get("/v1/audit").toString() + problem.required("detail")).doesNotContain(token);
    }

    @Test
    void anAnswerThatWouldShowTheEarlierStateIsLeftOut() throws Exception {
        call(201, "POST /v1/buckets", "{'name': 'watched'}");
        JsonNode problem = withoutJournal(() -> assertProblem(
                503, "pending", "PUT /v1/buckets/watched/watch", "{'watch': 'P1D', 'prefix': 'db/', 'min_bytes': 9}"));
        assertThat(problem.has("result")).isFalse();
        assertThat(awaitOutcome(problem)).isEqualTo("done");
        JsonNode bucket = get("/v1/buckets/watched");
        assertThat(bucket.required("watch_prefix").asString()).isEqualTo("db/");
        assertThat(bucket.required("watch_min_bytes").asInt()).isEqualTo(9);
    }

    @Test
    void aJobIsPendingAndThenDone() throws Exception {
        call(201, "POST /v1/buckets", "{'name': 'rekeyed'}");
        JsonNode job = withoutJournal(() -> runJob("{'kind': 'rekey', 'bucket': 'rekeyed'}"));
        assertThat(job.required("state").asString()).isEqualTo("pending");
        assertThat(job.required("ended").isNull()).isTrue();
        assertThat(awaitOutcome(job)).isEqualTo("done");
        Instant deadline = Instant.now().plusSeconds(60);
        String path = "/v1/jobs/" + job.required("id").asString();
        while (!get(path).required("state").asString().equals("done")) {
            assertThat(Instant.now()).isBefore(deadline);
            Thread.sleep(20);
        }
        assertThat(get("/v1/buckets/rekeyed").required("key_version").asInt()).isEqualTo(1);
    }

    @Test
    void aReferenceMustBeWellFormedAndKnown() throws Exception {
        assertProblem(400, "bad_value", "GET /v1/audit/7", "");
        assertProblem(404, "not_found", "GET /v1/audit/1-a", "");
    }
}
