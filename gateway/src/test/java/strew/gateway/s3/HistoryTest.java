package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.gateway.http.RawClient;
import strew.gateway.s3.auth.Credentials;
import strew.store.History;
import strew.store.History.Cause;
import strew.store.History.Removal;
import strew.store.History.RemovedBucket;
import strew.store.History.RewindReport;
import strew.store.Progress;

/// History, as S3 clients make it and as they meet what a rewind brings back.
class HistoryTest extends Gateway {
    private static final String ACL = "x-amz-acl";
    private static final String VERSIONED =
            "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>";

    @Test
    void everyWayOfRemovingAnObjectNamesItsCaller() throws IOException {
        Credentials ann = user("ann");
        List<String> keys = List.of("batch", "copy", "delete", "form", "parts", "put", "tags", "unsigned");
        keys.forEach(key -> put(key, "old"));
        put("source", "new");
        setPolicy(bucket, "user:ann", "user:ann");
        ok(send("PUT", "?acl", "", ACL, "public-read-write"));

        String batch = "<Delete><Object><Key>batch</Key></Object></Delete>";
        ok(send(ann, "POST", "?delete", batch, "Content-MD5", base64("MD5", batch)));
        ok(send(ann, "PUT", "/copy", "", "x-amz-copy-source", bucket + "/source"));
        ok(send(ann, "DELETE", "/delete", ""));
        ok(anonymous("POST", "", """
                --cut\r
                Content-Disposition: form-data; name="key"\r
                \r
                form\r
                --cut\r
                Content-Disposition: form-data; name="file"\r
                \r
                new\r
                --cut--\r
                """, "Content-Type: multipart/form-data; boundary=cut"));
        upload("parts", _ -> {}, "new");
        ok(send(ann, "PUT", "/put", "new"));
        ok(send(
                ann,
                "PUT",
                "/tags?tagging",
                "<Tagging><TagSet><Tag><Key>a</Key><Value>b</Value></Tag></TagSet></Tagging>"));
        ok(anonymous("DELETE", "/unsigned", ""));

        assertThat(store.history().list(bucket, "", null, null, 100).removals())
                .extracting(Removal::key, Removal::cause, Removal::by)
                .containsExactly(
                        tuple("batch", Cause.DELETE, "ann"),
                        tuple("copy", Cause.OVERWRITE, "ann"),
                        tuple("delete", Cause.DELETE, "ann"),
                        tuple("form", Cause.OVERWRITE, "(unsigned)"),
                        tuple("parts", Cause.OVERWRITE, "root"),
                        tuple("put", Cause.OVERWRITE, "ann"),
                        tuple("tags", Cause.AMEND, "ann"),
                        tuple("unsigned", Cause.DELETE, "(unsigned)"));
    }

    @Test
    void aClientNeitherSeesNorShortensHistory() throws Exception {
        ok(send("PUT", "?versioning", VERSIONED));
        String version = put("k", "kept").versionId();
        Instant before = mark();
        ok(send("DELETE", "/k?versionId=" + version, ""));

        assertThat(send("GET", "?versions", "").body()).doesNotContain("<Version>");
        assertError(404, "NoSuchVersion", send("GET", "/k?versionId=" + version, ""));
        ok(send("DELETE", "/k?versionId=" + version, ""));
        ok(send("DELETE", "", ""));
        assertThat(send(Signing.sign(Signing.ROOT, Signing.request("GET", "/"), Signing.Mode.HASHED, ""))
                        .body())
                .contains("<Buckets")
                .doesNotContain(">" + bucket + "<");

        rewind(before, null);
        assertThat(send("GET", "/k?versionId=" + version, "").body()).isEqualTo("kept");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noRewindBringsBackAGrantOnAnObject(boolean versioned) throws Exception {
        Credentials guest = user("guest-" + bucket);
        if (versioned) {
            ok(send("PUT", "?versioning", VERSIONED));
        }
        List<String> keys = List.of("/made-private", "/overwritten", "/deleted");
        for (String key : keys) {
            ok(send("PUT", key, "old", "x-amz-grant-read", "id=" + guest.accessKey()));
            ok(send(guest, "GET", key, ""));
        }
        String version =
                send("PUT", "/public", "old", ACL, "public-read").headers().getOrDefault("x-amz-version-id", "null");
        ok(anonymous("GET", "/public", ""));
        Instant before = mark();
        ok(send("PUT", "/made-private?acl", "", ACL, "private"));
        ok(send("PUT", "/overwritten", "new"));
        ok(send("DELETE", "/deleted", ""));
        ok(send("DELETE", "/public?versionId=" + version, ""));

        rewind(before, "copy-of-" + bucket);
        rewind(before, null);

        for (String key : keys) {
            assertThat(send("GET", key, "").body()).isEqualTo("old");
            assertError(403, "AccessDenied", send(guest, "GET", key, ""));
            var copy = Signing.request("GET", "/copy-of-" + bucket + key);
            assertError(403, "AccessDenied", send(Signing.sign(guest, copy, Signing.Mode.HASHED, "")));
        }
        assertThat(get("public")).isEqualTo("old");
        assertError(403, "AccessDenied", anonymous("GET", "/public", ""));
        assertError(403, "AccessDenied", anonymous("GET", "/public?versionId=" + version, ""));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noRewindBringsBackAPolicyOrABucketsGrant(boolean removed) throws Exception {
        Credentials byFormula = user("formula-" + bucket, "team");
        Credentials byGrant = user("grant-" + bucket);
        put("k", "old");
        setPolicy(bucket, "team", "team");
        ok(send("PUT", "?acl", "", "x-amz-grant-full-control", "id=" + byGrant.accessKey()));
        ok(send("PUT", "?policy", """
                {"Statement": {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "*"}}"""));
        ok(send(byFormula, "GET", "", ""));
        ok(send(byGrant, "GET", "", ""));
        ok(anonymous("GET", "/k", ""));
        Instant before = mark();
        ok(send("DELETE", "/k", ""));
        if (removed) {
            ok(send("DELETE", "", ""));
        } else {
            setPolicy(bucket, "nobody", "nobody");
            ok(send("PUT", "?acl", "", ACL, "private"));
            ok(send("DELETE", "?policy", ""));
        }

        RewindReport report = rewind(before, null);

        assertThat(get("k")).isEqualTo("old");
        assertError(403, "AccessDenied", anonymous("GET", "/k", ""));
        for (Credentials caller : List.of(byFormula, byGrant)) {
            assertError(403, "AccessDenied", send(caller, "GET", "", ""));
            assertError(403, "AccessDenied", send(caller, "PUT", "/k", "x"));
        }
        if (removed) {
            assertThat(String.join("\n", report.notes())).contains("team", "s3:GetObject");
        }
    }

    @Test
    void aRemovedUsersBucketComesBackAsRootsAndTheirKeysStayDead() throws Exception {
        Credentials gone = user("gone");
        store.admin().buckets().setOwner(bucket, "gone");
        ok(send(gone, "PUT", "/k", "old"));
        Instant before = mark();
        ok(send(gone, "DELETE", "/k", ""));
        ok(send(gone, "DELETE", "", ""));
        store.admin().users().remove("gone", null);
        assertThat(store.history().list(bucket, "", null, null, 1).buckets())
                .extracting(RemovedBucket::owner, RemovedBucket::by)
                .containsExactly(tuple("gone", "gone"));

        rewind(before, null);

        assertThat(get("k")).isEqualTo("old");
        assertThat(store.admin().buckets().get(bucket).owner()).isEqualTo("root");
        assertError(403, "InvalidAccessKeyId", send(gone, "GET", "/k", ""));
    }

    @Test
    void aFormerOwnerGetsNothingBack() throws Exception {
        Credentials former = user("former");
        store.admin().buckets().setOwner(bucket, "former");
        ok(send(former, "PUT", "/k", "old"));
        Instant before = mark();
        store.admin().buckets().setOwner(bucket, "root");
        ok(send("DELETE", "/k", ""));
        ok(send("DELETE", "", ""));

        rewind(before, null);

        assertThat(get("k")).isEqualTo("old");
        assertError(403, "AccessDenied", send(former, "GET", "/k", ""));
    }

    /// A time after all that has happened, and before all that follows.
    private static Instant mark() throws InterruptedException {
        Thread.sleep(2);
        Instant now = store.history().now();
        Thread.sleep(2);
        return now;
    }

    private RewindReport rewind(Instant at, @Nullable String into) {
        return store.history().rewind(new History.Rewind(bucket, at, "", into, false), _ -> {}, Progress.NONE);
    }

    private static void ok(RawClient.Reply reply) {
        assertThat(reply.status()).as(reply.body()).isBetween(200, 204);
    }
}
