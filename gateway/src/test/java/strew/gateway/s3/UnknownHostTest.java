package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.gateway.http.RawClient.Reply;
import strew.gateway.s3.auth.Credentials;

/// Host names that are under no domain. The server's are `s3.test` and `vault.test`.
class UnknownHostTest extends Gateway {
    private static Reply sendTo(Credentials keys, String host, String method, String target, String body)
            throws IOException {
        return send(Signing.sign(keys, Signing.request(method, target).host(host), Signing.Mode.HASHED, body));
    }

    private static Reply unsigned(String host, String method, String target) throws IOException {
        return send(new Signing(
                method, target, new DefaultHttpHeaders().add("Host", host).add("Content-Length", 0), ""));
    }

    private static void create(Credentials owner, String name, String... headers) throws IOException {
        assertThat(send(Signing.sign(owner, Signing.request("PUT", "/" + name, headers), Signing.Mode.HASHED, ""))
                        .status())
                .isEqualTo(200);
    }

    private static void assertRefused(String domain, Reply reply) {
        assertError(400, "InvalidRequest", reply);
        assertThat(reply.body()).contains("--domain " + domain);
    }

    @ParameterizedTest
    @ValueSource(strings = {"hr-files", "hr.files"})
    void aBucketInTheHostNameReachesNoOther(String name) throws IOException {
        create(Signing.ROOT, name);
        put("tiny", "kept");
        String host = name + ".nas.example";
        String key = "/" + bucket + "/tiny";
        for (String line : List.of(
                "PUT " + key,
                "GET " + key,
                "DELETE " + key,
                "POST " + key + "?uploads",
                "DELETE /" + bucket,
                "PUT /new-name",
                "GET /Not_A_Bucket",
                "GET /",
                "GET /?prefix=k")) {
            String[] words = line.split(" ", 2);
            assertRefused("nas.example", sendTo(Signing.ROOT, host, words[0], words[1], ""));
        }
        assertThat(get("tiny")).isEqualTo("kept");
    }

    @Test
    void soItIsWhoeverOwnsTheTwoBuckets() throws IOException {
        Credentials owner = user("host-owner");
        Credentials writer = user("host-writer");
        create(owner, "owned", "x-amz-grant-write", "id=host-writer");
        create(writer, "writers");
        put("tiny", "kept");

        assertRefused("localhost", sendTo(writer, "owned.localhost", "PUT", "/writers/k", "x"));
        assertRefused("localhost", sendTo(owner, "owned.localhost", "PUT", "/writers/k", "x"));
        assertRefused("localhost", sendTo(Signing.ROOT, "owned.localhost", "DELETE", "/" + bucket + "/tiny", ""));
        assertRefused("localhost", sendTo(Signing.ROOT, "owned.localhost", "PUT", "/an-empty-file", ""));
        assertThat(get("tiny")).isEqualTo("kept");
    }

    @Test
    void aBucketThatDoesNotExistYetIsToldByTheRequestsForm() throws IOException {
        for (String line : List.of("PUT /", "DELETE /", "POST /?delete", "GET /?location", "GET /?max-keys=1")) {
            String[] words = line.split(" ", 2);
            assertRefused("nas.example", sendTo(Signing.ROOT, "unborn.nas.example", words[0], words[1], ""));
        }
        assertRefused("s3.example", sendTo(Signing.ROOT, "unborn.s3.example", "PUT", "/" + bucket + "/k", "x"));
        for (String key : List.of("/file.txt", "/folder/file.txt", "/A")) {
            assertThat(sendTo(Signing.ROOT, "unborn.nas.example", "PUT", key, "x")
                            .body())
                    .contains("<Error>", "--domain nas.example");
        }
    }

    @Test
    void aHostThatBeginsWithNoBucketIsTheServersOwn() throws IOException {
        Credentials user = user("bystander");
        create(user, "bystanders");

        for (String host : List.of("gateway.example.com", "s3.example.com")) {
            for (Credentials caller : List.of(user, Signing.ROOT)) {
                assertThat(sendTo(caller, host, "PUT", "/bystanders/k", "x").status())
                        .isEqualTo(200);
                assertThat(sendTo(caller, host, "GET", "/", "").body()).contains("<Name>bystanders</Name>");
                assertError(404, "NoSuchBucket", sendTo(caller, host, "GET", "/absent", ""));
            }
        }
    }

    @Test
    void aServersOwnNameIsDeclaredAsADomain() throws IOException {
        assertRefused("backups.example.com", sendTo(Signing.ROOT, "backups.example.com", "PUT", "/backups", ""));
        create(Signing.ROOT, "vault");
        create(Signing.ROOT, "127");
        for (String host : List.of("vault.test", "127.0.0.1")) {
            assertThat(sendTo(Signing.ROOT, host, "PUT", "/" + bucket + "/k", "x")
                            .status())
                    .isEqualTo(200);
        }
    }

    @Test
    void aStrangerLearnsOfNoBucketThatIsNotPublic() throws IOException {
        List<String> targets = List.of("/", "/?list-type=2", "/" + bucket + "/k", "/absent/k");
        List<String> before = answers(targets);
        create(Signing.ROOT, "secret-plans");
        assertThat(answers(targets)).isEqualTo(before);

        create(Signing.ROOT, "website", "x-amz-acl", "public-read");
        assertRefused("nas.example", unsigned("website.nas.example", "GET", "/" + bucket + "/k"));
    }

    private static List<String> answers(List<String> targets) throws IOException {
        var answers = new ArrayList<String>();
        for (String target : targets) {
            answers.add(
                    unsigned("secret-plans.nas.example", "GET", target).body().replaceAll("<RequestId>.*", ""));
        }
        return answers;
    }
}
