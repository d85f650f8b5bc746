package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.gateway.s3.protocol.LockHeaders.MODE;
import static strew.gateway.s3.protocol.LockHeaders.UNTIL;
import static strew.store.Retention.Mode.COMPLIANCE;
import static strew.store.Retention.Mode.GOVERNANCE;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.gateway.http.RawClient.Reply;
import strew.gateway.s3.auth.Credentials;
import strew.store.Description;
import strew.store.Draft;
import strew.store.Precondition;
import strew.store.Retention;
import strew.store.VersioningSettings;

/// Whose objects a caller may lock, for how little and for how long.
class LockRulesTest extends Gateway {
    private static final VersioningSettings.DefaultRetention A_MONTH =
            new VersioningSettings.DefaultRetention(COMPLIANCE, 30, 0);

    private static Credentials writer;
    private static Credentials owner;

    @BeforeAll
    static void addUsers() {
        writer = user("writer", "team");
        owner = user("owner");
    }

    @BeforeEach
    void enableLocks() {
        setPolicy(bucket, "team", "team");
        setDefault(null);
        put("source", "x");
    }

    @Test
    void aWriterMayLockForLongerThanTheDefaultButNotForLess() throws IOException {
        send(writer, "PUT", "/earlier", "x");
        setDefault(A_MONTH);
        assertThat(create(writer, COMPLIANCE, inDays(29))).containsOnly(403);
        assertThat(create(writer, GOVERNANCE, inDays(60))).containsOnly(403);
        assertError(403, "AccessDenied", retain(writer, "earlier", COMPLIANCE, inDays(1)));
        assertError(403, "AccessDenied", retain(writer, "earlier", GOVERNANCE, inDays(60)));

        assertThat(create(writer, COMPLIANCE, inDays(30).minusSeconds(60))).containsOnly(200);
        assertThat(retain(writer, "put", COMPLIANCE, inDays(60)).status()).isEqualTo(200);
        assertThat(create(Signing.ROOT, GOVERNANCE, inDays(1))).containsOnly(200);
    }

    @Test
    void anUploadThatHasFallenShortOfTheDefaultGetsIt() throws IOException {
        String id = send(
                        writer,
                        "POST",
                        "/k?uploads",
                        "",
                        MODE,
                        "GOVERNANCE",
                        UNTIL,
                        inDays(1).toString())
                .body()
                .replaceAll("(?s).*<UploadId>|</UploadId>.*", "");
        String etag = send(writer, "PUT", "/k?partNumber=1&uploadId=" + id, "x")
                .headers()
                .get("etag");
        setDefault(A_MONTH);
        String parts =
                "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>%s</ETag></Part></CompleteMultipartUpload>"
                        .formatted(etag);
        assertThat(send(writer, "POST", "/k?uploadId=" + id, parts).status()).isEqualTo(200);
        Retention got = store.objects().head(bucket, "k").description().retention();
        assertThat(got.mode()).isEqualTo(COMPLIANCE);
        assertThat(Instant.ofEpochMilli(got.until())).isAfter(inDays(29));
        assertThat(retain(writer, "k", COMPLIANCE, inDays(60)).status()).isEqualTo(200);
    }

    @Test
    void toLockWhatAnotherWroteTakesAGrant() throws IOException {
        assertError(403, "AccessDenied", retain(writer, "source", COMPLIANCE, inDays(1)));
        assertError(403, "AccessDenied", retain(writer, "source", GOVERNANCE, inDays(1)));
        send("PUT", "?policy", """
                {"Statement": {"Effect": "Allow", "Principal": {"AWS": "writer"}, "Action": "s3:PutObjectRetention",
                               "Resource": "*"}}""");
        assertThat(retain(writer, "source", COMPLIANCE, inDays(1)).status()).isEqualTo(200);
        assertError(403, "AccessDenied", retain(writer, "source", COMPLIANCE, inDays(4000)));
    }

    @Test
    void aVersionThatNamesNoWriterIsItsTenants() throws IOException {
        for (String tenant : List.of("writer", "root")) {
            try (Draft draft = store.objects().write(bucket, tenant, new ByteArrayInputStream(new byte[1]), 1)) {
                store.objects().put(draft, tenant, new Description("etag", new TreeMap<>()), Precondition.NONE);
            }
        }
        assertThat(retain(writer, "writer", COMPLIANCE, inDays(1)).status()).isEqualTo(200);
        assertError(403, "AccessDenied", retain(writer, "root", COMPLIANCE, inDays(1)));
    }

    @Test
    void notEvenInTheirOwnBucketDoesAUserPassTheCeiling() throws IOException {
        store.admin().buckets().setOwner(bucket, "owner");
        assertThat(create(owner, COMPLIANCE, inDays(3660))).containsOnly(403);
        assertThat(create(owner, GOVERNANCE, inDays(3660))).containsOnly(200);
        assertThat(retain(owner, "source", COMPLIANCE, inDays(3660)).body()).contains("max_compliance_lock");
        assertError(403, "AccessDenied", putDefault(owner, "COMPLIANCE", 11));
        assertError(403, "AccessDenied", putDefault(Signing.ROOT, "COMPLIANCE", 11));
        assertThat(putDefault(owner, "GOVERNANCE", 11).status()).isEqualTo(200);
        assertThat(putDefault(owner, "COMPLIANCE", 10).status()).isEqualTo(200);
        assertThat(send(owner, "PUT", "/k", "x").status()).isEqualTo(200);
        assertThat(create(owner, COMPLIANCE, inDays(3653))).containsOnly(200);
    }

    @Test
    void aDefaultPastTheCeilingHoldsOnlyInABucketOfRoots() throws IOException {
        assertThat(putDefault(Signing.ROOT, "COMPLIANCE", 20).status()).isEqualTo(200);
        assertThat(send(writer, "PUT", "/k", "x").status()).isEqualTo(200);
        assertThat(create(writer, COMPLIANCE, inDays(8000))).containsOnly(403);
        store.admin().buckets().setOwner(bucket, "owner");
        assertThat(send(owner, "PUT", "/k", "x").body()).contains("default retention is too long");
    }

    private static Instant inDays(int days) {
        return Instant.now().plus(Duration.ofDays(days));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            header   | 2100-01-01T00:00:00Z            | 403
            document | 2100-01-01T00:00:00Z            | 403
            header   | Fri, 01 Jan 2100 00:00:00 GMT   | 403
            document | Fri, 01 Jan 2100 00:00:00 GMT   | 403
            header   | 9999-12-31T23:59:59-08:00       | 403
            document | Fri, 31 Dec 9999 23:59:59 -0800 | 403
            header   | Thu, 01 Jan 2099 00:00:00 GMT   | 200
            document | Thu, 01 Jan 2099 00:00:00 GMT   | 200
            """)
    void aPolicyJudgesTheTimeHoweverItIsSpelt(String place, String until, int status) throws IOException {
        String policy = """
                {"Statement": {"Effect": "Deny", "Principal": "*", "Action": "s3:PutObjectRetention", "Resource": "*",
                  "Condition": {"DateGreaterThan": {"s3:object-lock-retain-until-date": "2099-06-01T00:00:00Z"}}}}""";
        assertThat(send("PUT", "?policy", policy).status()).isEqualTo(204);
        assertThat(send(writer, "PUT", "/k", "x").status()).isEqualTo(200);
        String document =
                "<Retention><Mode>GOVERNANCE</Mode><RetainUntilDate>%s</RetainUntilDate></Retention>".formatted(until);
        Reply reply = place.equals("header")
                ? send(writer, "PUT", "/k", "x", MODE, "GOVERNANCE", UNTIL, until)
                : send(writer, "PUT", "/k?retention", document);
        assertThat(reply.status()).as(reply.body()).isEqualTo(status);
    }

    private void setDefault(VersioningSettings.DefaultRetention rule) {
        store.buckets()
                .changeVersioning(
                        bucket, _ -> new VersioningSettings(VersioningSettings.Versioning.ENABLED, true, rule));
    }

    private Reply putDefault(Credentials caller, String mode, int years) throws IOException {
        return send(caller, "PUT", "?object-lock", """
                <ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled><Rule><DefaultRetention>
                <Mode>%s</Mode><Years>%d</Years></DefaultRetention></Rule></ObjectLockConfiguration>""".formatted(mode, years));
    }

    /// The statuses of a PUT, a copy and the start of an upload.
    private List<Integer> create(Credentials caller, Retention.Mode mode, Instant until) throws IOException {
        String time = until.toString();
        return List.of(
                send(caller, "PUT", "/put", "x", MODE, mode.name(), UNTIL, time).status(),
                send(
                                caller,
                                "PUT",
                                "/copy",
                                "",
                                MODE,
                                mode.name(),
                                UNTIL,
                                time,
                                "x-amz-copy-source",
                                bucket + "/source")
                        .status(),
                send(caller, "POST", "/upload?uploads", "", MODE, mode.name(), UNTIL, time)
                        .status());
    }

    private Reply retain(Credentials caller, String key, Retention.Mode mode, Instant until) throws IOException {
        return send(
                caller,
                "PUT",
                "/" + key + "?retention",
                "<Retention><Mode>%s</Mode><RetainUntilDate>%s</RetainUntilDate></Retention>".formatted(mode, until));
    }
}
