package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.gateway.s3.auth.Credentials;
import strew.store.Progress;

/// Bucket policies, ACLs, ownership and the public access block, alone and beside the formulas.
class SharingTest extends Gateway {
    private static final String ACL = "x-amz-acl";
    private static final String GUEST = "{\"AWS\":\"guest\"}";

    private static Credentials guest;
    private static Credentials member;

    @BeforeAll
    static void addUsers() {
        guest = user("guest");
        member = user("member", "team");
    }

    @Test
    void aPolicyOpensJustWhatItNamesAndHidesAbsenceFromThoseWhoMayNotList() throws IOException {
        put("public/k", "x");
        put("private/k", "x");
        assertThat(anonymous("GET", "/public/k", "").status()).isEqualTo(403);
        policy(allow("\"*\"", "s3:GetObject", "/public/*", ""));
        assertThat(anonymous("GET", "/public/k", "").body()).isEqualTo("x");
        for (String refused :
                List.of("/private/k", "/public/absent", "", "/public/k?acl", "/public/k?versionId=null")) {
            assertError(403, "AccessDenied", anonymous("GET", refused, ""));
        }
        assertError(400, "InvalidRequest", anonymous("GET", "/public/k?response-content-type=text/html", ""));
        assertError(403, "AccessDenied", anonymous("PUT", "/public/k", "y"));

        policy(allow("\"*\"", "s3:ListBucket", "", "\"StringLike\":{\"s3:prefix\":\"public/*\"}"));
        assertError(404, "NoSuchKey", anonymous("GET", "/public/absent", ""));
        assertError(403, "AccessDenied", anonymous("GET", "/private/absent", ""));
        assertThat(anonymous("GET", "?prefix=public/", "").body()).contains("public/k");
    }

    @Test
    void aDenyBeatsTheOwnerTheFormulasAndAnAclButNeverLocksThePolicy() throws IOException {
        setPolicy(bucket, "team", "team");
        assertThat(send("PUT", "/k", "x", ACL, "public-read").status()).isEqualTo(200);
        policy(deny("s3:*", "*", "\"Bool\":{\"aws:SecureTransport\":false}"));
        for (Credentials caller : List.of(Signing.ROOT, member, guest)) {
            assertError(403, "AccessDenied", send(caller, "GET", "/k", ""));
        }
        assertThat(send("DELETE", "?policy", "").status()).isEqualTo(204);
        assertThat(send(guest, "GET", "/k", "").status()).isEqualTo(200);
    }

    @Test
    void aDenyHoldsWhenTheObjectIsNamedAsItsNullVersion() throws IOException {
        setPolicy(bucket, "team", "team");
        put("k", "x");
        assertThat(send(member, "GET", "/k?versionId=null", "").body()).isEqualTo("x");
        policy(deny("s3:GetObject", "/*", ""), deny("s3:???ObjectAcl", "/*", ""), deny("s3:*ObjectTagging", "/*", ""));
        for (String setting : List.of("", "acl&", "tagging&")) {
            assertError(403, "AccessDenied", send(member, "GET", "/k?" + setting + "versionId=null", ""));
        }
        assertError(
                403, "AccessDenied", send(member, "PUT", "/c", "", "x-amz-copy-source", bucket + "/k?versionId=null"));
        assertError(
                403, "AccessDenied", send(member, "PUT", "/k?tagging&versionId=null", "<Tagging><TagSet/></Tagging>"));
        assertError(403, "AccessDenied", send(member, "DELETE", "/k?tagging&versionId=null", ""));
        assertError(403, "AccessDenied", send("PUT", "/k?acl&versionId=null", "", ACL, "public-read"));
    }

    @Test
    void aDenyOfReadingHidesTheAttributesToo() throws IOException {
        put("k", "x");
        policy(deny("s3:GetObject", "/*", ""));
        for (String target : List.of("/k?attributes", "/k?attributes&versionId=null")) {
            assertError(403, "AccessDenied", send("GET", target, "", "x-amz-object-attributes", "Checksum"));
        }
    }

    @Test
    void aRefusalMayQuoteHalfOfASurrogatePair() throws IOException {
        for (String action : List.of("\\ud800", "\\ud83d\\ude00".repeat(300), "a" + "\\ud83d\\ude00".repeat(300))) {
            assertError(400, "MalformedPolicy", send("PUT", "?policy", "{\"Statement\":" + deny(action, "", "") + "}"));
        }
    }

    @Test
    void aDenyOfAclsOrTagsHoldsForThoseThatComeWithAnObject() throws IOException {
        send("PUT", "?acl", "", "x-amz-grant-write", "id=guest");
        send("PUT", "/tagged", "x", "x-amz-tagging", "a=b");
        policy(deny("s3:PutObjectAcl", "/*", ""), deny("s3:PutObjectTagging", "/*", ""));
        assertThat(send(guest, "PUT", "/k", "x").status()).isEqualTo(200);
        assertError(403, "AccessDenied", send(guest, "PUT", "/k", "x", ACL, "public-read"));
        assertError(403, "AccessDenied", send(guest, "PUT", "/k", "x", "x-amz-tagging", "a=b"));
        assertError(403, "AccessDenied", send(guest, "POST", "/k?uploads", "", "x-amz-tagging", "a=b"));
        assertError(403, "AccessDenied", send("PUT", "/k", "", "x-amz-copy-source", bucket + "/tagged"));
    }

    @Test
    void aCopyIsJudgedByTheTagsThatItGets() throws IOException {
        put("plain", "x");
        policy(deny("s3:PutObject", "/*", "\"StringNotEquals\":{\"s3:RequestObjectTag/team\":\"x\"}"));
        String source = bucket + "/plain";
        assertError(403, "AccessDenied", send("PUT", "/k", "", "x-amz-copy-source", source, "x-amz-tagging", "team=x"));
        assertThat(send(
                                "PUT",
                                "/k",
                                "",
                                "x-amz-copy-source",
                                source,
                                "x-amz-tagging",
                                "team=x",
                                "x-amz-tagging-directive",
                                "REPLACE")
                        .status())
                .isEqualTo(200);
    }

    @Test
    void aBatchIsJudgedKeyByKey() throws IOException {
        put("keep/k", "x");
        put("k", "x");
        policy(allow("{\"AWS\":\"guest\"}", "s3:DeleteObject", "/*", ""), deny("s3:DeleteObject", "/keep/*", ""));
        String batch = "<Delete><Object><Key>k</Key></Object><Object><Key>keep/k</Key></Object></Delete>";
        assertThat(send(member, "POST", "?delete", batch, "Content-MD5", base64("MD5", batch))
                        .body())
                .doesNotContain("<Deleted>");
        assertThat(send(guest, "POST", "?delete", batch, "Content-MD5", base64("MD5", batch))
                        .body())
                .contains("<Deleted><Key>k</Key></Deleted><Error><Key>keep/k</Key><Code>AccessDenied");
        assertThat(get("keep/k")).isEqualTo("x");
    }

    @Test
    void conditionsSeeTheBodyOfASettingAndTheHeadersThatBeganAnUpload() throws IOException {
        put("k", "x");
        policy(
                allow(
                        "{\"AWS\":\"guest\"}",
                        "s3:PutObjectTagging",
                        "/*",
                        "\"StringEquals\":{\"s3:RequestObjectTag/for\":\"${aws:username}\"}"),
                allow(
                        "\"*\"",
                        "s3:GetObject",
                        "/*",
                        "\"StringEquals\":{\"s3:ExistingObjectTag/for\":\"${aws:username}\"}"),
                deny("s3:PutObject", "/*", "\"Null\":{\"s3:x-amz-server-side-encryption\":\"true\"}"));
        String tags = "<Tagging><TagSet><Tag><Key>for</Key><Value>%s</Value></Tag></TagSet></Tagging>";
        assertError(
                403,
                "AccessDenied",
                send(guest, "PUT", "/k?tagging", tags.formatted("member"), "x-amz-tagging", "for=guest"));
        assertError(403, "AccessDenied", send(guest, "GET", "/k", ""));
        assertThat(send(guest, "PUT", "/k?tagging", tags.formatted("guest")).status())
                .isEqualTo(200);
        assertThat(send(guest, "GET", "/k", "").headers()).containsKey("etag").doesNotContainKey("x-amz-tagging-count");
        assertError(403, "AccessDenied", send(member, "GET", "/k", ""));

        assertError(403, "AccessDenied", send("POST", "/u?uploads", ""));
        upload("u", begin -> begin.serverSideEncryption("AES256"), "parts");
        assertThat(get("u")).isEqualTo("parts");
    }

    @Test
    void aWriterUnderTheFormulasNeitherOwnsNorSharesWhatTheyWrite() throws IOException {
        setPolicy(bucket, "nobody", "team");
        assertThat(send(member, "PUT", "/k", "x", ACL, "private").status()).isEqualTo(200);
        assertError(403, "AccessDenied", send(member, "GET", "/k", ""));
        assertError(403, "AccessDenied", send(member, "PUT", "/k?acl", "", ACL, "public-read"));
        assertError(403, "AccessDenied", send(member, "PUT", "/k", "x", ACL, "public-read"));
        assertError(403, "AccessDenied", send(member, "POST", "/k?uploads", "", "x-amz-grant-read", "id=member"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void toWriteAnObjectAndOwnItIsNoLeaveToShareIt(boolean byPolicy) throws IOException {
        if (byPolicy) {
            policy(allow(GUEST, "s3:PutObject", "/*", ""));
        } else {
            send("PUT", "?acl", "", "x-amz-grant-write", "id=guest");
        }
        assertThat(send(guest, "PUT", "/k", "x").status()).isEqualTo(200);
        for (String target : List.of("/k", "/k?acl", "/k?acl&versionId=null")) {
            assertError(403, "AccessDenied", send(guest, "PUT", target, "", ACL, "public-read"));
            assertError(403, "AccessDenied", send(guest, "PUT", target, "", "x-amz-grant-read", "id=member"));
        }
        assertError(403, "AccessDenied", send(guest, "POST", "/k?uploads", "", ACL, "public-read"));
        assertError(403, "AccessDenied", anonymous("GET", "/k", ""));
        assertThat(send(guest, "PUT", "/k?acl", "", ACL, "bucket-owner-full-control")
                        .status())
                .isEqualTo(200);
    }

    @Test
    void leaveToShareEndsWithItsGrantThoughAnOwnerMayStillTakeBack() throws IOException {
        policy(allow(GUEST, "s3:PutObject*", "/*", ""));
        assertThat(send(guest, "PUT", "/k", "x").status()).isEqualTo(200);
        assertThat(send(guest, "PUT", "/k?acl", "", ACL, "public-read").status())
                .isEqualTo(200);
        String id = send(guest, "POST", "/u?uploads", "", ACL, "public-read")
                .body()
                .replaceAll("(?s).*<UploadId>|</UploadId>.*", "");
        String etag = send(guest, "PUT", "/u?partNumber=1&uploadId=" + id, "x")
                .headers()
                .get("etag");

        policy(allow(GUEST, "s3:PutObject", "/*", ""));
        String parts =
                "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>%s</ETag></Part></CompleteMultipartUpload>"
                        .formatted(etag);
        assertError(403, "AccessDenied", send(guest, "POST", "/u?uploadId=" + id, parts));
        assertThat(send(guest, "PUT", "/k?acl", "", ACL, "private").status()).isEqualTo(200);
        assertError(403, "AccessDenied", send(guest, "PUT", "/k?acl", "", ACL, "public-read"));
    }

    @Test
    void aGrantOnAnObjectLetsItsHolderShareThatObjectAlone() throws IOException {
        send("PUT", "?acl", "", "x-amz-grant-write", "id=guest");
        send("PUT", "/k", "x", "x-amz-grant-write-acp", "id=guest");
        assertError(403, "AccessDenied", send(guest, "PUT", "/k", "y", ACL, "public-read"));
        assertThat(send(guest, "PUT", "/k?acl", "", ACL, "public-read").status())
                .isEqualTo(200);
        assertThat(anonymous("GET", "/k", "").body()).isEqualTo("x");
    }

    @Test
    void aPublishedBucketTakesNoDenyOfReadingAndOneThatHasItIsNotPublished() throws IOException {
        String denial = "{\"Statement\":" + deny("s3:Get*", "/secret/*", "") + "}";
        assertThat(send("PUT", "?policy", denial).status()).isEqualTo(204);
        assertThatThrownBy(() -> store.maintenance().publish(bucket, true, Progress.NONE))
                .hasMessageContaining("Deny");

        policy(deny("s3:Delete*", "/*", ""));
        store.maintenance().publish(bucket, true, Progress.NONE);
        assertError(409, "InvalidBucketState", send("PUT", "?policy", denial));
        assertError(409, "InvalidBucketState", send("PUT", "?policy", "\357\273\277" + denial));
        store.maintenance().publish(bucket, false, Progress.NONE);
        assertThat(send("PUT", "?policy", denial).status()).isEqualTo(204);
    }

    @Test
    void aGuestOwnsWhatTheyWriteUntilOwnershipIsEnforced() throws IOException {
        assertThat(send("PUT", "?acl", "", "x-amz-grant-write", "id=\"guest\"", "x-amz-grant-write-acp", "id=guest")
                        .status())
                .isEqualTo(200);
        assertThat(send(guest, "PUT", "/k", "x", ACL, "authenticated-read").status())
                .isEqualTo(200);
        assertThat(s3.getObjectAcl(request -> request.bucket(bucket).key("k"))
                        .owner()
                        .id())
                .isEqualTo("guest");
        assertThat(send(member, "GET", "/k", "").status()).isEqualTo(200);
        assertError(403, "AccessDenied", anonymous("GET", "/k", ""));

        String enforced =
                "<OwnershipControls><Rule><ObjectOwnership>BucketOwnerEnforced</ObjectOwnership></Rule></OwnershipControls>";
        assertError(400, "InvalidBucketAclWithObjectOwnership", send("PUT", "?ownershipControls", enforced));
        assertThat(send("PUT", "?acl", "", ACL, "private").status()).isEqualTo(200);
        assertThat(send("PUT", "?ownershipControls", enforced).status()).isEqualTo(200);
        assertError(403, "AccessDenied", send(guest, "GET", "/k", ""));
        assertError(400, "AccessControlListNotSupported", send("PUT", "/k", "x", ACL, "public-read"));
        assertThat(send("PUT", "/k", "x", ACL, "private").status()).isEqualTo(200);
    }

    @Test
    void aBucketThatChangesHandsLeavesNothingToItsOldOwner() throws IOException {
        store.admin().buckets().setOwner(bucket, "member");
        assertThat(send(member, "PUT", "/k", "x", "x-amz-grant-full-control", "id=member, id=guest")
                        .status())
                .isEqualTo(200);
        store.admin().buckets().setOwner(bucket, "root");
        assertError(403, "AccessDenied", send(member, "GET", "/k", ""));
        assertThat(send(guest, "GET", "/k", "").status()).isEqualTo(200);
    }

    @Test
    void anAclThatWasReadCanBePutBackAndABadOneIsRefused() throws IOException {
        assertThat(send("PUT", "?acl", "", ACL, "public-read").status()).isEqualTo(200);
        String document = send("GET", "?acl", "").body();
        assertThat(send("PUT", "?acl", "", ACL, "private").status()).isEqualTo(200);
        assertThat(send("PUT", "?acl", document).status()).isEqualTo(200);
        assertThat(send("GET", "?acl", "").body()).isEqualTo(document);
        assertThat(send("GET", "?policyStatus", "").body()).contains("<IsPublic>true");
        assertError(400, "InvalidArgument", send("PUT", "?acl", "", "x-amz-grant-read", "id=nobody"));
        assertError(
                400,
                "UnresolvableGrantByEmailAddress",
                send("PUT", "?acl", "", "x-amz-grant-read", "emailAddress=a@example.com"));
        assertError(400, "UnexpectedContent", send("PUT", "?acl", document, ACL, "private"));
    }

    @Test
    void eachPartOfThePublicAccessBlockHolds() throws IOException {
        assertThat(send("PUT", "/by-acl", "x", ACL, "public-read").status()).isEqualTo(200);
        put("by-policy", "x");
        String open = allow("\"*\"", "s3:GetObject", "/by-policy", "");
        policy(open);
        block("IgnorePublicAcls");
        assertThat(List.of(
                        anonymous("GET", "/by-acl", "").status(),
                        anonymous("GET", "/by-policy", "").status()))
                .containsExactly(403, 200);
        block("RestrictPublicBuckets");
        assertThat(List.of(
                        anonymous("GET", "/by-acl", "").status(),
                        anonymous("GET", "/by-policy", "").status()))
                .containsExactly(200, 403);
        block("BlockPublicAcls");
        assertError(403, "AccessDenied", send("PUT", "/k", "x", ACL, "public-read"));
        assertError(403, "AccessDenied", send("PUT", "?acl", "", ACL, "authenticated-read"));
        block("BlockPublicPolicy");
        assertError(403, "AccessDenied", send("PUT", "?policy", "{\"Statement\":" + open + "}"));
        policy(allow("\"*\"", "s3:GetObject", "/*", "\"IpAddress\":{\"aws:SourceIp\":\"127.0.0.0/8\"}"));
        assertThat(anonymous("GET", "/by-policy", "").status()).isEqualTo(200);
    }

    private void block(String part) throws IOException {
        String block =
                "<PublicAccessBlockConfiguration><%1$s>true</%1$s></PublicAccessBlockConfiguration>".formatted(part);
        assertThat(send("PUT", "?publicAccessBlock", block).status()).isEqualTo(200);
    }

    private void policy(String... statements) {
        String text = "{\"Version\":\"2012-10-17\",\"Statement\":[" + String.join(",", statements) + "]}";
        s3.putBucketPolicy(request -> request.bucket(bucket).policy(text));
        assertThat(s3.getBucketPolicy(request -> request.bucket(bucket)).policy())
                .isEqualTo(text);
    }

    private String allow(String principal, String action, String resource, String condition) {
        return "{\"Effect\":\"Allow\",\"Principal\":%s,\"Action\":\"%s\",\"Resource\":\"arn:aws:s3:::%s%s\",\"Condition\":{%s}}"
                .formatted(principal, action, bucket, resource, condition);
    }

    private String deny(String action, String resource, String condition) {
        return allow("\"*\"", action, resource, condition).replace("Allow", "Deny");
    }
}
