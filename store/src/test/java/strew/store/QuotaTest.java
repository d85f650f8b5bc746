package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.store.StoreException.Reason.FULL;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import com.google.common.collect.Lists;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.cloud.BlobContent;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.config.CloudConfig;
import strew.store.engine.Checkpoint;
import strew.store.engine.Histories;
import strew.store.engine.Segments;
import strew.store.engine.SetClock;

/// Clouds that tell of their quota only by refusing a put.
@Tag("slow")
class QuotaTest extends StoreTest {
    private static final int SMALL = 120_000;

    private final Map<String, Quota> quotas = new ConcurrentHashMap<>();

    private static final class Quota {
        private final Map<String, Integer> lengths = new HashMap<>();
        private long limit = Long.MAX_VALUE;
        private long reserveBytesSent;
        /// Blobs with this prefix are too large for any room.
        private volatile String refused = "none";

        synchronized void leave(long room) {
            limit = used("") + room;
        }

        synchronized void take(String blob, int length) throws CloudException {
            reserveBytesSent += blob.startsWith("reserve/") ? length : 0;
            HookedCloud.failIf(used("") + length > limit || blob.startsWith(refused), CloudException.Kind.FULL);
            lengths.put(blob, length);
        }

        synchronized void release(String blob) {
            lengths.remove(blob);
        }

        synchronized long used(String prefix) {
            return lengths.entrySet().stream()
                    .filter(blob -> blob.getKey().startsWith(prefix))
                    .mapToLong(Map.Entry::getValue)
                    .sum();
        }
    }

    private record Limited(Cloud inner, Quota quota) implements Cloud {
        @Override
        public String put(String name, BlobContent content) throws CloudException {
            quota.take(name, content.length());
            return inner.put(name, content);
        }

        @Override
        public byte[] get(String name, long offset, int length) throws CloudException {
            return inner.get(name, offset, length);
        }

        @Override
        public byte[] getWhole(String name, int maxLength) throws CloudException {
            return inner.getWhole(name, maxLength);
        }

        @Override
        public BlobPage list(String prefix, String token) throws CloudException {
            return inner.list(prefix, token);
        }

        @Override
        public void delete(String name) throws CloudException {
            inner.delete(name);
            quota.release(name);
        }

        @Override
        public void close() {
            inner.close();
        }
    }

    @BeforeEach
    void meter() {
        test.eachCloud = cloud -> new CloudConfig(
                cloud.name(),
                new Limited(cloud.cloud(), quotas.computeIfAbsent(cloud.name(), _ -> new Quota())),
                true,
                0,
                Duration.ZERO,
                true);
        test.start();
    }

    @Test
    void aWriteGetsTheRoomThatMergingTook() {
        putSmallObjects();
        leave(1_000_000);
        Maintenance.CollectReport report = collectWithGrace();
        assertThat(report.problems()).isEmpty();
        assertThat(report.waitingBytes()).isGreaterThan(4 * 600_000);

        test.start().put("large", random(99, 2_000_000));
        assertThat(test.scrub(1, false).damagedBlobs()).isZero();
        IntStream.range(0, 30).forEach(i -> assertThat(test.get("small" + i)).isEqualTo(random(i, SMALL)));
    }

    @Test
    void theGraceEndsEarlyOnlyOnAFullCloudAndOnlyForWhatWasCopied() {
        test.put("dead", random(98, 600_000));
        List<Path> dead = test.files("a", "packs");
        test.delete("dead");
        Histories.drop(test.store);
        putSmallObjects();
        collectWithGrace();
        List<Path> onA = test.files("a", "packs");
        List<Path> onB = test.files("b", "packs");

        quotas.get("a").leave(0);
        test.put("large", random(99, 2_000_000));
        assertThat(test.files("a", "packs")).containsAll(dead).matches(now -> !now.containsAll(onA));
        assertThat(test.files("b", "packs")).containsAll(onB);
    }

    @Test
    void nothingIsGivenBackWhileKitsCannotBeToldTheNewPlaces() {
        putSmallObjects();
        test.store.maintenance().publish(BUCKET, true, Progress.NONE);
        test.eachCloud =
                test.eachCloud.andThen(HookedCloud.with((_, call) ->
                        HookedCloud.failIf(call.startsWith("put published/"), CloudException.Kind.REFUSED)))::apply;
        test.start();
        assertThat(collectWithGrace().rewrittenPacks()).isPositive();
        List<Path> before = test.files("a", "packs");

        leave(0);
        assertFails(FULL, "injected", () -> test.put("large", random(99, 600_000)));
        assertThat(test.files("a", "packs")).isEqualTo(before);
    }

    @Test
    void sparsePacksAreRewrittenOnFullClouds() {
        for (int i = 0; i < 6; i++) {
            test.put("whole" + i, random(i, 700_000));
            test.put("part" + i, Arrays.copyOf(random(i, 700_000), 60_000));
        }
        leave(0);
        long before = test.packBytes();
        IntStream.range(0, 6).forEach(i -> test.delete("whole" + i));

        assertThat(test.collect().problems()).isEmpty();
        assertThat(before - test.packBytes()).isGreaterThan(6 * 600_000 * 4 / 3);
        test.put("more", random(98, 2_000_000));
        assertThat(test.get("part3")).isEqualTo(Arrays.copyOf(random(3, 700_000), 60_000));
    }

    @Test
    void deletesGoOnForLongerThanTheReserveHoldsSegments() {
        test.put("k", random(1, SMALL));
        leave(0);
        churn(30);
        assertFails(FULL, "injected", () -> test.put("empty", new byte[0]));
        test.delete("k");
        assertThat(test.collect().deletedBytes()).isGreaterThan(SMALL);
    }

    @Test
    void aRefusedPackLeavesNothingOnTheCloudsThatHadRoom() {
        test.put("k", random(1, SMALL));
        long before = test.packBytes();
        quotas.get("a").leave(0);
        quotas.get("b").leave(0);
        assertFails(FULL, "injected", () -> test.put("more", random(2, SMALL)));
        TestStore.eventually(() -> test.packBytes() == before);
    }

    @Test
    void repairLeavesTheReserveAlone() {
        test.put("k", random(1, 600_000));
        List<Path> before = test.files("a", "packs");
        test.toggle("a");
        test.put("missed", random(2, 150_000));
        quotas.get("a").leave(0);
        test.toggle("a");
        assertThat(test.scrub(0, true).unrepairedBlobs()).isPositive();
        assertThat(test.files("a", "packs")).isEqualTo(before);
    }

    /// Its checkpoint is larger than the most that a put waits for while the reserve first grows.
    @Test
    void writesDoNotTakeTheRoomThatACheckpointFrees() {
        putLargeRecords(24);
        churn(40);
        test.collect();
        leave(0);
        long reserved = reserved();
        for (int i = 0; i < 100; i++) {
            churn(1);
            try {
                test.put("more" + i, random(i, 1_000_000));
                assertThat(reserved()).isGreaterThan(reserved - (2 << 20));
            } catch (StoreException e) {
                assertThat(e.reason()).isEqualTo(FULL);
            }
        }
        assertThat(test.collect().problems()).isEmpty();
    }

    @Test
    void theReserveCoversACatalogThatHasYetToBeCheckpointed() {
        putLargeRecords(3);
        test.collect();
        leave(0);
        churn(250);
        test.delete("large0");
        assertThat(test.collect().problems()).isEmpty();
    }

    /// Each record goes into a segment as it enters history, and segments are far larger than a checkpoint of the same.
    @Test
    void everyObjectCanBeDeletedFromFullClouds() {
        test.put("k", random(1, SMALL));
        List<String> keys =
                IntStream.range(0, 300).mapToObj(i -> "path/".repeat(200) + i).toList();
        var described = new Description("e", new TreeMap<>(Map.of("m", "x".repeat(1500))));
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            keys.forEach(key -> threads.execute(() -> {
                try (Draft draft = test.draft(BUCKET, new byte[0])) {
                    test.store.objects().put(draft, key, described, Precondition.NONE);
                }
            }));
        }
        Checkpoint.write(test.store);
        test.collect();
        leave(0);
        test.store.objects().deleteAll(BUCKET, Lists.transform(keys, Deletion::of));
        test.delete("k");
        assertThat(test.collect().deletedBytes()).isGreaterThan(SMALL);
    }

    /// A removed bucket stays in history.
    @Test
    void newBucketsCannotTakeTheRoomThatDeletesNeed() {
        test.put("k", random(1, SMALL));
        leave(0);
        assertFails(
                FULL,
                "",
                () -> IntStream.range(0, 500).forEach(i -> {
                    test.store.buckets().create("brief" + i, "owner", "tenant");
                    test.store.buckets().delete("brief" + i);
                }));
        test.delete("k");
        assertThat(test.collect().deletedBytes()).isGreaterThan(SMALL);
    }

    @Test
    void publishingLeavesTheJournalsPartOfTheReserve() {
        test.put("k", random(1, SMALL));
        test.collect();
        leave(0);
        quotas.values().forEach(quota -> quota.refused = "published/");
        assertThatThrownBy(() -> test.store.maintenance().publish(BUCKET, true, Progress.NONE))
                .hasMessageContaining("injected");
        assertThat(reserved()).isGreaterThanOrEqualTo(32 << 10);
    }

    @Test
    void markersCannotTakeTheRoomThatDeletesNeed() {
        test.put("k", random(1, SMALL));
        enableVersions(false);
        leave(300_000);
        AtomicInteger refused = new AtomicInteger();
        IntStream.range(0, 8).parallel().forEach(batch -> {
            try {
                test.store
                        .objects()
                        .deleteAll(
                                BUCKET,
                                IntStream.range(0, 120 * (batch + 1))
                                        .mapToObj(i ->
                                                new Deletion("m" + batch + "/" + i, null, false, Precondition.NONE))
                                        .toList());
            } catch (StoreException e) {
                assertThat(e.reason()).isEqualTo(FULL);
                refused.incrementAndGet();
            }
        });
        assertThat(refused).hasPositiveValue();

        churn(20);
        List<StoredObjects.Listed> all = test.store
                .objects()
                .listVersions(BUCKET, new ListQuery("", "", "", 1000), null)
                .entries();
        test.store
                .objects()
                .deleteAll(
                        BUCKET,
                        all.stream()
                                .map(each -> new Deletion(
                                        each.object().key(), each.object().version(), false, Precondition.NONE))
                                .toList());
        assertThat(test.collect().deletedBytes()).isGreaterThan(SMALL);
    }

    @Test
    void aLegalHoldCanBeLiftedOnFullClouds() {
        enableVersions(true);
        String version;
        try (Draft draft = test.draft(BUCKET, random(1, SMALL))) {
            version = test.store
                    .objects()
                    .put(draft, "k", TestStore.PLAIN.withLegalHold(true), Precondition.NONE)
                    .version();
        }
        leave(0);
        churn(3);
        Consumer<UnaryOperator<Description>> amend = change ->
                test.store.objects().amend(BUCKET, "k", version, false, was -> change.apply(was.description()));

        assertFails(
                FULL,
                "",
                () -> amend.accept(was -> was.withLegalHold(false).withTags(new TreeMap<>(Map.of("a", "b")))));
        amend.accept(was -> was.withLegalHold(false));
        test.store.objects().delete(BUCKET, new Deletion("k", version, false, Precondition.NONE));
        assertThat(test.collect().deletedBytes()).isGreaterThan(SMALL);
    }

    @Test
    void aRefusedBatchGivesBackTheRoomThatItTriedToHold() {
        test.put("k", random(1, SMALL));
        enableVersions(false);
        leave(250_000);
        List<Deletion> markers = IntStream.range(0, 1000)
                .mapToObj(i -> Deletion.of("some/longer/path/of/a/key/" + i))
                .toList();

        assertFails(FULL, "", () -> test.store.objects().deleteAll(BUCKET, markers));
        test.put("next", random(3, 150_000));
    }

    @Test
    void aWriteDoesNotRefillTheReserveToTheSizeOfACatalogThatHasShrunk() {
        putLargeRecords(8);
        churn(40);
        test.put("first", random(1, 1000));
        long large = reserved();
        IntStream.range(0, 8).forEach(i -> test.delete("large" + i));
        Histories.drop(test.store);
        Checkpoint.write(test.store);
        Checkpoint.write(test.store);
        test.collect();
        assertThat(reserved()).isLessThan(large / 10);

        long before = quotas.get("a").reserveBytesSent;
        test.put("second", random(2, 1000));
        assertThat(quotas.get("a").reserveBytesSent - before).isLessThan(large / 10);
    }

    @Test
    void lifecycleDeletesOldVersionsThoughItsMarkersHaveNoRoom() {
        var clock = new SetClock(Instant.parse("2040-03-01T10:00:00Z"));
        test.close();
        test.store = clock.open(test.config());
        enableVersions(false);
        IntStream.range(0, 20).forEach(i -> test.put("k" + i % 10, random(i, 1000)));
        clock.pass(Duration.ofDays(10));
        leave(-40_000);
        churn(1);

        var everything = new LifecycleRule.Filter("", new TreeMap<>(), null, null, false);
        test.store
                .buckets()
                .setLifecycle(BUCKET, List.of(new LifecycleRule("r", true, everything, 1, null, false, 1, 0, 0)));
        TestStore.eventually(() ->
                test.store.objects().listVersions(BUCKET, new ListQuery("", "", "", 1000), null).entries().stream()
                                .filter(each -> !each.object().marker())
                                .count()
                        == 10);
    }

    private void enableVersions(boolean locking) {
        test.store
                .buckets()
                .changeVersioning(
                        BUCKET, _ -> new VersioningSettings(VersioningSettings.Versioning.ENABLED, locking, null));
    }

    private void putLargeRecords(int count) {
        for (int i = 0; i < count; i++) {
            var attributes = new TreeMap<>(Map.of("m", Base64.getEncoder().encodeToString(random(i, 380_000))));
            try (Draft draft = test.draft(BUCKET, random(i, 1000))) {
                test.store.objects().put(draft, "large" + i, new Description("e", attributes), Precondition.NONE);
            }
        }
    }

    /// Adds two segments each time, and nothing to the catalog.
    private void churn(int times) {
        for (int i = 0; i < times; i++) {
            Segments.addTwo(test.store);
        }
    }

    private long reserved() {
        return quotas.values().stream()
                .mapToLong(quota -> quota.used("reserve/"))
                .max()
                .orElseThrow();
    }

    private void putSmallObjects() {
        IntStream.range(0, 30).forEach(i -> test.put("small" + i, random(i, SMALL)));
    }

    private void leave(long room) {
        quotas.values().forEach(quota -> quota.leave(room));
    }

    private Maintenance.CollectReport collectWithGrace() {
        return test.store
                .maintenance()
                .collect(new Maintenance.CollectOptions(Duration.ofDays(1), false), Progress.NONE);
    }
}
