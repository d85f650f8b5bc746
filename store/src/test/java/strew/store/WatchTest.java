package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.REFUSED;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.assertFails;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.store.admin.BucketSettings;
import strew.store.admin.WatchFilter;
import strew.store.config.DedupScope;
import strew.store.engine.SetClock;

/// What a bucket's watch takes for a backup.
class WatchTest extends StoreTest {
    private static final Duration DAY = Duration.ofDays(1);
    private static final byte[] DUMP = TestStore.random(1, 5000);
    private static final byte[] LOCK = TestStore.random(2, 150);

    private final SetClock clock = new SetClock(Instant.now().plusSeconds(1));

    @BeforeEach
    void setTheClock() {
        test.close();
        test.pools = List.of(test.pools.getFirst(), TestStore.pool("other", 2, test.cloudNames, DedupScope.TWO_STAGE));
        test.store = clock.open(test.config());
    }

    private BucketSettings buckets() {
        return test.store.admin().buckets();
    }

    private boolean overdue() {
        return !buckets().overdue().isEmpty();
    }

    private void goStale(String bucket, WatchFilter filter) {
        buckets().setWatch(bucket, DAY, filter);
        test.put(bucket, "db/first", DUMP);
        assertThat(overdue()).isFalse();
        clock.advance(DAY.plusHours(1));
        assertThat(overdue()).isTrue();
    }

    @Test
    void aLockFileIsNoBackupNotEvenWhileItIsThere() {
        goStale(BUCKET, WatchFilter.ANY);
        test.put("locks/1", LOCK);
        clock.advance(Duration.ofMinutes(5));
        assertThat(overdue()).isTrue();
        test.delete("locks/1");
        clock.advance(Duration.ofHours(1));
        assertThat(overdue()).isTrue();

        test.put("snapshots/1", LOCK);
        clock.advance(Duration.ofMinutes(10));
        assertThat(overdue()).isFalse();
    }

    @Test
    void aSmallObjectThatIsOverwrittenOftenCounts() {
        test.put("heartbeat", LOCK);
        goStale(BUCKET, WatchFilter.ANY);
        test.put("heartbeat", LOCK);
        assertThat(overdue()).isFalse();
    }

    @Test
    void aBackupThatIsDeletedOrEmptiedNoLongerCounts() {
        goStale(BUCKET, new WatchFilter("db/", 1000));
        test.put("db/second", DUMP);
        assertThat(overdue()).isFalse();
        test.delete("db/second");
        assertThat(overdue()).isTrue();
        test.put("db/third", DUMP);
        test.put("db/third", new byte[0]);
        test.put("logs/large", DUMP);
        assertThat(overdue()).isTrue();
        assertThat(buckets().get(BUCKET).describeOverdue()).endsWith("of at least 1,000 bytes under \"db/\".");

        buckets().setWatch(BUCKET, DAY, new WatchFilter("logs/", 0));
        assertThat(overdue()).isFalse();
        buckets().setWatch(BUCKET, DAY, new WatchFilter("", DUMP.length + 1));
        assertThat(buckets().get(BUCKET).lastBackup()).isNull();
    }

    @Test
    void markersOlderVersionsTagsMovesAndRekeysAreNoBackups() {
        test.store.buckets().create("kept", "owner", "tenant", VersioningSettings.LOCKING, Map.of());
        goStale("kept", WatchFilter.ANY);
        test.put("kept", "gone", DUMP);
        var deletion = new Deletion("gone", null, false, Precondition.NONE);
        String marker = test.store.objects().delete("kept", deletion).version();
        test.store.objects().amend("kept", "db/first", null, false, _ -> new Description("tagged", new TreeMap<>()));
        test.store.maintenance().moveBucket("kept", "other", Progress.NONE);
        test.store.maintenance().rekey("kept", true, Progress.NONE);
        assertThat(overdue()).isTrue();

        Instant backup = buckets().get("kept").lastBackup();
        test.recover(test.loseGateway(), false);
        test.store = clock.open(test.config());
        assertThat(buckets().get("kept").lastBackup()).isEqualTo(backup);
        test.store.objects().delete("kept", new Deletion("gone", marker, false, Precondition.NONE));
        assertThat(overdue()).isFalse();
    }

    @Test
    void aWatchRefusesAFilterThatNothingCouldPass() {
        assertFails(REFUSED, "negative", () -> buckets().setWatch(BUCKET, DAY, new WatchFilter("", -1)));
        assertFails(REFUSED, "1024 bytes", () -> buckets().setWatch(BUCKET, DAY, new WatchFilter("é".repeat(513), 0)));
    }
}
