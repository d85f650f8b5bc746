package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.REFUSED;
import static strew.store.StoreException.Reason.WRONG_STATE;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.cloud.directory.DirectoryCloud;
import strew.store.catalog.RocksCatalog;
import strew.store.catalog.Transaction;
import strew.store.kit.KitReader;
import strew.store.objects.BucketRecord;
import strew.store.objects.Internals;
import tools.jackson.databind.json.JsonMapper;

/// A kit shows nothing that the gateway would keep from its user.
@Tag("slow")
class KitSecrecyTest extends StoreTest {
    private static final String DENIAL = "'Effect': 'Deny', 'Action': 's3:GetObject'";

    private KitReader kit;

    @BeforeEach
    void issueAKit() {
        test.addUser("reader", "staff");
        test.allow(BUCKET, "staff");
        test.put("k", random(1, 1000));
        kit = kit("reader");
    }

    @Test
    void whatIsSaidOfAnObjectAfterARevocationIsClosedToTheRevokedKit() {
        test.addUser("stayer", "staff");
        test.store
                .buckets()
                .changeVersioning(
                        BUCKET, _ -> new VersioningSettings(VersioningSettings.Versioning.ENABLED, false, null));
        test.put("untouched", random(2, 10));
        test.put("restored", random(3, 10));
        String newer = test.put("restored", random(4, 10)).version();
        publish();
        test.store.admin().users().remove("reader", null);

        var tags = ImmutableSortedMap.of("case", "closed");
        test.store
                .objects()
                .amend(BUCKET, "k", null, false, object -> object.description().withTags(tags));
        test.store.objects().delete(BUCKET, new Deletion("restored", newer, false, Precondition.NONE));
        publish();
        assertThat(tagsByKey(kit)).containsOnlyKeys("untouched");
        assertThat(tagsByKey(kit("stayer"))).hasSize(3).containsEntry("k", tags);
        assertThat(test.get("k")).isEqualTo(random(1, 1000));
    }

    @Test
    void publishingAndADenyOfReadingExcludeEachOther() {
        List<String> reading = List.of(
                DENIAL,
                "'Effect': ['Deny'], 'Action': ['s3:PutObject', 'S3:LIST*']",
                "'Effect': 'Deny', 'Action': '*'",
                "'Effect': 'Deny', 'Action': 's3:*t?bject*ging'",
                "'Effect': 'Deny', 'NotAction': 's3:GetObject'",
                DENIAL + ", 'Condition': {'Bool': {'aws:SecureTransport': [false, true]}}");
        for (String statement : reading) {
            setPolicy(statement);
            assertFails(REFUSED, "Deny", () -> publish());
        }
        setPolicy("'Effect': 'Allow', 'Action': '*'");
        publish();
        reading.forEach(statement -> assertFails(WRONG_STATE, "published", () -> setPolicy(statement)));
        setPolicy("'Effect': 'Deny', 'Action': ['s3:Put*', 's3:GetObject?', 's3:GetObjectVersion']");
        setPolicy("'Effect': 'Deny', 'NotAction': ['s3:Get*', 's3:List*']");
        setPolicy(DENIAL + ", 'Condition': {'Bool': {'aws:SecureTransport': 'false'}}");
        assertThat(tagsByKey(kit)).containsOnlyKeys("k");
    }

    @Test
    void aBucketThatFormat1LeftWithBothIsWithheldUntilTheDenyGoes() {
        publish();
        test.close();
        try (var catalog = new RocksCatalog(test.root.resolve("state/catalog"))) {
            Transaction.run(catalog, transaction -> {
                Internals.putSetting(
                        transaction, BucketRecord.require(transaction, BUCKET), Buckets.ACCESS, access(DENIAL));
                return true;
            });
        }
        assertThat(tagsByKey(kit)).containsOnlyKeys("k");
        test.start();
        TestStore.eventually(
                () -> test.files("a", "published").isEmpty() && kit.buckets().isEmpty());
        assertThat(test.store.status().warnings()).anyMatch(warning -> warning.contains("Kits cannot restore bucket"));

        setPolicy("'Effect': 'Allow', 'Action': '*'");
        assertThat(tagsByKey(kit("reader"))).containsOnlyKeys("k");
        assertThat(test.store.status().warnings()).noneMatch(warning -> warning.contains("Kits cannot"));
    }

    private void publish() {
        test.store.maintenance().publish(BUCKET, true, Progress.NONE);
    }

    private void setPolicy(String statement) {
        test.store.buckets().changeSetting(BUCKET, Buckets.ACCESS, _ -> access(statement));
    }

    private static String access(String statement) {
        String policy = "{'Statement': [{%s, 'Principal': '*', 'Resource': '*'}]}".formatted(statement);
        return new JsonMapper().writeValueAsString(Map.of("policy", policy.replace('\'', '"')));
    }

    private KitReader kit(String user) {
        return new KitReader(
                test.store.admin().kits().issue(user).keys(),
                Maps.toMap(test.cloudNames, name -> new DirectoryCloud(test.cloud(name))));
    }

    private static Map<String, Map<String, String>> tagsByKey(KitReader kit) {
        return TestStore.io(() -> {
            Map<String, Map<String, String>> tags = new TreeMap<>();
            kit.open(BUCKET)
                    .visit(
                            "",
                            (item, _) -> tags.put(item.key(), item.description().tags()));
            return tags;
        });
    }
}
