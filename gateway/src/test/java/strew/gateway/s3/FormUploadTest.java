package strew.gateway.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import strew.gateway.http.RawClient;
import strew.gateway.s3.protocol.LockHeaders;
import strew.store.Retention;
import strew.store.VersioningSettings;

/// Uploads from a browser's form.
class FormUploadTest extends Gateway {
    private static final String CONDITIONS =
            "[\"starts-with\",\"$key\",\"up/\"],[\"content-length-range\",2,5],[\"starts-with\",\"$Content-Type\",\"text/\"]";

    @Test
    void aSignedFormStoresItsFileUnderItsName() throws IOException {
        RawClient.Reply reply = post(
                signed(CONDITIONS + ",{\"success_action_status\":201},{\"x-amz-meta-by\":\"me\"}", "2200"),
                "abc",
                "key",
                "up/${filename}",
                "Content-Type",
                "text/plain",
                "success_action_status",
                "201",
                "x-amz-meta-by",
                "me");
        assertThat(reply.status()).isEqualTo(201);
        assertThat(reply.body()).contains("<Key>up/a b.txt</Key>", "/up/a%20b.txt</Location>");
        RawClient.Reply stored = send("GET", "/up/a%20b.txt", "");
        assertThat(stored.body()).isEqualTo("abc");
        assertThat(stored.headers()).containsEntry("content-type", "text/plain").containsEntry("x-amz-meta-by", "me");
    }

    @Test
    void aFormThatStraysFromItsPolicyStoresNothing() throws IOException {
        List<String> signed = signed(CONDITIONS, "2200");
        String[] good = {"key", "up/k", "Content-Type", "text/plain"};
        assertError(400, "EntityTooSmall", post(signed, "a", good));
        assertError(400, "EntityTooLarge", post(signed, "abcdef", good));
        assertError(403, "AccessDenied", post(signed(CONDITIONS, "2001"), "abc", good));
        assertError(403, "AccessDenied", post(signed, "abc", "key", "other", "Content-Type", "text/plain"));
        assertError(
                403, "AccessDenied", post(signed, "abc", "key", "up/k", "Content-Type", "text/plain,image/svg+xml"));
        assertError(
                403,
                "AccessDenied",
                post(signed, "abc", "key", "up/k", "Content-Type", "text/plain", "acl", "public-read"));
        assertError(403, "AccessDenied", post(List.of(), "abc", good));
        assertError(400, "InvalidPolicyDocument", post(signed("[\"eq\",\"key\"]", "2200"), "abc", good));
        assertThat(s3.listObjectsV2(request -> request.bucket(bucket)).contents())
                .isEmpty();
    }

    @Test
    void anOpenBucketTakesAnUnsignedFormAndRedirects() throws IOException {
        assertThat(send("PUT", "?acl", "", "x-amz-acl", "public-read-write").status())
                .isEqualTo(200);
        RawClient.Reply reply = post(
                List.of(),
                "x",
                "key",
                "a&b",
                "success_action_redirect",
                "https://example.com/done?x=1",
                "tagging",
                "<Tagging><TagSet><Tag><Key>a</Key><Value>b</Value></Tag></TagSet></Tagging>");
        assertThat(reply.status()).isEqualTo(303);
        assertThat(reply.headers().get("location"))
                .startsWith("https://example.com/done?x=1&bucket=" + bucket + "&key=a%26b&etag=%22");
        assertThat(send("GET", "/a%26b", "").headers()).containsEntry("x-amz-tagging-count", "1");
        assertError(400, "InvalidArgument", post(List.of(), "x", "key", "k", "x-amz-meta-a", "one\r\nSet-Cookie: two"));
    }

    @Test
    void aFormIsHeldToTheRulesOnSharingAndLocks() throws IOException {
        store.buckets()
                .changeVersioning(
                        bucket,
                        _ -> new VersioningSettings(
                                VersioningSettings.Versioning.ENABLED,
                                true,
                                new VersioningSettings.DefaultRetention(Retention.Mode.COMPLIANCE, 30, 0)));
        String policy = """
                {"Statement": {"Effect": "Allow", "Principal": "*", "Action": ["s3:PutObject", "s3:PutObjectRetention"],
                               "Resource": "*"}}""";
        send("PUT", "?policy", policy);
        send("PUT", "?acl", "", "x-amz-acl", "public-read-write");
        assertError(403, "AccessDenied", post(List.of(), "x", "key", "k", "acl", "public-read"));
        assertError(403, "AccessDenied", postLockedFor(1));
        assertError(403, "AccessDenied", postLockedFor(4000));
        assertThat(postLockedFor(60).status()).isEqualTo(204);
    }

    private RawClient.Reply postLockedFor(int days) throws IOException {
        String until = Instant.now().plus(Duration.ofDays(days)).toString();
        return post(List.of(), "x", "key", "k", LockHeaders.MODE, "COMPLIANCE", LockHeaders.UNTIL, until);
    }

    private List<String> signed(String conditions, String year) {
        String json = "{\"expiration\":\"%s-01-01T00:00:00Z\",\"conditions\":[{\"bucket\":\"%s\"},%s]}"
                .formatted(year, bucket, conditions);
        String policy = Base64.getEncoder().encodeToString(json.getBytes(UTF_8));
        byte[] mac = Hashing.hmacSha1(Signing.ROOT.secretKey().getBytes(UTF_8))
                .hashString(policy, UTF_8)
                .asBytes();
        return List.of(
                "AWSAccessKeyId",
                Signing.ROOT.accessKey(),
                "Policy",
                policy,
                "Signature",
                Base64.getEncoder().encodeToString(mac));
    }

    private RawClient.Reply post(List<String> signature, String file, String... others) throws IOException {
        var body = new StringBuilder();
        for (List<String> field : Lists.partition(
                Stream.concat(signature.stream(), Stream.of(others)).toList(), 2)) {
            body.append("--cut\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n"
                    .formatted(field.getFirst(), field.getLast()));
        }
        body.append(
                "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"C:\\docs\\a b.txt\"\r\n\r\n%s\r\n--cut--\r\n"
                        .formatted(file));
        return anonymous("POST", "", body.toString(), "Content-Type: multipart/form-data; boundary=cut");
    }
}
