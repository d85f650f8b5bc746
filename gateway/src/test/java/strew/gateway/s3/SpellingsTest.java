package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.gateway.http.RawClient.Reply;
import strew.gateway.s3.auth.Credentials;

/// The other ways in which real clients spell queries, documents and dates.
class SpellingsTest extends Gateway {
    @ParameterizedTest
    @ValueSource(strings = {"?", "?list-type=2&", "?versions&", "?uploads&"})
    void aPlusInAQueryIsASpace(String listing) throws IOException {
        for (String key : List.of("p q/a", "p+q/a")) {
            put(key, "x");
            s3.createMultipartUpload(r -> r.bucket(bucket).key(key));
        }
        assertThat(getWithPluses(listing + "prefix=p%20q/").body())
                .contains("<Key>p q/a<")
                .doesNotContain("p+q");
        assertThat(getWithPluses(listing + "prefix=p%2Bq/").body())
                .contains("<Key>p+q/a<")
                .doesNotContain("p q");
    }

    @Test
    void soItIsInAMarkerAndAnOverrideButNotInAPath() throws IOException {
        put("p!", "x");
        put("p+q", "x");
        assertThat(getWithPluses("?list-type=2&start-after=p%20q").body()).contains("<Key>p!<");
        assertThat(getWithPluses("/p+q?response-content-disposition=a;%20b%2Bc").headers())
                .containsEntry("content-disposition", "a; b+c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CompletedMultipartUpload", "MultipartUpload"})
    void aListOfPartsMayHaveItsTypesName(String root) throws IOException {
        String rest = "/k?uploadId="
                + s3.createMultipartUpload(r -> r.bucket(bucket).key("k")).uploadId();
        String etag = send("PUT", rest + "&partNumber=1", "x").headers().get("etag");
        String part = "<Part><ETag>" + etag + "</ETag><PartNumber>1</PartNumber></Part>";
        assertError(400, "MalformedXML", send("POST", rest, element("BucketLifecycleConfiguration", part)));
        assertThat(send("POST", rest, element(root, part)).status()).isEqualTo(200);
        assertThat(get("k")).isEqualTo("x");
    }

    @Test
    void soMayOtherDocuments() throws IOException {
        accept("-new", "<CreateBucketConstraint><LocationConstraint>EU</LocationConstraint></CreateBucketConstraint>");
        accept(
                "?lifecycle",
                element(
                        "BucketLifecycleConfiguration",
                        "<Rule><Prefix/><Status>Enabled</Status><Expiration><Date>2099-01-01T00:00:00</Date></Expiration></Rule>"));
        assertThat(send("GET", "?lifecycle", "").body()).contains("<Date>2099-01-01T00:00:00.000Z<");

        String versioning = element("VersioningConfiguration", "<Status>Enabled</Status><MFADelete>%s</MFADelete>");
        assertError(501, "NotImplemented", send("PUT", "?versioning", versioning.formatted("Enabled")));
        accept("?versioning", versioning.formatted("Disabled"));
        accept("?object-lock", element("ObjectLockConfiguration", "<ObjectLockEnabled>Enabled</ObjectLockEnabled>"));
        put("k", "x");
        accept("/k?legal-hold", element("ObjectLockLegalHold", "<Status>ON</Status>"));
        accept(
                "/k?retention",
                element(
                        "ObjectLockRetention",
                        "<Mode>GOVERNANCE</Mode><RetainUntilDate>Thu, 01 Jan 2099 01:00:00 +0100</RetainUntilDate>"));
        assertThat(send("GET", "/k", "").headers())
                .containsEntry("x-amz-object-lock-legal-hold", "ON")
                .hasEntrySatisfying(
                        "x-amz-object-lock-retain-until-date",
                        until -> assertThat(until).startsWith("2099-01-01T00:00:00"));
    }

    @Test
    void emptyPartsOfTagsMayBeLeftOut() throws IOException {
        put("k", "x");
        accept("/k?tagging", "<Tagging><TagSet><Tag><Key>a</Key></Tag></TagSet></Tagging>");
        assertThat(send("GET", "/k?tagging", "").body()).contains("<Key>a</Key><Value></Value>");
        accept("/k?tagging", "<Tagging/>");
        assertThat(send("GET", "/k?tagging", "").body()).contains("<TagSet></TagSet>");
    }

    @Test
    void aConditionsZoneCounts() throws IOException {
        put("k", "first");
        Instant now = Instant.now();
        String before = DateTimeFormatter.RFC_1123_DATE_TIME.format(
                now.minusSeconds(600).atOffset(ZoneOffset.ofHours(8)));
        String after =
                DateTimeFormatter.RFC_1123_DATE_TIME.format(now.plusSeconds(600).atOffset(ZoneOffset.ofHours(-8)));
        assertError(412, "PreconditionFailed", send("PUT", "/k", "second", "If-Unmodified-Since", before));
        assertThat(send("GET", "/k", "", "If-Modified-Since", before).body()).isEqualTo("first");
        assertThat(send("GET", "/k", "", "If-Modified-Since", after).status()).isEqualTo(304);
    }

    @Test
    void aCopyIsRefusedIfItsGuardCannotBeRead() throws IOException {
        put("k", "x");
        String source = "x-amz-copy-source";
        String guard = "x-amz-copy-source-if-unmodified-since";
        String unclear = "Thu, 01 Jan 2015 00:00:00 CET";
        String part = "/copy?partNumber=1&uploadId="
                + s3.createMultipartUpload(r -> r.bucket(bucket).key("copy")).uploadId();
        for (String target : List.of("/copy", part)) {
            assertError(400, "InvalidArgument", send("PUT", target, "", source, bucket + "/k", guard, unclear));
        }
        assertError(404, "NoSuchKey", send("GET", "/copy", ""));
        assertThat(send("PUT", "/copy", "", source, bucket + "/k", guard, "Thu, 01 Jan 2099 00:00:00 GMT")
                        .status())
                .isEqualTo(200);
        assertThat(send("GET", "/k", "", "If-Unmodified-Since", unclear).body()).isEqualTo("x");
    }

    /// Scripts hand a listing's entries straight to a batch delete, and the SDK then sends their sizes.
    @Test
    void aBatchDeleteJudgesSizesAndTimes() throws IOException {
        put("k", "abc");
        String time =
                element("LastModifiedTime", send("GET", "/k", "").headers().get("last-modified"));
        for (String wrong : List.of(
                "<Size>4</Size>",
                "<Size>x</Size>",
                element("LastModifiedTime", "x"),
                "<Size>3</Size>" + element("LastModifiedTime", "Thu, 01 Jan 2015 00:00:00 GMT"))) {
            assertThat(delete(Signing.ROOT, wrong)).contains("<Code>PreconditionFailed<");
        }
        Credentials writer = user("writer", "writers");
        setPolicy(bucket, "readers", "writers");
        assertThat(delete(writer, "<Size>4</Size>")).contains("<Code>AccessDenied<");
        assertThat(delete(writer, time)).contains("<Code>AccessDenied<");
        assertThat(get("k")).isEqualTo("abc");

        assertThat(delete(Signing.ROOT, "<Size>3</Size>" + time)).contains("<Deleted>");
        assertError(404, "NoSuchKey", send("GET", "/k", ""));
        assertThat(delete(writer, "")).contains("<Deleted>");
    }

    private String delete(Credentials keys, String conditions) throws IOException {
        String batch = "<Delete><Object><Key>k</Key>" + conditions + "</Object></Delete>";
        return send(keys, "POST", "?delete", batch, "Content-MD5", base64("MD5", batch))
                .body();
    }

    /// Signs each space as `%20`, and sends it as a plus.
    private Reply getWithPluses(String rest) throws IOException {
        Signing signed = sign(Signing.ROOT, "GET", rest, "");
        return send(new Signing("GET", signed.target().replace("%20", "+"), signed.headers(), ""));
    }

    private void accept(String rest, String document) throws IOException {
        Reply reply = send("PUT", rest, document);
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
    }

    private static String element(String name, String content) {
        return "<" + name + ">" + content + "</" + name + ">";
    }
}
