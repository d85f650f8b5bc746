package strew.cloud.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.cloud.CloudException.Kind.LOCKED;
import static strew.cloud.CloudException.Kind.REFUSED;
import static strew.cloud.CloudException.Kind.TRANSIENT;
import static strew.cloud.CloudException.Kind.UNVERSIONED;
import static strew.cloud.setup.ScriptedServer.answer;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.BlobContent;
import strew.cloud.BlobVersion;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudLimits;
import strew.cloud.CloudSpec;
import strew.cloud.CloudVersions;
import strew.cloud.ProviderTime;
import strew.cloud.net.Proxies;
import strew.cloud.setup.ScriptedServer.Answer;
import strew.testbed.Backend;

/// What no emulator does with locks. The answers are written from the providers' documentation.
class ScriptedLocksTest {
    private static final Instant UNTIL = Instant.parse("2099-01-02T03:04:05Z");
    private static final BlobContent BLOB = BlobContent.of(new byte[] {1});
    private static final String AZURE_ID = "2030-01-01T00:00:00.1234567Z";
    private static final String AZURE_DATE = "Fri, 02 Jan 2099 03:04:05 GMT";
    private static final String FROM_AZURE = "x-ms-request-id: 1";
    private static final Answer S3_STORED = answer(200, "", "ETag: e", "x-amz-version-id: v");
    private static final Answer S3_DENIED = answer(403, "<Error><Code>AccessDenied</Code></Error>");

    @AutoClose
    private final ScriptedServer server = new ScriptedServer();

    @AutoClose
    private Cloud cloud;

    ScriptedLocksTest() throws IOException {}

    @Test
    void s3MustShowTheLockThatItAccepted() throws Exception {
        CloudVersions versions = open(Backend.MINIO);
        for (Answer lock : List.of(
                answer(404, "<Error><Code>NoSuchObjectLockConfiguration</Code></Error>"),
                s3Lock("GOVERNANCE", UNTIL),
                s3Lock("COMPLIANCE", UNTIL.minusSeconds(1)))) {
            server.play(S3_STORED, lock);
            assertFails(REFUSED, "ignored the lock", () -> versions.put("a", BLOB, UNTIL));
            server.play(lock, answer(200, ""), lock);
            assertFails(REFUSED, "ignored the lock", () -> versions.extend("a", "v", UNTIL));
        }
        server.play(S3_STORED, S3_DENIED);
        assertFails(REFUSED, "cannot read back the lock", () -> versions.put("a", BLOB, UNTIL));
        server.play(S3_STORED, s3Lock("COMPLIANCE", UNTIL));
        assertThat(versions.put("a", BLOB, UNTIL)).isEqualTo(new CloudVersions.Stored("v", "e"));
        server.play(answer(200, "", "ETag: e"));
        assertFails(REFUSED, "ignored the lock", () -> versions.put("a", BLOB, UNTIL));
    }

    @Test
    void onceProvenAPutOrAnExtensionIsOneRequest() throws Exception {
        CloudVersions versions = open(Backend.MINIO);
        Answer held = s3Lock("COMPLIANCE", UNTIL);
        server.play(S3_STORED, held, s3Lock("COMPLIANCE", Instant.EPOCH), answer(200, ""), held);
        versions.put("a", BLOB, UNTIL);
        versions.extend("a", "v", UNTIL);

        server.play(S3_STORED);
        versions.put("a", BLOB, UNTIL);
        versions.extend("a", "v", UNTIL);
        assertThat(server.received).hasSize(2);
        assertSent(0, "x-amz-object-lock-mode: COMPLIANCE", "retain-until-date: " + UNTIL, "Content-MD5");
        assertSent(1, "retention", "versionId=v", "Content-MD5", "<Mode>COMPLIANCE");
    }

    @Test
    void aLockedPutIsRetriedLikeAnyOther() throws Exception {
        cloud = Clouds.open(Specs.of(Backend.MINIO, server.endpoint(), "shares", ""), CloudLimits.DEFAULT);
        server.play(ScriptedServer.reset(), S3_STORED, s3Lock("COMPLIANCE", UNTIL));
        assertThat(cloud.versions().put("a", BLOB, UNTIL).version()).isEqualTo("v");
        server.play(ScriptedServer.reset(), S3_STORED);
        assertFails(TRANSIENT, "cannot write", () -> cloud.urgent().versions().put("a", BLOB, UNTIL));
    }

    @Test
    void aDeniedDeleteIsALockOnlyWhileThereIsOne() throws Exception {
        CloudVersions versions = open(Backend.MINIO);
        server.play(S3_DENIED, s3Lock("COMPLIANCE", UNTIL));
        assertFails(LOCKED, "protects the blob", () -> versions.delete("a", "v"));
        server.play(S3_DENIED, s3Lock("COMPLIANCE", Instant.EPOCH));
        assertFails(REFUSED, "no permission", () -> versions.delete("a", "v"));
    }

    @Test
    void onlyTheProviderCanSayThatItLacksLocksOrVersions() throws Exception {
        CloudVersions versions = open(Backend.MINIO);
        server.play(answer(501, "<Error><Code>NotImplemented</Code></Error>"));
        assertThat(versions.whyNoLocks()).isPresent();
        assertFails(UNVERSIONED, "keeps no versions", () -> versions.list("", null));
        server.play(S3_DENIED);
        assertFails(REFUSED, "no permission", versions::whyNoLocks);
        server.play(answer(200, "<html><body>Sign in</body></html>"));
        assertFails(TRANSIENT, "not a storage service's", versions::whyNoLocks);
        assertFails(TRANSIENT, "not a storage service's", () -> versions.list("", null));
    }

    @Test
    void theTimeComesFromTheProviderAndNotFromAProxy() throws Exception {
        CloudVersions versions = open(Backend.MINIO);
        String date = "Date: " + AZURE_DATE;
        server.play(answer(502, "", date));
        assertFails(TRANSIENT, "failed", versions::whyNoLocks);
        server.play(answer(204, "", date, "Age: 900"), answer(204, "", "Date: soon"));
        cloud.delete("a");
        cloud.delete("a");
        assertThat(cloud.providerTime()).isEmpty();
        server.play(answer(403, "<Error><Code>RequestTimeTooSkewed</Code></Error>", date, "x-amz-request-id: 1"));
        assertFails(REFUSED, "clock", versions::whyNoLocks);
        assertThat(cloud.providerTime()).map(ProviderTime::date).contains(UNTIL);
    }

    @Test
    void theCheckCatchesALockThatDoesNotHold() throws Exception {
        open(Backend.MINIO);
        Answer held = s3Lock("COMPLIANCE", UNTIL);
        Answer noVersions = answer(200, "<ListVersionsResult><IsTruncated>false</IsTruncated></ListVersionsResult>");
        server.play(S3_DENIED, S3_STORED, held, noVersions, held, answer(204, ""), noVersions);
        assertThat(CloudCheckTest.complaints(new LockProbe(cloud, "check-1", new byte[99]).findings(Duration.ZERO)))
                .contains("PROBLEM a delete of the locked version succeeded, so this provider's locks protect nothing");
    }

    @Test
    void googleLocksAGenerationInTheStrictMode() throws Exception {
        CloudVersions versions = open(Backend.FAKE_GCS);
        server.play(gcsBlob("Unlocked", UNTIL));
        assertFails(REFUSED, "ignored the lock", () -> versions.put("a", BLOB, UNTIL));

        server.play(gcsBlob("Locked", Instant.EPOCH), gcsBlob("Locked", UNTIL));
        versions.extend("a", "7", UNTIL);
        assertSent(1, "PATCH ", "generation=7", "\"mode\":\"Locked\"", "2099-01-02T03:04:05.000Z");

        server.play(gcsError(403, "forbidden"), gcsBlob("Locked", UNTIL));
        versions.extend("a", "7", UNTIL.minusSeconds(9));
        server.play(gcsError(403, "forbidden"), gcsBlob("Locked", UNTIL));
        assertFails(REFUSED, "no permission", () -> versions.extend("a", "7", UNTIL.plusSeconds(9)));

        server.play(gcsError(403, "retentionPolicyNotMet"));
        assertFails(LOCKED, "protects the blob", () -> versions.delete("a", "7"));
        assertSent(0, "DELETE ", "generation=7");
    }

    @Test
    void googleNeedsRetentionAndVersioning() throws Exception {
        CloudVersions versions = open(Backend.FAKE_GCS);
        String bucket = """
                {"kind": "storage#bucket", "objectRetention": {"mode": "%s"}, "versioning": {"enabled": %s}}""";
        server.play(
                answer(200, bucket.formatted("", true)),
                answer(200, bucket.formatted("Enabled", false)),
                answer(200, bucket.formatted("Enabled", true)));
        assertThat(versions.whyNoLocks()).get().asString().contains("no object retention");
        assertThat(versions.whyNoLocks()).get().asString().contains("no versioning");
        assertThat(versions.whyNoLocks()).isEmpty();
    }

    @Test
    void googleIsAskedForFullControlOnlyToLock(@TempDir Path folder) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(1024);
        Path file = Files.writeString(folder.resolve("key.json"), """
                {"type": "service_account", "client_id": "1", "client_email": "a", "private_key_id": "1",
                 "token_uri": "%s/token", "private_key": "-----BEGIN PRIVATE KEY-----\\n%s\\n-----END PRIVATE KEY-----\\n"}
                """.formatted(
                server.endpoint(),
                Base64.getEncoder()
                        .encodeToString(generator.generateKeyPair().getPrivate().getEncoded())));
        cloud = Clouds.adapter(
                new CloudSpec.Gcs("shares", "", server.endpoint(), null, file, false), 9, new Proxies(Map.of()));
        Answer token = answer(200, "{\"access_token\": \"t\", \"expires_in\": 3600}");
        server.play(token, gcsBlob("Locked", Instant.EPOCH), token, gcsBlob("Locked", UNTIL));
        cloud.versions().extend("a", "7", UNTIL);
        assertThat(claimsOf(server.received.get(0))).contains("devstorage.read_write");
        assertThat(claimsOf(server.received.get(2))).contains("devstorage.full_control");
    }

    @Test
    void azureLocksAVersionInTheStrictMode() throws Exception {
        CloudVersions versions = open(Backend.AZURITE);
        server.play(azureStored(), azureBlob("unlocked"));
        assertFails(REFUSED, "ignored the lock", () -> versions.put("a", BLOB, UNTIL));
        server.play(azureStored(), azureBlob("locked"));
        assertThat(versions.put("a", BLOB, UNTIL).version()).isEqualTo(AZURE_ID);
        assertSent(0, "x-ms-immutability-policy-mode: locked", "until-date: " + AZURE_DATE, "Content-MD5");
        assertSent(1, "HEAD ", "versionid=" + AZURE_ID);

        server.play(azureBlob("unlocked"), azureBlob("locked"));
        versions.extend("a", AZURE_ID, UNTIL);
        assertSent(1, "PUT ", "comp=immutabilityPolicies", "versionid=" + AZURE_ID, "mode: locked", AZURE_DATE);

        server.play(answer(200, "x", "ETag: e"));
        assertThat(versions.getWhole("a", AZURE_ID, 1)).containsExactly('x');
        assertSent(0, "GET ", "versionid=" + AZURE_ID);

        server.play(answer(
                200,
                "",
                FROM_AZURE,
                "x-ms-immutable-storage-with-versioning-enabled: true",
                "x-ms-has-immutability-policy: false",
                "x-ms-has-legal-hold: false"));
        assertThat(versions.whyNoLocks()).isEmpty();
    }

    @Test
    void azureDeletesTheCurrentVersionByDeletingItsNameFirst() throws Exception {
        CloudVersions versions = open(Backend.AZURITE);
        Answer isCurrent = azureError(403, "OperationNotAllowedOnRootBlob");
        for (Answer byName : List.of(answer(202, ""), azureError(412, "ConditionNotMet"))) {
            server.play(isCurrent, azureBlob("unlocked"), byName, answer(202, ""));
            versions.delete("a", AZURE_ID);
            assertSent(2, "DELETE /shares/a HTTP", "If-Match: ");
            assertSent(3, "DELETE ", "versionid=" + AZURE_ID);
        }
        server.play(isCurrent, azureBlob("locked"), azureError(409, "BlobImmutableDueToPolicy"));
        assertFails(LOCKED, "protects the blob", () -> versions.delete("a", AZURE_ID));
        assertThat(server.received).hasSize(3);
    }

    @Test
    void azureHidesALockedBlobUnderAnEmptyVersion() throws Exception {
        open(Backend.AZURITE);
        Answer locked = azureError(409, "BlobImmutableDueToPolicy");
        server.play(locked, azureStored(), answer(200, ""), answer(202, ""));
        cloud.delete("a");
        assertSent(1, "PUT ", "x-ms-immutability-policy-mode: unlocked");
        assertSent(2, "DELETE ", "comp=immutabilityPolicies");
        assertSent(3, "DELETE /shares/a HTTP");
        assertSent(4, "DELETE ", "versionid=" + AZURE_ID);

        server.play(locked);
        assertFails(LOCKED, "protects the blob", () -> cloud.delete("a"));
    }

    @Test
    void azureDatesAVersionByItsLastChange() throws Exception {
        CloudVersions versions = open(Backend.AZURITE);
        String blob = """
                <Blob><Name>a</Name><VersionId>%s</VersionId>%s<Properties>
                <Creation-Time>Thu, 01 Jan 1970 00:00:00 GMT</Creation-Time><Last-Modified>%s</Last-Modified>
                <Content-Length>5</Content-Length></Properties></Blob>""";
        server.play(answer(
                200,
                "<EnumerationResults><Blobs>" + blob.formatted("1", "", AZURE_DATE)
                        + blob.formatted("2", "<IsCurrentVersion>true</IsCurrentVersion>", AZURE_DATE)
                        + "</Blobs><NextMarker/></EnumerationResults>",
                FROM_AZURE,
                "Content-Type: application/xml"));
        assertThat(versions.list("", null).versions())
                .containsExactly(
                        new BlobVersion("a", "1", 5, UNTIL, null, false, false, false),
                        new BlobVersion("a", "2", 5, UNTIL, null, false, true, false));
        assertSent(0, "include=versions");
    }

    private CloudVersions open(Backend dialect) throws CloudException {
        cloud = Clouds.adapter(Specs.of(dialect, server.endpoint(), "shares", ""), 9, new Proxies(Map.of()));
        return cloud.versions();
    }

    private void assertSent(int number, String... parts) {
        String request = server.received.get(number).replace("%3A", ":");
        for (String part : parts) {
            assertThat(request.toLowerCase(Locale.ROOT)).contains(part.toLowerCase(Locale.ROOT));
        }
    }

    private static void assertFails(CloudException.Kind kind, String saying, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(saying)
                .isInstanceOfSatisfying(
                        CloudException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }

    private static String claimsOf(String tokenRequest) {
        String assertion = URLDecoder.decode(tokenRequest.substring(tokenRequest.indexOf("assertion=")), UTF_8);
        return new String(Base64.getUrlDecoder().decode(assertion.split("\\.", -1)[1]), UTF_8);
    }

    private static Answer s3Lock(String mode, Instant until) {
        return answer(
                200,
                "<Retention><Mode>%s</Mode><RetainUntilDate>%s</RetainUntilDate></Retention>".formatted(mode, until));
    }

    private static Answer gcsBlob(String mode, Instant until) {
        return answer(200, """
                {"generation": "7", "crc32c": "c", "retention": {"mode": "%s", "retainUntilTime": "%s"}}
                """.formatted(mode, until));
    }

    private static Answer gcsError(int status, String reason) {
        return answer(status, """
                {"error": {"code": %d, "errors": [{"reason": "%s"}]}}
                """.formatted(status, reason), "Content-Type: application/json");
    }

    private static Answer azureStored() {
        return answer(
                201, "", "Content-MD5: AAAA", "x-ms-request-server-encrypted: true", "x-ms-version-id: " + AZURE_ID);
    }

    private static Answer azureBlob(String mode) {
        return answer(
                200,
                "",
                "ETag: \"e\"",
                "x-ms-immutability-policy-mode: " + mode,
                "x-ms-immutability-policy-until-date: " + AZURE_DATE);
    }

    private static Answer azureError(int status, String code) {
        return answer(status, "", "x-ms-error-code: " + code);
    }
}
