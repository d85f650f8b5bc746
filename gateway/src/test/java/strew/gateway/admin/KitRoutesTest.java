package strew.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class KitRoutesTest extends AdminServer {
    @Test
    void aMoveBeyondAKitsCloudsIsRefusedUnlessToldToGoOn() throws Exception {
        call(201, "POST /v1/users", "{'name': 'ann'}");
        call(201, "POST /v1/buckets", "{'name': 'books', 'owner': 'ann', 'pool': 'other'}");
        runJob("{'kind': 'publish', 'bucket': 'books'}");
        call(201, "POST /v1/users/ann/kits", "{'clouds': ['b', 'c']}");

        String move = "{'kind': 'bucket-move', 'bucket': 'books', 'pool': 'default'%s}";
        JsonNode refused = runJob(move.formatted(""));
        assertThat(refused.required("state").asString()).isEqualTo("failed");
        assertThat(refused.required("error").asString()).contains("kit 1 of ann", "break_kits");
        assertThat(get("/v1/buckets/books").required("pool").asString()).isEqualTo("other");

        runJob(move.formatted(", 'break_kits': true"));
        assertThat(get("/v1/buckets/books").required("pool").asString()).isEqualTo("default");
        assertThat(call(201, "POST /v1/buckets", "{'name': 'more', 'owner': 'ann'}")
                        .at("/warnings/0")
                        .asString())
                .contains("kit 1 of ann");
    }
}
