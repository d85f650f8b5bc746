package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.NOT_FOUND;
import static strew.store.TestStore.PLAIN;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.Actor;
import strew.store.Deletion;
import strew.store.DeletionAlarms.Alarm;
import strew.store.History;
import strew.store.LifecycleRule;
import strew.store.Maintenance;
import strew.store.ObjectInfo;
import strew.store.Progress;
import strew.store.TestStore;
import strew.store.VersioningSettings;
import strew.store.catalog.MemoryCatalog;
import strew.store.config.Schedule;
import strew.store.config.StoreConfig;
import strew.store.engine.Engine;

/// The alarm in a running store. Which losses raise it is in `ReviewTest`.
class DeletionAlarmTest extends SimulatedTest {
    private static final String BUCKET = "backups";
    private static final Duration GRACE = Duration.ofDays(7);
    private static final Duration MONITORS_INTERVAL = Duration.ofSeconds(15);
    private static final List<String> KEYS =
            IntStream.range(100, 160).mapToObj(i -> "a/" + i).toList();

    private void story(Function<World, Disks> disks, VersioningSettings keeping, Runnable story) {
        simulate(1, disks, () -> site.forStart = DeletionAlarmTest::withHistory, () -> {
            ask(store -> store.buckets().create(BUCKET, BUCKET, BUCKET, keeping, Map.of()));
            put(KEYS);
            narrator.sleep(Duration.ofSeconds(1));
            story.run();
        });
    }

    private void story(Runnable story) {
        story(OwnDisk::new, VersioningSettings.UNVERSIONED, story);
    }

    private static StoreConfig withHistory(StoreConfig config) {
        return ClockJumps.with(config, new Schedule(Duration.ZERO, Duration.ZERO, GRACE, Duration.ZERO, 0, null));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyGatewayShowsItAfterRestartsAndARecoveryUntilTheRewind(boolean versioned) {
        story(
                versioned
                        ? world ->
                                new SharedDatabase(world, () -> new MemoryCatalog(new MemoryCatalog.Disk(), () -> {}))
                        : OwnDisk::new,
                versioned ? VersioningSettings.LOCKING : VersioningSettings.UNVERSIONED,
                () -> {
                    List<ObjectInfo> before = objects();
                    run(store -> Actor.as(
                            "thief", () -> store.objects().deleteAll(BUCKET, Lists.transform(KEYS, Deletion::of))));
                    Alarm alarm = theAlarm();
                    assertThat(alarm).isEqualTo(new Alarm(BUCKET, alarm.at(), "thief", 60, 0, 60, 0, false));
                    site.killAll();
                    site.restart();
                    assertThat(theAlarm()).isEqualTo(alarm);
                    run(store -> store.buckets().create("flush", BUCKET, BUCKET));
                    site.killAll();
                    site.recover();
                    assertThat(theAlarm()).isEqualTo(alarm);

                    rewind(alarm.at(), "");
                    assertThat(objects())
                            .map(ObjectInfo::modified)
                            .isEqualTo(Lists.transform(before, ObjectInfo::modified));
                    put(KEYS.subList(0, 1));
                    assertThat(alarms()).isEmpty();
                });
    }

    @Test
    void aRewindOfAPrefixEndsItOnlyIfTheLossWasThere() {
        story(() -> {
            put(KEYS);
            Instant at = theAlarm().at();
            rewind(at, "b/");
            assertThat(theAlarm().at()).isEqualTo(at);
            rewind(at, "a/");
            assertThat(alarms()).isEmpty();
        });
    }

    @Test
    void aRemovedBucketRaisesItAndItsRewindRaisesNone() {
        story(() -> {
            run(store -> Contents.deleteBucket(store, BUCKET));
            rewind(theAlarm().at(), "");
            assertThat(objects()).hasSameSizeAs(KEYS);
            assertThat(alarms()).isEmpty();

            Instant before = world.now();
            narrator.sleep(Duration.ofSeconds(1));
            put(Lists.transform(KEYS, key -> "b/" + key));
            put(Lists.transform(KEYS, key -> "c/" + key));
            put(Lists.transform(KEYS, key -> "d/" + key));
            rewind(before, "");
            assertThat(alarms()).isEmpty();
        });
    }

    @Test
    void aCopyUnderALongerNameDoesNotReplaceItsOriginal() {
        story(() -> {
            put(Lists.transform(KEYS, key -> key + ".locked"));
            run(store -> store.objects().deleteAll(BUCKET, Lists.transform(KEYS, Deletion::of)));
            assertThat(theAlarm().objects()).isEqualTo(60);
        });
    }

    @Test
    void aDismissalEndsItUntilTheNextLoss() {
        story(() -> {
            run(store -> TestStore.assertFails(
                    NOT_FOUND, "no such alert", () -> store.alarms().dismiss(BUCKET)));
            put(KEYS);
            Instant first = theAlarm().at();
            run(store -> store.alarms().dismiss(BUCKET));
            put(KEYS.subList(0, 1));
            assertThat(alarms()).isEmpty();
            put(KEYS);
            assertThat(theAlarm().at()).isAfter(first);
        });
    }

    @Test
    void itEndsWithHistoryAndACollectionThatCutsHistoryShortRaisesIt() {
        story(() -> {
            put(KEYS);
            theAlarm();
            world.skipDays(8);
            collect(GRACE);
            assertThat(alarms()).isEmpty();

            put(KEYS);
            collect(Duration.ZERO);
            assertThat(theAlarm()).extracting(Alarm::bucket, Alarm::objects).containsExactly("", 60L);
            world.skipDays(8);
            assertThat(alarms()).isEmpty();
        });
    }

    @Test
    void aSecondCollectionThatDropsNothingKeepsTheFiguresOfTheFirst() {
        story(() -> {
            put(KEYS);
            assertThat(theAlarm().bucket()).isEqualTo(BUCKET);
            collect(Duration.ZERO);
            collect(Duration.ZERO);
            assertThat(theAlarm()).extracting(Alarm::bucket, Alarm::objects).containsExactly("", 60L);
        });
    }

    @Test
    void aCollectionCannotEndItQuietlyByDroppingItsFirstRemoval() {
        story(() -> {
            run(store -> store.objects().deleteAll(BUCKET, Lists.transform(KEYS.subList(1, 3), Deletion::of)));
            narrator.sleep(Duration.ofMinutes(1));
            run(store -> store.objects().deleteAll(BUCKET, Lists.transform(KEYS, Deletion::of)));
            assertThat(theAlarm().bucket()).isEqualTo(BUCKET);
            collect(Duration.ofMinutes(1));
            assertThat(theAlarm().bucket()).isEmpty();
        });
    }

    @Test
    void aNewRuleThatExpiresEverythingRaisesItButWhatWasWrittenUnderTheRuleDoesNot() {
        story(() -> {
            var filter = new LifecycleRule.Filter("", ImmutableSortedMap.of(), null, null, false);
            var rules = List.of(new LifecycleRule("all", true, filter, 1, null, false, 0, 0, 0));
            world.skipDays(3);
            run(store -> store.buckets().setLifecycle(BUCKET, rules));
            assertThat(theAlarm().objects()).isEqualTo(60);
            run(store -> store.alarms().dismiss(BUCKET));

            put(KEYS);
            world.skipDays(3);
            run(store -> store.buckets().setLifecycle(BUCKET, rules));
            assertThat(alarms()).isEmpty();
            assertThat(objects()).isEmpty();
        });
    }

    private void put(List<String> keys) {
        List<CompletableFuture<?>> puts = keys.stream()
                .<CompletableFuture<?>>map(key -> site.fork(() -> ask(store ->
                        TestStore.io(() -> Contents.put(store, new Model.Name(BUCKET, key), new byte[0], PLAIN)))))
                .toList();
        puts.forEach(put -> narrator.join(put, Duration.ofMinutes(5), "a write"));
    }

    private List<ObjectInfo> objects() {
        return ask(store -> KEYS.stream()
                .map(key -> store.objects().find(BUCKET, key, null))
                .filter(object -> object != null && !object.marker())
                .toList());
    }

    private void rewind(Instant at, String prefix) {
        run(store ->
                store.history().rewind(new History.Rewind(BUCKET, at, prefix, null, false), _ -> {}, Progress.NONE));
    }

    private void collect(Duration grace) {
        run(store -> store.maintenance().collect(new Maintenance.CollectOptions(grace, false), Progress.NONE));
    }

    private Alarm theAlarm() {
        List<Alarm> alarms = alarms();
        assertThat(alarms).hasSize(1);
        return alarms.getFirst();
    }

    private List<Alarm> alarms() {
        narrator.sleep(MONITORS_INTERVAL);
        List<List<Alarm>> seen = site.gateways.stream()
                .map(gateway -> site.on(
                        gateway.machine(), () -> gateway.store().alarms().standing()))
                .distinct()
                .toList();
        assertThat(seen).hasSize(1);
        return seen.getFirst();
    }

    private void run(Consumer<Engine> call) {
        ask(store -> {
            call.accept(store);
            return true;
        });
    }

    private <T> T ask(Function<Engine, T> call) {
        Site.Gateway gateway = world.pick(site.gateways);
        return site.on(gateway.machine(), () -> call.apply(gateway.store()));
    }
}
