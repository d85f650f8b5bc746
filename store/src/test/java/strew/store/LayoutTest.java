package strew.store;

import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.store.StoreException.Reason.REFUSED;
import static strew.store.StoreException.Reason.UNAVAILABLE;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.PLAIN;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.store.config.CloudConfig;
import strew.store.config.DedupScope;
import strew.store.config.PoolConfig;
import strew.store.engine.Stores;
import strew.store.keys.RecoveryKey;
import strew.store.runtime.SystemHost;

class LayoutTest extends StoreTest {
    private static final byte[] DATA = random(1, 700_000);

    private static PoolConfig pool(String name, int k, String clouds) {
        return TestStore.pool(name, k, List.of(clouds.split("", clouds.length())), DedupScope.TWO_STAGE);
    }

    @ParameterizedTest
    @CsvSource({
        "default, 2, abcd, k was 3",
        "default, 3, bacd, in that order",
        "renamed, 3, abcd, Pool default",
        "default, 5, abcd, k must be",
        "default, 3, abca, twice",
        "default, 3, abcx, no [[cloud]]"
    })
    void aChangeThatWouldLoseDataIsRefused(String name, int k, String clouds, String saying) {
        test.put("k", DATA);
        List<PoolConfig> right = test.pools;
        test.pools = List.of(pool(name, k, clouds));
        assertFails(REFUSED, saying, test::start);
        test.pools = right;
        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void aPoolThatHoldsNothingMayChange() {
        Instant before = Instant.now().plusMillis(2);
        TestStore.eventually(() -> Instant.now().isAfter(before.plusMillis(2)));
        test.store.buckets().delete(BUCKET);
        test.pools = List.of(pool("default", 2, "dcb"));
        test.start()
                .store
                .history()
                .rewind(new History.Rewind(BUCKET, before, "", null, false), _ -> {}, Progress.NONE);
        test.put("k", DATA);
        assertThat(test.files("a", "packs")).isEmpty();
    }

    @Test
    void historyKeepsItsPoolEvenForAnEmptyObject() {
        test.put("k", new byte[0]);
        test.delete("k");
        test.store.buckets().delete(BUCKET);
        test.pools = List.of(pool("default", 2, "dcb"));
        assertFails(REFUSED, "until it has left history", test::start);
    }

    @Test
    void aWrongOrMissingKeyIsNamed() {
        test.close();
        Path key = root.resolve("recovery.key");
        RecoveryKey.create(new SystemHost()).write(key);
        assertFails(REFUSED, "not this store's recovery key", test::start);
        TestStore.remove(key);
        assertFails(REFUSED, "is missing", test::start);
    }

    @Test
    void aStoreMovesToOtherCloudsAltogether() {
        test.put("k", DATA);
        String id =
                test.store.uploads().create(BUCKET, "upload", new TreeMap<>()).id();
        try (Draft part = test.draft(BUCKET, random(2, 9000))) {
            test.store.uploads().putPart(part, "upload", id, 1, PLAIN);
        }
        Instant modified = test.store.objects().head(BUCKET, "k").modified();
        List<String> fresh = List.of("x", "y", "z");
        fresh.forEach(test::createCloud);
        test.cloudNames = List.of("a", "b", "c", "d", "x", "y", "z");
        test.pools = List.of(pool("new", 2, "xyz"), test.pools.getFirst());
        test.eachCloud = cloud ->
                new CloudConfig(cloud.name(), cloud.cloud(), true, 0, Duration.ZERO, fresh.contains(cloud.name()));
        assertThat(test.start()
                        .store
                        .maintenance()
                        .moveBucket(BUCKET, "new", Progress.NONE)
                        .objects())
                .isEqualTo(2);
        test.collect();
        TestStore.eventually(() -> test.store.status().warnings().isEmpty());
        assertThat(test.files("a", "packs")).isEmpty();
        test.close();

        // A configuration from before the move must not bring back the store as it was then.
        TestStore outdated = new TestStore(root, 3, 4);
        outdated.state = "outdated";
        assertFails(
                UNAVAILABLE,
                "configuration is the latest",
                () -> Stores.recover(
                        outdated.config(), root.resolve("recovery.key"), false, null, null, Progress.NONE));

        test.cloudNames = fresh;
        test.pools = test.pools.subList(0, 1);
        test.start()
                .store
                .uploads()
                .complete(
                        BUCKET,
                        "upload",
                        id,
                        "tenant",
                        (_, _) -> new Uploads.Assembly(List.of(1), PLAIN),
                        Precondition.NONE);
        test.close();
        test.state = "recovered";
        test.toggle("y");
        Stores.recover(test.config(), root.resolve("recovery.key"), false, null, null, Progress.NONE);
        assertThat(test.start().get("k")).isEqualTo(DATA);
        assertThat(test.get("upload")).isEqualTo(random(2, 9000));
        assertThat(test.store.objects().head(BUCKET, "k").modified()).isEqualTo(modified);
    }

    @Test
    void aCloudThatIsDeadForGoodCanBeRetired() {
        test.pools = List.of(pool("left", 2, "abc"), test.pools.getFirst());
        test.start().put("k", DATA);
        test.toggle("d");
        test.store.maintenance().moveBucket(BUCKET, "left", Progress.NONE);
        test.store.maintenance().collect(new Maintenance.CollectOptions(Duration.ofDays(1), false), Progress.NONE);
        test.cloudNames = List.of("a", "b", "c");
        test.pools = test.pools.subList(0, 1);
        test.start().collect();
        assertThat(test.packBytes())
                .isEqualTo(test.store.status().storedBytes())
                .isLessThan(DATA.length * 2L);
        assertThat(test.get("k")).isEqualTo(DATA);
    }

    @Test
    void aMoveThatWasCutShortGoesOnUnasked() {
        test.pools = List.of(test.pools.getFirst(), pool("other", 2, "abc"));
        test.start();
        IntStream.range(0, 12).forEach(i -> test.put("k" + i, random(i, 9000)));
        assertThatThrownBy(() -> test.store
                        .maintenance()
                        .moveBucket(BUCKET, "other", (step, _, _) -> checkState(!step.equals("moving bytes"))))
                .isInstanceOf(IllegalStateException.class);
        test.start();
        TestStore.eventually(() -> test.store.status().warnings().isEmpty());
        test.collect();
        assertThat(test.files("d", "packs")).isEmpty();
        IntStream.range(0, 12).forEach(i -> assertThat(test.get("k" + i)).isEqualTo(random(i, 9000)));
    }
}
