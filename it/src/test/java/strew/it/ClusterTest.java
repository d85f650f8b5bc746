package strew.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Gateway.BUCKET;
import static strew.it.harness.Samples.KIB;
import static strew.it.harness.Samples.MIB;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import strew.it.harness.AdminApi;
import strew.it.harness.Cluster;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.Mischief;
import strew.it.harness.Model;
import strew.it.harness.S3Http;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.it.harness.SharedKeys;
import strew.it.harness.Step;
import strew.it.harness.StopAtFirstFailure;
import strew.it.harness.Traffic;
import strew.it.harness.Wire;
import tools.jackson.databind.JsonNode;

/// Three gateways on PostgreSQL. The cases share one cluster, and each does it more harm than the one before.
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@ExtendWith(StopAtFirstFailure.class)
@Order(1)
class ClusterTest {
    /// How long to go on with random faults, after one of each kind.
    private static final Duration SOAK = Duration.ofSeconds(Long.getLong("cluster.seconds", 0));

    private static final Duration LONGEST_OUTAGE = Duration.ofSeconds(15);
    private static final byte[] EMPTY = {};

    @AutoClose
    private static final Sandbox SANDBOX = new Sandbox();

    private static final Model MODEL = new Model();
    private static final SharedKeys KEYS = new SharedKeys();
    private static Cluster cluster;

    @BeforeAll
    static void start() throws Exception {
        cluster = new Cluster(SANDBOX);
    }

    @Test
    @Order(1)
    void dataDeduplicatesAcrossGateways() throws Exception {
        long empty = storedBytes();
        MODEL.put(cluster.gateway(0), "original", 1, 300 * KIB);
        long once = storedBytes();
        MODEL.put(cluster.gateway(1), "twin", 1, 300 * KIB);

        assertThat(once - empty).isGreaterThan(400 * KIB);
        assertThat(storedBytes()).isEqualTo(once);
        MODEL.assertReadable(cluster.gateway(2));
    }

    @Test
    @Order(2)
    void anUploadsPartsGoThroughDifferentGateways() {
        List<byte[]> contents = List.of(new byte[5 * MIB], Samples.random(2, 50 * KIB));
        String id = cluster.gateway(0)
                .s3()
                .createMultipartUpload(request -> request.bucket(BUCKET).key("joined"))
                .uploadId();
        List<CompletedPart> parts = new ArrayList<>();
        for (byte[] content : contents) {
            int number = parts.size() + 1;
            String etag = cluster.gateway(number)
                    .s3()
                    .uploadPart(
                            request -> request.bucket(BUCKET)
                                    .key("joined")
                                    .uploadId(id)
                                    .partNumber(number),
                            RequestBody.fromBytes(content))
                    .eTag();
            parts.add(CompletedPart.builder().partNumber(number).eTag(etag).build());
        }
        cluster.gateway(0)
                .s3()
                .completeMultipartUpload(request ->
                        request.bucket(BUCKET).key("joined").uploadId(id).multipartUpload(all -> all.parts(parts)));

        Samples.assertSameBytes(
                "joined", cluster.gateway(1).get("joined"), Bytes.concat(contents.toArray(byte[][]::new)));
    }

    @Test
    @Order(3)
    void aChangeOfRightsHoldsAtOnceOnEveryGateway() throws Exception {
        MODEL.put(cluster.gateway(0), "guarded", KIB);
        AwsBasicCredentials ann = addUser("ann");
        String formula = "/v1/buckets/" + BUCKET + "/policy";
        assertEveryGatewayAnswers(403, ann);
        admin(1).call(200, "PUT", formula, "{\"read\": \"staff\"}");
        assertEveryGatewayAnswers(200, ann);
        admin(2).call(200, "PUT", formula, "{\"read\": \"board\"}");
        assertEveryGatewayAnswers(403, ann);

        cluster.gateway(1)
                .s3()
                .putBucketPolicy(request -> request.bucket(BUCKET).policy("""
                {"Statement": [{"Effect": "Allow", "Principal": {"AWS": "ann"}, "Action": "s3:GetObject",
                 "Resource": "arn:aws:s3:::%s/*"}]}
                """.formatted(BUCKET)));
        assertEveryGatewayAnswers(200, ann);
        admin(2).call(204, "DELETE", "/v1/users/ann/keys/" + ann.accessKeyId(), "");
        assertEveryGatewayAnswers(403, ann);
    }

    @Test
    @Order(4)
    void theDatabaseHoldsNoSecret() throws Exception {
        AwsBasicCredentials bob = addUser("bob");
        String token = admin(1).call(201, "POST", "/v1/tokens", "{\"name\": \"monitor\", \"read_only\": true}")
                .required("token")
                .asString();
        // Too short and too varied to be compressed.
        String content = HexFormat.of().formatHex(Samples.random(3, 12));
        cluster.gateway(2).put("confidential", content.getBytes(UTF_8));
        // A root in the clear would hold the start of its one chunk's hash, beside the secret.
        byte[] fingerprint =
                Arrays.copyOf(Hashing.sha256().hashString(content, UTF_8).asBytes(), 16);
        String recoveryKey = Files.readString(cluster.directory(0).resolve("recovery.key"));

        String dump = cluster.postgres().dump(cluster.database());

        assertThat(formsOf("confidential")).as("a key, which is in the clear").anyMatch(dump::contains);
        assertThat(formsOf("staff")).as("a field of a record, which is too").anyMatch(dump::contains);
        for (String secret : List.of(
                bob.secretAccessKey(),
                token,
                content,
                new String(fingerprint, ISO_8859_1),
                chunkerSeed(),
                cluster.gateway(0).keys().secretAccessKey(),
                cluster.gateway(0).adminToken(),
                keyBytes(recoveryKey))) {
            assertThat(formsOf(secret)).noneMatch(dump::contains);
        }
    }

    @Test
    @Order(5)
    void aCollectionDoesNotWaitForTheJournalBeforeEachDelete() throws Exception {
        int shipper = cluster.awaitShipper();
        List<ObjectIdentifier> litter = new ArrayList<>();
        for (int i = 0; i < 48; i++) {
            cluster.gateway(shipper).put("litter-" + i, Samples.random(100 + i, 100));
            litter.add(ObjectIdentifier.builder().key("litter-" + i).build());
        }
        cluster.gateway(shipper)
                .s3()
                .deleteObjects(request -> request.bucket(BUCKET).delete(all -> all.objects(litter)));
        int before = cluster.segments();

        JsonNode job = admin((shipper + 1) % Cluster.SIZE).runJob(Traffic.COLLECTION);

        assertThat(job.requiredAt("/result/dropped_packs").asInt()).isGreaterThanOrEqualTo(litter.size());
        // Eight packs go at once, from four clouds in turn: waiting each time would take 24 segments at the least.
        assertThat(cluster.segments() - before).isLessThan(20);
    }

    @Test
    @Order(6)
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void sharedKeysAreLinearizableWhileGatewaysDieAndPause() throws Exception {
        try (var traffic = new Traffic(cluster, KEYS)) {
            var mischief = new Mischief(cluster, traffic);
            mischief.run(SOAK);
            traffic.finish();
            List<Step> steps = KEYS.steps();
            System.out.printf(
                    "%d requests, %d of them acknowledged writes and %d in doubt. %d collections deleted %d bytes."
                            + " Faults: %s%n",
                    steps.size(),
                    steps.stream()
                            .filter(step -> step.wrote() != null && !step.inDoubt())
                            .count(),
                    steps.stream().filter(Step::inDoubt).count(),
                    traffic.collections(),
                    traffic.collectedBytes(),
                    mischief);

            assertHistoryHolds(cluster.all());
            assertThat(mischief.longestOutage()).isLessThan(LONGEST_OUTAGE);
            assertThat(traffic.collectedBytes()).isPositive();
            // That advice is for two catalogs on the same clouds.
            assertThat(cluster.logLines()).noneMatch(line -> line.contains("stop both"));
        }
    }

    @Test
    @Order(7)
    void aDatabaseRestartGives503sAndNeedsNoHelp() throws Exception {
        MODEL.put(cluster.gateway(0), "before the restart", KIB);
        cluster.postgres().close();
        Gateway first = cluster.gateway(0);
        Model.refused(503, () -> first.get("before the restart"));
        Model.refused(503, () -> cluster.gateway(1).put("during the restart", new byte[1]));
        awaitUnready(first, "database does not answer");
        cluster.postgres().restart();

        for (Gateway gateway : cluster.all()) {
            Eventually.until("writes succeed", () -> KEYS.put(S3Http.of(gateway), "after-the-restart") != null);
            MODEL.assertReadable(gateway);
        }
    }

    /// Swapping the table's rows stands in for the failover, and for the old primary's return.
    @Test
    @Order(8)
    void aReplicaThatIsBehindIsNotServedEvenByAGatewayThatSawNothingLater() throws Exception {
        int place = cluster.awaitShipper();
        Gateway shipper = cluster.gateway(place);
        Gateway unaware = cluster.gateway((place + 1) % Cluster.SIZE);
        String swap = "LOCK strew_catalog; CREATE TABLE %s AS TABLE strew_catalog; TRUNCATE strew_catalog;"
                + " INSERT INTO strew_catalog TABLE %s";
        shipper.admin().runJob("{\"kind\": \"rekey\", \"bucket\": \"absent\"}");
        unaware.signal("STOP");
        cluster.postgres().sql(cluster.database(), "CREATE TABLE replica AS TABLE strew_catalog");
        MODEL.put(shipper, "before the failover", KIB);
        cluster.postgres().sql(cluster.database(), swap.formatted("old_primary", "replica"));

        Eventually.until(
                "the status gives the reason",
                () -> SANDBOX.strew("status", "--dir", cluster.directory(place).toString())
                        .err()
                        .contains("behind the clouds"));
        Model.refused(503, () -> shipper.get("before the failover"));
        unaware.signal("CONT");
        Model.refused(503, () -> unaware.get("before the failover"));
        awaitUnready(unaware, "");

        cluster.postgres().sql(cluster.database(), swap.formatted("abandoned", "old_primary"));
        for (Gateway gateway : cluster.all()) {
            Eventually.until("writes succeed", () -> KEYS.put(S3Http.of(gateway), "after-the-failover") != null);
            MODEL.assertReadable(gateway);
        }
        // It has joined again, and remembers both the job and that it failed.
        assertThat(shipper.admin().get("/v1/jobs").findValuesAsString("error"))
                .contains("The bucket absent does not exist.");
        assertThat(shipper.admin().get("/v1/alerts").findValuesAsString("subject"))
                .contains("rekey absent");
    }

    @Test
    @Order(9)
    void aLostDatabaseIsRebuiltFromTheClouds() throws Exception {
        AwsBasicCredentials carol = addUser("carol");
        MODEL.put(cluster.gateway(1), "last but one", 100 * KIB);
        MODEL.put(cluster.gateway(2), "last", 100 * KIB);

        cluster.loseAllButTheCloudsAndRecover();
        cluster.join(1);

        MODEL.put(cluster.gateway(1), "after the recovery", KIB);
        MODEL.assertReadable(cluster.gateway(0));
        assertHistoryHolds(List.of(cluster.gateway(0), cluster.gateway(1)));
        new S3Http(cluster.gateway(1).url(), carol).require("GET", "/", Map.of(), EMPTY);
        admin(1).assertUndamaged();
        assertThat(cluster.logLines()).noneMatch(line -> line.contains("Z ERROR "));
    }

    /// Ends each key's history with a read, which no lost write can pass.
    private static void assertHistoryHolds(List<Gateway> gateways) throws InterruptedException {
        int turn = 0;
        for (String key : KEYS.keys()) {
            assertThat(KEYS.get(S3Http.of(gateways.get(turn++ % gateways.size())), key))
                    .as("a read of %s", key)
                    .isNotNull();
        }
        KEYS.assertLinearizable();
    }

    private static void awaitUnready(Gateway gateway, String saying) throws Exception {
        Eventually.until("the probe fails", () -> {
            Wire.Reply ready =
                    Wire.exchange(gateway.adminUrl(), "GET /readyz HTTP/1.1\r\nHost: strew\r\n\r\n", new byte[0]);
            return ready.status() == 503 && new String(ready.body(), UTF_8).contains(saying);
        });
    }

    private static AdminApi admin(int place) {
        return cluster.gateway(place).admin();
    }

    private static long storedBytes() throws Exception {
        return admin(2).status().required("stored_bytes").asLong();
    }

    private static AwsBasicCredentials addUser(String name) throws Exception {
        var keys = AwsBasicCredentials.create("key-of-" + name, "the-secret-of-" + name);
        admin(0).call(201, "POST", "/v1/users", """
                {"name": "%s", "attributes": ["staff"], "access_key": "%s", "secret_key": "%s"}
                """.formatted(name, keys.accessKeyId(), keys.secretAccessKey()));
        return keys;
    }

    private static void assertEveryGatewayAnswers(int status, AwsBasicCredentials keys) throws Exception {
        for (Gateway gateway : cluster.all()) {
            assertThat(new S3Http(gateway.url(), keys)
                            .send("GET", "/" + BUCKET + "/guarded", Map.of(), EMPTY)
                            .statusCode())
                    .isEqualTo(status);
        }
    }

    private static String chunkerSeed() throws Exception {
        String terms = S3Http.text(
                S3Http.of(cluster.gateway(0)).require("POST", "/" + BUCKET + "/any?push=terms", Map.of(), EMPTY));
        return new String(HexFormat.of().parseHex(terms.replaceAll("(?s).*seed=(\\w+).*", "$1")), ISO_8859_1);
    }

    private static String keyBytes(String file) {
        String digits = file.replace("STREW-KEY-1-", "").replaceAll("\\P{XDigit}", "");
        return new String(HexFormat.of().parseHex(digits, 0, 64), ISO_8859_1);
    }

    /// As a dump would show it in a column of text, or in one of bytes.
    private static List<String> formsOf(String secret) {
        return List.of(secret, HexFormat.of().formatHex(secret.getBytes(ISO_8859_1)));
    }
}
