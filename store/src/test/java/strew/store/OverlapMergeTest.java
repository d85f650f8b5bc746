package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.random;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.store.config.DedupScope;

/// Two tenants whose data is nearly the same, so that they have no block in common.
class OverlapMergeTest extends StoreTest {
    private static final byte[] OURS = random(1, 6 << 20);
    private static final byte[] THEIRS = BlocksTest.edited(OURS);

    private long one;

    @BeforeEach
    void storeOurs() {
        test.put("k", OURS);
        one = test.packBytes();
        test.store.buckets().create("theirs", "them", "another tenant");
    }

    private long addedBy(String bucket, byte[] bytes) {
        long before = test.packBytes();
        test.put(bucket, "probe", bytes);
        return test.packBytes() - before;
    }

    @Test
    void collectionKeepsTheCommonChunksOnce() {
        test.put("theirs", "k", THEIRS);
        assertThat(test.packBytes()).isGreaterThan(one * 19 / 10);

        assertThat(test.collect().mergedBlocks()).isGreaterThan(3);

        assertThat(test.packBytes()).isLessThan(one * 11 / 10);
        assertThat(test.collect().mergedBlocks()).isZero();
        assertThat(addedBy("theirs", THEIRS)).isLessThan(one / 100);
        assertThat(addedBy(BUCKET, OURS)).isZero();
        test.recover(test.loseGateway(), false);
        assertThat(test.start().get("theirs", "k")).isEqualTo(THEIRS);
        assertThat(test.get("k")).isEqualTo(OURS);
    }

    @Test
    void soItDoesForATenantThatComesAfterTheFirstMerge() {
        test.put("theirs", "k", THEIRS);
        test.collect();
        byte[] shifted = Arrays.copyOfRange(THEIRS, 500_000, THEIRS.length);
        shifted[2_000_000]++;
        test.store.buckets().create("third", "third", "a third tenant");
        test.put("third", "k", BlocksTest.edited(shifted));

        test.collect();

        assertThat(test.packBytes()).isLessThan(one * 12 / 10);
        assertThat(test.get("third", "k")).isEqualTo(BlocksTest.edited(shifted));
    }

    @Test
    void historyIsMergedTooAndOutlivesTheOtherTenantsData() {
        test.put("theirs", "k", THEIRS);
        test.put("theirs", "k", BlocksTest.edited(THEIRS));
        Maintenance.CollectReport report = test.store
                .maintenance()
                .collect(new Maintenance.CollectOptions(Duration.ofDays(7), false), Progress.NONE);
        assertThat(report.liveBytes()).isLessThan(one * 12 / 10);

        test.delete("k");
        test.collect();

        assertThat(test.get("theirs", "k")).isEqualTo(BlocksTest.edited(THEIRS));
        assertThat(test.scrub(1, false).clean()).isTrue();
    }

    @Test
    void aTenantGainsNoChunkOfABlockThatItNowShares() {
        byte[] half = Arrays.copyOf(THEIRS, 500_000);
        test.put("theirs", "k", half);
        assertThat(test.collect().mergedBlocks()).isPositive();

        byte[] guess = Arrays.copyOf(OURS, 700_000);
        assertThat(addedBy("theirs", guess)).isBetween(200_000L * 4 / 3, 260_000L * 4 / 3);
    }

    @Test
    void nothingGivesWayToAPackThatIsSecretlyLost() {
        for (String cloud : List.of("a", "b")) {
            for (Path blob : test.files(cloud, "packs")) {
                if (blob.toFile().length() > 100_000) {
                    TestStore.io(() -> {
                        byte[] bytes = Files.readAllBytes(blob);
                        bytes[1000]++;
                        return Files.write(blob, bytes);
                    });
                }
            }
        }
        test.put("theirs", "k", THEIRS);

        test.collect();

        assertThat(test.get("theirs", "k")).isEqualTo(THEIRS);
    }

    @Test
    void whatAnOutageLeftIsMergedLater() {
        test.put("theirs", "k", THEIRS);
        test.toggle("d");
        assertThat(test.collect().mergedBlocks()).isZero();

        test.toggle("d");
        test.collect();

        assertThat(test.packBytes()).isLessThan(one * 11 / 10);
    }

    @Test
    void tenantsThatAreKeptApartStaySo() {
        another(3, 4).pools = List.of(TestStore.pool("default", 3, test.cloudNames, DedupScope.TENANT));
        test.start().withBucket().put("k", OURS);
        test.store.buckets().create("theirs", "them", "another tenant");
        test.put("theirs", "k", THEIRS);

        assertThat(test.collect().mergedBlocks()).isZero();
        assertThat(test.packBytes()).isGreaterThan(one * 19 / 10);
    }
}
