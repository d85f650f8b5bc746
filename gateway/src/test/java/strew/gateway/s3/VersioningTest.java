package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.ObjectLockMode;
import software.amazon.awssdk.services.s3.model.ObjectVersion;
import strew.gateway.http.RawClient;
import strew.gateway.s3.auth.Credentials;

/// Versions and locks, as clients see them.
class VersioningTest extends Gateway {
    private static final String UNTIL = "x-amz-object-lock-retain-until-date";
    private static final String BYPASS = "x-amz-bypass-governance-retention";

    @Test
    void aDeleteLeavesAMarkerThatCanBeTakenAway() throws IOException {
        assertThat(put("k", "before").versionId()).isNull();
        enable();
        String version = put("k", "after").versionId();
        String marker =
                s3.deleteObject(request -> request.bucket(bucket).key("k")).versionId();

        RawClient.Reply absent = send("GET", "/k", "");
        assertError(404, "NoSuchKey", absent);
        assertThat(absent.headers())
                .containsEntry("x-amz-delete-marker", "true")
                .containsEntry("x-amz-version-id", marker);
        assertError(405, "MethodNotAllowed", send("GET", "/k?versionId=" + marker, ""));
        assertError(
                400, "InvalidRequest", send("PUT", "/c", "", "x-amz-copy-source", bucket + "/k?versionId=" + marker));
        assertError(404, "NoSuchVersion", send("GET", "/other?versionId=" + version, ""));
        assertError(400, "InvalidArgument", send("DELETE", "/k?versionId=", ""));
        assertThat(send("GET", "/k?versionId=null", "").body()).isEqualTo("before");
        assertThat(s3.listObjectsV2(request -> request.bucket(bucket)).contents())
                .isEmpty();
        assertError(409, "BucketNotEmpty", send("DELETE", "", ""));

        assertThat(s3.deleteObject(request -> request.bucket(bucket).key("k").versionId(marker))
                        .deleteMarker())
                .isTrue();
        assertThat(get("k")).isEqualTo("after");
        var restored = s3.copyObject(request -> request.sourceBucket(bucket)
                .sourceKey("k")
                .sourceVersionId("null")
                .destinationBucket(bucket)
                .destinationKey("k"));
        assertThat(restored.copySourceVersionId()).isEqualTo("null");
        assertThat(get("k")).isEqualTo("before");
        assertThat(s3.listObjectVersionsPaginator(
                                request -> request.bucket(bucket).maxKeys(1))
                        .versions())
                .extracting(ObjectVersion::versionId)
                .containsExactly(restored.versionId(), version, "null");
    }

    @Test
    void aBatchReportsEachKeysMarkerOrLock() throws IOException {
        lock("");
        String locked = putLocked("locked", ObjectLockMode.COMPLIANCE);
        String free = put("free", "x").versionId();
        var result = s3.deleteObjects(request -> request.bucket(bucket)
                .bypassGovernanceRetention(true)
                .delete(batch -> batch.objects(
                        ObjectIdentifier.builder()
                                .key("locked")
                                .versionId(locked)
                                .build(),
                        ObjectIdentifier.builder().key("free").versionId(free).build(),
                        ObjectIdentifier.builder().key("locked").build())));
        assertThat(result.errors()).singleElement().satisfies(error -> {
            assertThat(error.code()).isEqualTo("AccessDenied");
            assertThat(error.versionId()).isEqualTo(locked);
        });
        var left = s3.listObjectVersions(request -> request.bucket(bucket));
        assertThat(left.versions()).extracting(ObjectVersion::versionId).containsExactly(locked);
        assertThat(result.deleted().getLast().deleteMarkerVersionId())
                .isEqualTo(left.deleteMarkers().getFirst().versionId());
    }

    @Test
    void theDefaultRetentionReachesPutsCopiesAndUploads() throws IOException {
        lock("<Rule><DefaultRetention><Mode>GOVERNANCE</Mode><Years>1</Years></DefaultRetention></Rule>");
        assertThat(s3.getObjectLockConfiguration(request -> request.bucket(bucket))
                        .objectLockConfiguration()
                        .rule()
                        .defaultRetention()
                        .years())
                .isEqualTo(1);
        put("put", "x");
        assertThat(send("PUT", "/copy", "", "x-amz-copy-source", bucket + "/put")
                        .status())
                .isEqualTo(200);
        upload("upload", begin -> begin.objectLockLegalHoldStatus("ON").tagging("a=b"), "x");
        for (String key : List.of("put", "copy", "upload")) {
            var head = s3.headObject(request -> request.bucket(bucket).key(key));
            assertThat(head.objectLockRetainUntilDate()).isAfter(Instant.now().plus(Duration.ofDays(364)));
            assertError(403, "AccessDenied", send("DELETE", "/" + key + "?versionId=" + head.versionId(), ""));
            assertThat(send("DELETE", "/" + key + "?versionId=" + head.versionId(), "", BYPASS, "true")
                            .status())
                    .isEqualTo(key.equals("upload") ? 403 : 204);
        }
        assertThat(send("GET", "/upload", "").headers()).containsEntry("x-amz-tagging-count", "1");
    }

    @Test
    void aWriterMayLengthenItsOwnLockAndNothingMore() throws IOException {
        lock("");
        Credentials writer = user("locking-writer", "w");
        setPolicy(bucket, "r", "w");
        String free = put("free", "x").versionId();
        String version = send(
                        writer, "PUT", "/k", "x", "x-amz-object-lock-mode", "GOVERNANCE", UNTIL, "2100-01-01T00:00:00Z")
                .headers()
                .get("x-amz-version-id");
        String longer =
                "<Retention><Mode>GOVERNANCE</Mode><RetainUntilDate>2200-01-01T00:00:00Z</RetainUntilDate></Retention>";
        assertThat(send(writer, "PUT", "/k?retention", longer).status()).isEqualTo(200);
        assertError(403, "AccessDenied", send(writer, "PUT", "/k?retention", "<Retention/>", BYPASS, "true"));
        assertError(403, "AccessDenied", send(writer, "DELETE", "/free?versionId=" + free, ""));
        String batch = "<Delete><Object><Key>free</Key><VersionId>" + free + "</VersionId></Object></Delete>";
        assertThat(send(writer, "POST", "?delete", batch, "Content-MD5", base64("MD5", batch))
                        .body())
                .contains("AccessDenied");
        assertThat(get("free")).isEqualTo("x");

        assertThat(send("PUT", "/k?retention", "<Retention/>", BYPASS, "true").status())
                .isEqualTo(200);
        assertError(404, "NoSuchObjectLockConfiguration", send("GET", "/k?retention", ""));
        assertThat(send("DELETE", "/k?versionId=" + version, "").status()).isEqualTo(204);
    }

    @Test
    void aLockThatCouldNotHoldIsRefused() throws IOException {
        String mode = "x-amz-object-lock-mode";
        assertError(400, "InvalidRequest", send("PUT", "/k", "x", mode, "COMPLIANCE", UNTIL, "2200-01-01T00:00:00Z"));
        assertError(409, "InvalidBucketState", send("PUT", "?object-lock", configuration("")));
        assertError(409, "BucketAlreadyOwnedByYou", send("PUT", "", "", "x-amz-bucket-object-lock-enabled", "true"));
        lock("");
        assertError(400, "InvalidArgument", send("PUT", "/k", "x", mode, "COMPLIANCE"));
        assertError(400, "InvalidArgument", send("PUT", "/k", "x", mode, "COMPLIANCE", UNTIL, "2001-01-01T00:00:00Z"));
        assertError(
                400,
                "InvalidRetentionPeriod",
                send(
                        "PUT",
                        "?object-lock",
                        configuration(
                                "<Rule><DefaultRetention><Mode>COMPLIANCE</Mode><Days>0</Days></DefaultRetention></Rule>")));
        assertError(
                409,
                "InvalidBucketState",
                send(
                        "PUT",
                        "?versioning",
                        "<VersioningConfiguration><Status>Suspended</Status></VersioningConfiguration>"));
        assertError(404, "NoSuchKey", send("GET", "/k", ""));
    }

    private void enable() {
        s3.putBucketVersioning(request ->
                request.bucket(bucket).versioningConfiguration(to -> to.status(BucketVersioningStatus.ENABLED)));
    }

    private void lock(String rule) throws IOException {
        enable();
        assertThat(send("PUT", "?object-lock", configuration(rule)).status()).isEqualTo(200);
    }

    private static String configuration(String rule) {
        return "<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled>" + rule
                + "</ObjectLockConfiguration>";
    }

    private String putLocked(String key, ObjectLockMode mode) {
        Instant until = Instant.now().plus(Duration.ofDays(1));
        return s3.putObject(
                        request -> request.bucket(bucket)
                                .key(key)
                                .objectLockMode(mode)
                                .objectLockRetainUntilDate(until),
                        body("x"))
                .versionId();
    }
}
