package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import strew.gateway.http.RawClient;
import strew.gateway.s3.auth.Credentials;

class OutageTest extends Gateway {
    @Test
    void anOutageIsAServerErrorAndNeverAnAbsence() throws IOException {
        String content = Signing.noise(random, 1 << 20);
        put("k", content);
        Credentials reader = user("reader", "staff");
        setPolicy(bucket, "staff", "nobody");
        Files.move(directory.resolve("a"), directory.resolve("a-gone"));
        assertThat(get("k")).isEqualTo(content);
        Files.move(directory.resolve("b"), directory.resolve("b-gone"));
        assertError(503, "ServiceUnavailable", send("GET", "/k", ""));
        RawClient.Reply plain = send(reader, "GET", "/k", "");
        assertError(503, "ServiceUnavailable", plain);
        assertThat(plain.body()).contains("The store cannot do this now.").doesNotContain(directory.toString());
        assertThat(send("GET", "/k", "").body()).contains(directory.toString());
        assertError(503, "ServiceUnavailable", send("PUT", "/new", Signing.noise(random, 1000)));
    }
}
