package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.BUCKET;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.StoredObjects.Listed;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.config.DatabaseConfig;
import strew.store.engine.SetClock;
import strew.store.engine.StepCounter;
import strew.store.runtime.SystemHost;
import strew.testbed.Postgres;

/// What a page of versions costs does not grow with what has been deleted before it.
@Tag("slow")
class DeletedRowsTest {
    private static final int PAGES = 9;

    @TempDir
    Path root;

    private final StepCounter steps = new StepCounter();
    private TestStore test;

    private void open(DatabaseConfig database) {
        test = new TestStore(root.resolve("store"), 2, 3);
        test.database = database;
        test.start().close();
        test.store = steps.open(test.config(), new SystemHost());
        test.store.buckets().create(BUCKET, "owner", "tenant", VersioningSettings.LOCKING, Map.of());
    }

    @AfterEach
    void close() {
        test.close();
    }

    private void mark(List<String> keys) {
        Lists.partition(Lists.transform(keys, Deletion::of), 1000)
                .forEach(some -> test.store.objects().deleteAll(BUCKET, some));
    }

    private List<Listed> page(Listed after, int size) {
        ObjectInfo last = after == null ? null : after.object();
        return test.store
                .objects()
                .listVersions(
                        BUCKET,
                        new ListQuery("", "", last == null ? "" : last.key(), size),
                        last == null ? null : last.version())
                .entries();
    }

    private void delete(List<Listed> page) {
        test.store
                .objects()
                .deleteAll(
                        BUCKET,
                        Lists.transform(
                                page,
                                each -> new Deletion(
                                        each.object().key(), each.object().version(), false, Precondition.NONE)));
    }

    private void assertEvenPages(int size, boolean fromTheStart) {
        mark(Collections.nCopies(PAGES * size, "key"));
        steps.take();
        List<Long> costs = new ArrayList<>();
        Listed last = null;
        for (int i = 0; i < PAGES; i++) {
            List<Listed> page = page(fromTheStart ? null : last, size);
            assertThat(page).hasSize(size).filteredOn(Listed::latest).containsExactly(page.getFirst());
            delete(page);
            last = page.getLast();
            costs.add(steps.take());
        }
        assertThat(costs).allMatch(cost -> cost >= size && cost <= 4L * size, "about two steps a row");
        assertThat(page(null, 1)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyPageOfOneKeysMarkersCostsTheSame(boolean fromTheStart) {
        open(null);
        assertEvenPages(1000, fromTheStart);
    }

    @Test
    void andSoOnPostgres() throws Exception {
        try (Postgres server = Postgres.start(root.resolve("postgres"))) {
            open(new DatabaseConfig(server.newDatabase(), null, 20));
            assertEvenPages(40, true);
            test.close();
        }
    }

    @Test
    void lookingUpAKeyPassesNoneOfItsDeletedMarkers() {
        open(null);
        mark(Collections.nCopies(1001, "key"));
        delete(page(null, 1000));
        steps.take();
        assertThat(test.store.objects().find(BUCKET, "key", null).marker()).isTrue();
        assertThat(steps.take()).isOne();
    }

    @StoredRecord(version = 1)
    record FirstHistory(long clock, long rows, long nullSequence) {}

    @Test
    void aHistoryThatDoesNotNameItsNewestRowStillFindsIt() {
        open(null);
        test.put("key", new byte[7]);
        mark(Collections.nCopies(3, "key"));
        List<Listed> all = page(null, 9);
        try (Catalog catalog = HookedCatalog.ofStopped(test)) {
            Key row = Iterables.getOnlyElement(catalog.rows(Table.OLDER_SUMMARY.key()))
                    .key();
            long clock = Long.parseLong(all.getFirst().object().version(), 16) + 1000;
            catalog.apply(new Batch().write(row, Records.encode(new FirstHistory(clock, all.size(), 0))));
        }
        test.start();
        assertThat(page(null, 9)).isEqualTo(all);
        assertThat(test.store.objects().find(BUCKET, "key", null))
                .isEqualTo(all.getFirst().object());
        delete(all.subList(0, 3).reversed());
        assertThat(test.get("key")).hasSize(7);
    }

    @Test
    void aPageOfMarkersPassesOnlyItsOwnKeysFormerRows() {
        open(null);
        List<String> keys =
                IntStream.range(1000, 1600).mapToObj(String::valueOf).toList();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            keys.forEach(key -> threads.execute(() -> test.put(key, new byte[0])));
        }
        mark(keys);
        steps.take();
        assertThat(page(null, 40)).hasSize(40);
        assertThat(steps.take()).isLessThan(200);
    }

    @Test
    void lifecyclePassesEachVersionAFewTimes() {
        open(null);
        int markers = 9000;
        mark(Collections.nCopies(markers, "key"));
        test.close();
        var clock = new SetClock(Instant.now());
        test.store = steps.open(test.config(), clock);
        clock.pass(Duration.ofDays(3));
        steps.followLifecycle();
        steps.take();
        var all = new LifecycleRule.Filter("", new TreeMap<>(), null, null, false);
        test.store.buckets().setLifecycle(BUCKET, List.of(new LifecycleRule("r", true, all, 0, null, false, 1, 2, 0)));
        TestStore.eventually(() -> page(null, 4).size() == 3);
        assertThat(steps.take()).isBetween((long) markers, 5L * markers);
    }
}
