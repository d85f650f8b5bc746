package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import strew.gateway.http.RawClient;
import strew.gateway.s3.auth.Credentials;
import strew.store.admin.Users;

class UsersTest extends Gateway {
    private static final String[] WAIT = {"Expect", "100-continue"};

    @Test
    void aRemovedKeyOrUserFailsOnTheNextRequestEvenIfPresigned() throws IOException {
        put("k", "x");
        setPolicy(bucket, "staff", "nobody");
        Credentials first = user("leaver", "staff");
        var second = new Credentials("second", "second-secret");
        store.admin().users().addKey("leaver", new Users.KeyPair(second.accessKey(), second.secretKey()));
        Signing url =
                Signing.presign(first, Signing.request("GET", "/" + bucket + "/k"), Instant.now(), Duration.ofHours(1));
        assertThat(send(url).body()).isEqualTo("x");
        setPolicy(bucket, "others", "nobody");
        assertError(403, "AccessDenied", send(url));
        setPolicy(bucket, "staff", "nobody");
        store.admin().users().removeKey("leaver", first.accessKey());
        assertError(403, "InvalidAccessKeyId", send(url));
        assertThat(send(second, "GET", "/k", "").body()).isEqualTo("x");
        store.admin().users().remove("leaver", null);
        assertError(403, "InvalidAccessKeyId", send(second, "GET", "/k", ""));
    }

    @Test
    void aSlowBodyDoesNotOutlastARevocation() throws IOException {
        Credentials slow = user("slow");
        setPolicy(bucket, "nobody", "staff");
        put("k", "kept");
        String id = s3.createMultipartUpload(r -> r.bucket(bucket).key("k")).uploadId();
        String etag = s3.uploadPart(r -> r.bucket(bucket).key("k").uploadId(id).partNumber(1), body("x"))
                .eTag();
        String complete = "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>" + etag
                + "</ETag></Part></CompleteMultipartUpload>";
        for (Signing request : List.of(
                sign(slow, "PUT", "/k", "new", WAIT),
                sign(slow, "PUT", "/k?partNumber=2&uploadId=" + id, "new", WAIT),
                sign(slow, "POST", "/k?uploadId=" + id, complete, WAIT),
                deletion(slow, "", WAIT))) {
            store.admin().users().changeAttributes("slow", Set.of("staff"), Set.of());
            assertError(
                    403,
                    "AccessDenied",
                    sendAround(
                            request, () -> store.admin().users().changeAttributes("slow", Set.of(), Set.of("staff"))));
        }
        store.admin().users().changeAttributes("slow", Set.of("staff"), Set.of());
        assertError(
                403,
                "InvalidAccessKeyId",
                sendAround(
                        sign(slow, "PUT", "/k", "new", WAIT),
                        () -> store.admin().users().removeKey("slow", "slow")));
        assertThat(get("k")).isEqualTo("kept");
        assertThat(s3.listParts(r -> r.bucket(bucket).key("k").uploadId(id)).parts())
                .hasSize(1);
    }

    @Test
    void aSlowBodyDoesNotReachANewBucketOfTheSameName() throws IOException {
        for (Signing request :
                List.of(sign(Signing.ROOT, "PUT", "/k", "new", WAIT), deletion(Signing.ROOT, "", WAIT))) {
            assertError(404, "NoSuchBucket", sendAround(request, () -> {
                s3.deleteObject(r -> r.bucket(bucket).key("k"));
                s3.deleteBucket(r -> r.bucket(bucket));
                createBucket();
                put("k", "kept");
            }));
            assertThat(get("k")).isEqualTo("kept");
        }
    }

    @Test
    void aWriterWhoMayNotReadCannotTestAnEtagInABatch() throws IOException {
        Credentials blind = user("blind", "staff");
        setPolicy(bucket, "nobody", "staff");
        String etag = put("k", "x").eTag();
        for (String guess : List.of(etag, "wrong")) {
            assertThat(send(deletion(blind, "<ETag>" + guess + "</ETag>")).body())
                    .contains("<Code>AccessDenied<");
        }
        assertThat(get("k")).isEqualTo("x");
    }

    @Test
    void aUserListsOnlyTheirBucketsInPages() throws IOException {
        Credentials lister = user("lister", "lists");
        for (char name = 'a'; name <= 'g'; name++) {
            store.admin().buckets().create("list-" + name, name == 'b' ? "lister" : "root", null);
        }
        setPolicy("list-d", "lists", "nobody");
        setPolicy("list-f", "nobody", "lists");
        setPolicy("list-g", "nobody", "nobody");
        assertThat(values(listBuckets(lister, ""), "Name")).containsExactly("list-b", "list-d", "list-f");
        String first = listBuckets(lister, "?max-buckets=2");
        assertThat(values(first, "Name")).containsExactly("list-b", "list-d");
        assertThat(values(first, "ID")).containsExactly("lister");
        String last = listBuckets(
                lister,
                "?max-buckets=1&continuation-token="
                        + values(first, "ContinuationToken").getFirst());
        assertThat(values(last, "Name")).containsExactly("list-f");
        assertThat(last).doesNotContain("ContinuationToken");
    }

    @Test
    void aBucketAndAllInItAreItsMakers() throws IOException {
        Credentials maker = user("maker");
        Credentials guest = user("guest", "guests");
        s3.deleteBucket(r -> r.bucket(bucket));
        assertError(400, "InvalidArgument", send(maker, "PUT", "/", "", "x-amz-copy-source", "other/k"));
        assertThat(send(maker, "PUT", "", "").status()).isEqualTo(200);
        assertThat(send(maker, "PUT", "", "").status()).as("asked again").isEqualTo(200);
        assertError(409, "BucketAlreadyOwnedByYou", send(maker, "PUT", "", "", "x-amz-acl", "public-read"));
        assertError(409, "BucketAlreadyExists", send(guest, "PUT", "", ""));
        setPolicy(bucket, "guests", "guests");
        send(guest, "PUT", "/k", "x");
        send(guest, "POST", "/u?uploads", "");
        for (String answer : List.of("", "?list-type=2&fetch-owner=true", "?acl", "/k?acl")) {
            assertThat(values(send(guest, "GET", answer, "").body(), "ID")).containsOnly("maker");
        }
        assertThat(send(guest, "GET", "?uploads", "").body()).contains("<Initiator><ID>guest<", "<Owner><ID>maker<");
        store.admin().tenants().setQuota("maker", 10L);
        assertError(403, "QuotaExceeded", send(guest, "PUT", "/large", "0123456789"));
        assertThat(send(guest, "PUT", "/small", "012345678").status()).isEqualTo(200);
    }

    private Signing deletion(Credentials keys, String condition, String... more) {
        String body = "<Delete><Object><Key>k</Key>" + condition + "</Object></Delete>";
        var request =
                Signing.request("POST", "/" + bucket + "?delete", more).putHeader("Content-MD5", base64("MD5", body));
        return Signing.sign(keys, request, Signing.Mode.HASHED, body);
    }

    /// The server asks for the body only once it has admitted the request.
    private static RawClient.Reply sendAround(Signing request, Runnable meanwhile) throws IOException {
        try (RawClient client = connect()) {
            assertThat(client.send(request.head()).head().status()).isEqualTo(100);
            meanwhile.run();
            return client.send(request.body()).reply();
        }
    }

    private static String listBuckets(Credentials keys, String query) throws IOException {
        return send(Signing.sign(keys, Signing.request("GET", "/" + query), Signing.Mode.HASHED, ""))
                .body();
    }

    private static List<String> values(String xml, String element) {
        return Pattern.compile("<" + element + ">([^<]*)<")
                .matcher(xml)
                .results()
                .map(found -> found.group(1))
                .toList();
    }
}
