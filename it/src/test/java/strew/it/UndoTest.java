package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Samples.KIB;
import static strew.it.harness.Samples.MIB;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.services.s3.model.Tag;
import strew.it.harness.Checkout;
import strew.it.harness.CloudFolder;
import strew.it.harness.Gateway;
import strew.it.harness.Outcome;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.it.harness.StopAtFirstFailure;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// With the default settings, aws-cli empties and removes one bucket, and overwrites all of another. Both come back.
@TestInstance(Lifecycle.PER_CLASS)
@TestMethodOrder(OrderAnnotation.class)
@ExtendWith(StopAtFirstFailure.class)
class UndoTest {
    private static final String REMOVED = "photos";
    private static final String OVERWRITTEN = "ledgers";
    private static final String SEALED = "sealed";
    private static final String FORGED = "a\u001b[2Jb\nforged";
    private static final List<String> SMALL = List.of("empty", "tagged", "2029/a b.txt", "2030/写真", FORGED);
    /// Enough for aws-cli to upload it in parts.
    private static final int LARGE_BYTES = 9 * MIB;

    private static final byte[] CUSTOMER_KEY = Samples.random(7, 32);

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private Gateway gateway;
    private Map<String, String> past;
    private String before;

    @BeforeAll
    void haveAnAccident() throws Exception {
        Checkout.tool("aws");
        gateway = sandbox.serve();
        gateway.exportTo(sandbox);
        sandbox.set("TZ", "Asia/Kolkata");
        Files.write(sandbox.path("customer.key"), CUSTOMER_KEY);
        for (String folder : List.of(REMOVED, OVERWRITTEN, "noise")) {
            for (String key : SMALL) {
                write(folder, key, key.equals("empty") ? 0 : 20 * KIB);
            }
            write(folder, "large", folder.equals("noise") ? KIB : LARGE_BYTES);
            write(folder, SEALED, folder.equals("noise") ? KIB : LARGE_BYTES);
        }
        List.of(REMOVED, OVERWRITTEN).forEach(bucket -> gateway.s3().createBucket(request -> request.bucket(bucket)));
        sandbox.shell("""
                for b in photos ledgers; do
                    aws s3 cp --quiet --recursive --exclude sealed --metadata from=$b --cache-control no-cache $b s3://$b
                    aws s3 cp --quiet --sse-c --sse-c-key fileb://customer.key $b/sealed s3://$b
                done""");
        for (String bucket : List.of(REMOVED, OVERWRITTEN)) {
            gateway.s3()
                    .putObjectTagging(request -> request.bucket(bucket)
                            .key("tagged")
                            .tagging(tags -> tags.tagSet(
                                    Tag.builder().key("keep").value("yes").build())));
        }
        past = describeBoth(gateway);
        assertThat(past).hasSize(2 * (SMALL.size() + 2));
        assertThat(past.get("photos/sealed")).contains("-2\"");
        assertThat(past.get("ledgers/tagged")).contains("from=ledgers", "no-cache", "keep");

        before = sandbox.shell("date --rfc-3339=ns").out().strip();
        sandbox.shell("aws s3 rb --force s3://photos; aws s3 cp --quiet --recursive noise s3://ledgers");
        sandbox.strew("gc").assertReport(0, "Deleted     0 B", "keeps 16 versions"); // Two are from before their tags.
        gateway.kill();
        gateway = sandbox.serve();
    }

    @Test
    @Order(1)
    void historySaysWhatWentAndWhatItTakes() throws Exception {
        assertThat(sandbox.strew("history").assertSuccess().out()).containsPattern("\\+05:30 +root +root +photos\n");
        JsonNode listed = JsonMapper.shared()
                .readTree(sandbox.strew("history", OVERWRITTEN, "--since", before, "--json")
                        .assertSuccess()
                        .out());
        assertThat(listed.findValuesAsString("key")).hasSize(SMALL.size() + 2).containsAll(SMALL);
        assertThat(listed.findValuesAsString("cause")).containsOnly("overwrite");

        assertThat(gateway.admin().status().at("/history/stored_bytes").asLong())
                .isBetween(4L * LARGE_BYTES * 4 / 3, 4L * LARGE_BYTES * 3 / 2);
        sandbox.strew("status").assertReport(0, "History  ");
    }

    @Test
    @Order(2)
    void aTimeThatCannotBeUsedIsRefusedWithWhatCan() throws Exception {
        Outcome early = sandbox.strew("rewind", OVERWRITTEN, "--at", "8d");
        assertThat(early.exitCode()).isOne();
        assertThat(early.out()).contains("(8d 0h ago)");
        assertThat(early.err())
                .contains(gateway.admin().status().at("/history/earliest").asString());
    }

    @Test
    @Order(3)
    void aReadOnlyRecoveryShowsTheSamePast() throws Exception {
        sandbox.strew("export", "saved").assertSuccess();
        sandbox.strew("recover", "--from", "saved", "--at", before, "--read-only", "--dir", "past")
                .assertSuccess();
        Gateway drill = sandbox.serve("--dir", "past");

        assertThat(describeBoth(drill)).isEqualTo(past);
        assertThat(drill.admin().get("/v1/buckets/ledgers/history").required("items"))
                .isNotEmpty();
        drill.stop();
    }

    @Test
    @Order(4)
    void bothComeBackWholeForUnderAMegabyte() throws Exception {
        var clouds = new CloudFolder(sandbox.dataDirectory().resolve("clouds"));
        List<Path> blobs = clouds.files();

        String history = sandbox.strew("history", REMOVED).assertSuccess().out();
        assertThat(history).contains("a\\u001b[2Jb\\u000aforged").doesNotContain("\u001b");
        Matcher hint =
                Pattern.compile("strew (rewind photos --at \\S+) --dry-run").matcher(history);
        assertThat(hint.find()).as(history).isTrue();
        sandbox.strew("rewind", OVERWRITTEN, "--at", before, "--dry-run")
                .assertReport(0, "replace       9 MiB  large", "nothing was done");
        sandbox.strew("rewind", OVERWRITTEN, "--at", before).assertReport(0, "7 changed objects", "To undo this");
        sandbox.strew(hint.group(1).split(" ", -1)).assertReport(0, "Created", "7 missing objects");

        assertThat(describeBoth(gateway)).isEqualTo(past);
        assertThat(clouds.files().stream()
                        .filter(file -> !blobs.contains(file))
                        .mapToLong(file -> file.toFile().length())
                        .sum())
                .isBetween(1L, 999_999L);
    }

    @Test
    @Order(5)
    void whatCameBackOutlastsTheEndOfHistory() throws Exception {
        sandbox.strew("gc", "--grace", "0s").assertReport(0, "Expired");

        assertThat(gateway.admin().status().at("/history/versions").asLong(-1)).isZero();
        assertThat(describeBoth(gateway)).isEqualTo(past);
    }

    @Test
    @Order(6)
    void aPurgeErasesWhatHasGoneFromTheAuditLogToo() throws Exception {
        assertThat(sandbox.strew("rewind", "never-made", "--at", "0s").exitCode())
                .isOne();
        assertThat(sandbox.strew("audit", "--json").out()).contains("never-made");
        assertThat(sandbox.strew("gc", "--purge", "--grace", "1h").exitCode()).isEqualTo(2);

        sandbox.strew("gc", "--purge").assertReport(0, "All that was deleted before this began is erased.");

        assertThat(sandbox.strew("audit", "--json").out()).contains("purge").doesNotContain("never-made");
        assertThat(describeBoth(gateway)).isEqualTo(past);
    }

    private void write(String folder, String key, int bytes) throws IOException {
        Path file = sandbox.path(folder).resolve(key);
        Files.createDirectories(file.getParent());
        Files.write(file, Samples.random((folder + key).hashCode(), bytes));
    }

    /// All that a client can learn of each object.
    private static Map<String, String> describeBoth(Gateway server) {
        S3Client s3 = server.s3();
        Map<String, String> objects = new TreeMap<>();
        for (String bucket : List.of(REMOVED, OVERWRITTEN)) {
            for (S3Object listed : s3.listObjectsV2(
                            request -> request.bucket(bucket).encodingType("url"))
                    .contents()) {
                var get = GetObjectRequest.builder().bucket(bucket).key(listed.key());
                if (listed.key().equals(SEALED)) {
                    @SuppressWarnings("deprecation") // S3 asks for it.
                    byte[] md5 = Hashing.md5().hashBytes(CUSTOMER_KEY).asBytes();
                    get.sseCustomerAlgorithm("AES256")
                            .sseCustomerKey(Base64.getEncoder().encodeToString(CUSTOMER_KEY))
                            .sseCustomerKeyMD5(Base64.getEncoder().encodeToString(md5));
                }
                var whole = s3.getObjectAsBytes(get.checksumMode("ENABLED").build());
                GetObjectResponse headers = whole.response();
                objects.put(
                        bucket + "/" + listed.key(),
                        "%s %s %s %s"
                                .formatted(
                                        listed,
                                        headers,
                                        Hashing.sha256().hashBytes(whole.asByteArrayUnsafe()),
                                        s3.getObjectTagging(request ->
                                                        request.bucket(bucket).key(listed.key()))
                                                .tagSet()));
            }
        }
        return objects;
    }
}
