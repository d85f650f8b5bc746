package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.store.StoreException.Reason.REFUSED;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.assertFails;

import com.google.common.collect.Maps;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.cloud.directory.DirectoryCloud;
import strew.store.admin.Kits;
import strew.store.config.DedupScope;
import strew.store.kit.KitReader;

/// Nothing puts a published bucket beyond a kit's clouds without a word.
@Tag("slow")
class KitReachTest extends StoreTest {
    private static final byte[] DATA = TestStore.random(1, 20_000);
    private static final Set<String> FIRST_FOUR = Set.of("a", "b", "c", "d");

    @BeforeEach
    void publishAndAddPools() {
        another(3, 6).pools = List.of(
                TestStore.pool("default", 3, List.of("a", "b", "c", "d"), DedupScope.TWO_STAGE),
                TestStore.pool("same", 2, List.of("b", "c", "d"), DedupScope.TWO_STAGE),
                TestStore.pool("near", 3, List.of("b", "c", "d", "e"), DedupScope.TWO_STAGE),
                TestStore.pool("far", 3, List.of("c", "d", "e", "f"), DedupScope.TWO_STAGE));
        test.start().withBucket().put("key", DATA);
        test.addUser("ann", "staff");
        test.addUser("bob");
        test.allow(BUCKET, "staff");
        publish(true);
    }

    private List<String> publish(boolean on) {
        return test.store.maintenance().publish(BUCKET, on, Progress.NONE).warnings();
    }

    private Kits kits() {
        return test.store.admin().kits();
    }

    private void move(String pool) {
        test.store.maintenance().moveBucket(BUCKET, pool, Progress.NONE);
    }

    private byte[] restore(Kits.Issued kit) {
        publish(true);
        var reader = new KitReader(kit.keys(), Maps.toMap(FIRST_FOUR, name -> new DirectoryCloud(test.cloud(name))));
        return TestStore.io(() -> {
            var out = new ByteArrayOutputStream();
            reader.open(BUCKET).find("key").orElseThrow().copyTo(out);
            return out.toByteArray();
        });
    }

    @Test
    void aMoveIsRefusedJustWhenItWouldBreakAKit() {
        Kits.Issued kit = kits().issue("ann", FIRST_FOUR);
        kits().issue("bob", FIRST_FOUR);
        kits().issue("ann", Set.copyOf(test.cloudNames));
        assertFails(REFUSED, "needs 3 of the clouds c, d, e, f: kit 1 of ann (has 2). To go on", () -> move("far"));
        assertThat(test.store.admin().buckets().get(BUCKET).pool()).isEqualTo("default");
        move("near");
        assertThat(restore(kit)).isEqualTo(DATA);
        assertThat(test.store.status().warnings()).noneMatch(warning -> warning.contains("kit"));

        test.store.maintenance().moveBucket(BUCKET, "far", true, Progress.NONE);
        assertThatThrownBy(() -> restore(kit)).isInstanceOf(StoreException.class);
        assertThat(test.store.status().warnings()).anyMatch(warning -> warning.contains("kit 1 of ann"));
        kits().revoke("ann", 1);
        assertThat(test.store.status().warnings()).noneMatch(warning -> warning.contains("kit"));
    }

    @Test
    void aKitOfUnknownCloudsIsTakenToHaveTheFewest() {
        kits().issue("ann");
        assertThat(publish(true)).isEmpty();
        assertFails(REFUSED, "kit 1 of ann (its clouds are not recorded)", () -> move("near"));
        move("same");
        assertThat(publish(true)).isEmpty();
    }

    @Test
    void publishingIssuingAndCreatingNameTheKitsThatFallShort() {
        kits().issue("ann", FIRST_FOUR);
        publish(false);
        move("far");
        assertThat(publish(true)).singleElement().asString().contains("kit 1 of ann");
        assertThat(kits().issue("ann", FIRST_FOUR).warnings())
                .singleElement()
                .asString()
                .contains("kit 2 of ann")
                .doesNotContain("kit 1");
        test.store.admin().buckets().create("hers", "ann", "far");
        assertThat(kits().warningsAbout("hers")).singleElement().asString().contains("kit 1 of ann", "kit 2 of ann");
    }

    @Test
    void aReplacedCloudNoLongerCountsForEarlierKits() {
        kits().issue("ann", FIRST_FOUR);
        kits().issue("bob", Set.of("a", "c", "d"));
        test.createCloud("new");
        assertThat(test.store
                        .maintenance()
                        .replaceCloud(TestStore.cloudAt("b", test.cloud("new")), Progress.NONE)
                        .warnings())
                .singleElement()
                .asString()
                .endsWith(": kit 1 of ann.");
        assertFails(REFUSED, "kit 1 of ann (has 2, and 1 since replaced)", () -> move("near"));
    }
}
