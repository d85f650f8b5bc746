package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.PLAIN;
import static strew.store.TestStore.random;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.admin.BucketSettings;
import strew.store.admin.WatchFilter;
import strew.store.config.CloudConfig;
import strew.store.config.Schedule;
import strew.store.engine.SetClock;

/// Times that a wrong clock has stored stall nothing once it is right, and end no wait early.
@Tag("slow")
class ClockJumpTest extends StoreTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration DAY = Duration.ofDays(1);
    private static final Duration YEAR = Duration.ofDays(365);
    private static final byte[] DATA = random(1, 20_000);

    private final SetClock clock = new SetClock(Instant.now().plusSeconds(60));
    private int passes;

    private void restartAfterJump(Duration jump) {
        test.close();
        clock.advance(jump);
        test.store = clock.open(test.config());
    }

    private void pass(Duration time) {
        clock.pass(time);
    }

    private Maintenance.CollectReport collect() {
        return test.store.maintenance().collect(new Maintenance.CollectOptions(DAY, false), Progress.NONE);
    }

    /// A write that is never committed, since history would keep a deleted object.
    private void makeGarbage() {
        String id = test.store.uploads().create(BUCKET, "busy", new TreeMap<>()).id();
        putPart(id, 1);
        test.store.uploads().abort(BUCKET, "busy", id);
    }

    private void assertPacksGoAfterADay() {
        collect();
        long bytes = test.packBytes();
        pass(DAY.minus(HOUR));
        collect();
        assertThat(test.packBytes()).isEqualTo(bytes).isPositive();
        restartAfterJump(Duration.ZERO);
        pass(HOUR);
        collect();
        assertThat(test.packBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {365, -365})
    void scheduledJobsRunAgainAfterAStartWithAWrongClock(int days) {
        Duration often = Duration.ofMillis(50);
        test.schedule = new Schedule(often, often, Duration.ZERO, Duration.ZERO, 0, null);
        test.put("kept", random(2, 100));
        for (int jump : new int[] {0, days, -days}) {
            restartAfterJump(Duration.ofDays(jump));
            long live = test.store.status().storedBytes();
            makeGarbage();
            TestStore.eventually(() -> {
                clock.advance(often);
                return test.store.status().storedBytes() <= live;
            });
            test.files("c", "packs").forEach(TestStore::remove);
            TestStore.eventually(() -> {
                clock.advance(often);
                // All of it, or else the next round would measure a store that repair is still filling.
                return test.files("c", "packs").size()
                                == test.files("a", "packs").size()
                        && test.store.status().degradedPacks() == 0;
            });
        }
    }

    @Test
    void aPackRetiredUnderAFastClockWaitsOneGrace() {
        restartAfterJump(YEAR);
        makeGarbage();
        assertThat(collect().droppedPacks()).isPositive();
        restartAfterJump(YEAR.negated());
        assertPacksGoAfterADay();
    }

    @Test
    void aPackRetiredUnderASlowClockKeepsItsGrace() {
        restartAfterJump(Duration.ZERO);
        makeGarbage();
        // The machine is off for a week, and wakes with its clock reset.
        restartAfterJump(YEAR.negated());
        assertThat(collect().droppedPacks()).isPositive();
        restartAfterJump(YEAR.plusDays(7));
        assertPacksGoAfterADay();
    }

    @Test
    void aSlowClockDoesNotShortenAGraceThatHasBegun() {
        restartAfterJump(Duration.ZERO);
        makeGarbage();
        collect();
        restartAfterJump(YEAR.negated());
        collect();
        restartAfterJump(YEAR);
        assertPacksGoAfterADay();
    }

    @Test
    void aStrayBlobFromTheFutureWaitsOneGrace() throws Exception {
        restartAfterJump(Duration.ZERO);
        makeGarbage();
        Path stray = test.files("a", "packs").getFirst();
        byte[] blob = Files.readAllBytes(stray);
        test.collect();
        Files.createDirectories(stray.getParent());
        Files.setLastModifiedTime(
                Files.write(stray, blob), FileTime.from(clock.now().plus(YEAR)));
        assertPacksGoAfterADay();
    }

    @Test
    void aPackWrittenUnderAFastClockIsSparedForItsBilledDaysAlone() {
        test.eachCloud = cloud -> new CloudConfig(cloud.name(), cloud.cloud(), true, 0, DAY.multipliedBy(30), true);
        restartAfterJump(YEAR);
        makeGarbage();
        restartAfterJump(YEAR.negated());
        collect();
        pass(DAY.multipliedBy(29));
        assertThat(collect().droppedPacks()).isZero();
        pass(DAY);
        assertThat(collect().droppedPacks()).isPositive();
    }

    @Test
    void anUploadFromTheFutureExpiresUnlessItIsStillGivenParts() {
        restartAfterJump(YEAR);
        test.store.uploads().create(BUCKET, "abandoned", new TreeMap<>());
        String id = test.store.uploads().create(BUCKET, "busy", new TreeMap<>()).id();
        putPart(id, 1);
        restartAfterJump(YEAR.negated());
        collect();
        pass(DAY.multipliedBy(6));
        assertThat(collect().expiredUploads()).isZero();
        putPart(id, 2);
        pass(DAY.multipliedBy(2));
        assertThat(collect().expiredUploads()).isOne();
        assertThat(test.store.uploads().parts(BUCKET, "busy", id, 0, 9)).hasSize(2);
    }

    @Test
    void aClockThatIsPutRightDuringACollectionAbortsNoFreshUpload() {
        restartAfterJump(YEAR);
        test.store.uploads().create(BUCKET, "one", new TreeMap<>());
        test.store.uploads().create(BUCKET, "two", new TreeMap<>());
        Instant wrong = clock.now();
        clock.advanceDuring("UploadExpiry.abortIdle", YEAR.negated());
        assertThat(collect().expiredUploads()).isZero();
        assertThat(clock.now()).isBefore(wrong);
    }

    @Test
    void aClockThatIsPutRightDuringALifecyclePassExpiresNothingFresh() {
        restartAfterJump(YEAR);
        test.put("current", DATA);
        test.store.uploads().create(BUCKET, "upload", new TreeMap<>());
        applyRules();
        Instant wrong = clock.now();
        clock.advance(DAY);
        clock.advanceDuring("Lifecycle.step", YEAR.negated());
        assertThat(applyRules()).containsExactly("current");
        assertThat(clock.now()).isBefore(wrong);
        assertThat(test.store
                        .uploads()
                        .list(BUCKET, new ListQuery("", "", "", 9), "")
                        .entries())
                .hasSize(1);
    }

    /// Each is written after a jump of its own, so that none is covered by another's date.
    @Test
    void whatWasWrittenUnderASlowClockGetsItsFullDays() {
        restartAfterJump(Duration.ZERO);
        test.store
                .buckets()
                .changeVersioning(
                        BUCKET, _ -> new VersioningSettings(VersioningSettings.Versioning.ENABLED, false, null));
        test.put("replaced", DATA);
        Instant right = clock.now();
        clock.advance(YEAR.negated());
        test.put("current", DATA);
        assertThat(test.store.objects().head(BUCKET, "current").modified())
                .isCloseTo(right, within(1, ChronoUnit.MINUTES));
        clock.advance(YEAR.negated());
        test.delete("replaced");
        clock.advance(YEAR.negated());
        test.store.uploads().create(BUCKET, "upload", new TreeMap<>());
        restartAfterJump(YEAR.multipliedBy(3));

        pass(DAY.multipliedBy(3).minus(HOUR));
        assertThat(collect().expiredUploads()).isZero();
        assertThat(applyRules()).containsExactly("current", "replaced");
        assertThat(uploads()).isOne();
        pass(DAY.plus(HOUR.multipliedBy(2)));
        assertThat(applyRules()).isEmpty();
        assertThat(uploads()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJumpForwardEndsNoWaitAndNoLock(boolean restart) {
        restartAfterJump(Duration.ZERO);
        makeGarbage();
        collect();
        test.store.buckets().changeVersioning(BUCKET, _ -> VersioningSettings.LOCKING);
        var lock = new Retention(
                Retention.Mode.COMPLIANCE, clock.now().plus(DAY.multipliedBy(2)).toEpochMilli());
        String locked;
        try (Draft draft = test.draft(BUCKET, new byte[0])) {
            locked = test.store
                    .objects()
                    .put(draft, "current", PLAIN.withRetention(lock), Precondition.NONE)
                    .version();
        }
        Deletion deletion = new Deletion("current", locked, false, Precondition.NONE);
        test.store.uploads().create(BUCKET, "upload", new TreeMap<>());
        long bytes = test.packBytes();

        if (restart) {
            restartAfterJump(YEAR);
        } else {
            clock.advance(YEAR);
        }
        assertThat(test.store.meters().vitals().clockDoubt()).contains("no provider confirms");
        pass(DAY.minus(HOUR));
        assertThat(collect().expiredUploads()).isZero();
        assertThat(test.packBytes()).isEqualTo(bytes).isPositive();
        assertThat(applyRules()).containsExactly("current");
        assertThat(uploads()).isOne();
        assertThatThrownBy(() -> test.store.objects().delete(BUCKET, deletion)).hasMessageContaining("is locked");

        pass(DAY.multipliedBy(4));
        collect();
        assertThat(test.packBytes()).isZero();
        assertThat(applyRules()).isEmpty();
        assertThat(uploads()).isZero();
        test.store.objects().delete(BUCKET, deletion);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void historyOutlastsAJumpForwardAndItsTimesArePutRight(boolean restart) {
        restartAfterJump(Duration.ZERO);
        test.put("before", DATA);
        test.put("during", DATA);
        pass(HOUR);
        Instant first = clock.now();
        test.delete("before");
        pass(HOUR);
        for (Duration jump : List.of(YEAR, YEAR.negated())) {
            if (restart) {
                restartAfterJump(jump);
            } else {
                clock.advance(jump);
            }
            test.delete("during");
            assertThat(collect().expiredVersions()).isZero();
            pass(HOUR);
        }
        assertThat(test.store.meters().vitals().clockDoubt()).isNull();
        test.store
                .history()
                .rewind(new History.Rewind(BUCKET, first.plusSeconds(60), "", null, false), _ -> {}, Progress.NONE);
        assertThat(test.store.objects().find(BUCKET, "before", null)).isNull();
        assertThat(test.store.objects().find(BUCKET, "during", null)).isNotNull();
        pass(DAY);
        assertThat(collect().expiredVersions()).isEqualTo(2);
    }

    @Test
    void aGapCountsAtOnceOnAnAdministratorsWordButASlowClockStaysInDoubt() {
        restartAfterJump(Duration.ZERO);
        test.put("deleted", DATA);
        test.delete("deleted");
        restartAfterJump(YEAR.negated());
        TestStore.assertFails(StoreException.Reason.REFUSED, "Correct the clock", test.store.history()::confirmClock);
        restartAfterJump(YEAR.plusDays(30));
        assertThat(collect().expiredVersions()).isZero();
        test.store.history().confirmClock();
        assertThat(test.store.meters().vitals().clockDoubt()).isNull();
        assertThat(collect().expiredVersions()).isOne();
        TestStore.assertFails(StoreException.Reason.NOT_FOUND, "not in doubt", test.store.history()::confirmClock);
    }

    private int uploads() {
        return test.store
                .uploads()
                .list(BUCKET, new ListQuery("", "", "", 9), "")
                .entries()
                .size();
    }

    private void putPart(String id, int number) {
        try (Draft part = test.draft(BUCKET, DATA)) {
            test.store.uploads().putPart(part, "busy", id, number, PLAIN);
        }
    }

    @Test
    void lifecycleRulesCountTheDaysOfWhatCameFromTheFuture() {
        restartAfterJump(YEAR);
        test.put("current", DATA);
        test.store.uploads().create(BUCKET, "upload", new TreeMap<>());
        test.store
                .buckets()
                .changeVersioning(
                        BUCKET, _ -> new VersioningSettings(VersioningSettings.Versioning.ENABLED, false, null));
        test.put("replaced", DATA);
        test.put("replaced", DATA);
        restartAfterJump(YEAR.negated());

        List<String> left = List.of();
        for (int days : new int[] {0, 2, 2}) {
            pass(DAY.multipliedBy(days));
            assertThat(left).as("what two days leave").isIn(List.of(), List.of("current", "replaced", "replaced"));
            left = applyRules();
        }
        assertThat(left).containsExactly("replaced");
        assertThat(test.store
                        .uploads()
                        .list(BUCKET, new ListQuery("", "", "", 9), "")
                        .entries())
                .isEmpty();
    }

    /// Gives the keys of the versions that are left. A later bucket's object shows that a pass has ended.
    private List<String> applyRules() {
        test.store
                .buckets()
                .setLifecycle(
                        BUCKET,
                        List.of(
                                new LifecycleRule("a", true, under("current"), 3, null, false, 0, 0, 0),
                                new LifecycleRule("b", true, under(""), 0, null, false, 3, 0, 3)));
        String witness = "witness" + passes++;
        test.store.buckets().create(witness, "owner", "tenant");
        for (String id : List.of("a pass that may have begun earlier", "the next")) {
            test.put(witness, "k", new byte[0]);
            test.store
                    .buckets()
                    .setLifecycle(witness, List.of(new LifecycleRule(id, true, under(""), 0, 0L, false, 0, 0, 0)));
            TestStore.eventually(() -> test.store.objects().find(witness, "k", null) == null);
        }
        return test.store.objects().listVersions(BUCKET, new ListQuery("", "", "", 9), null).entries().stream()
                .map(StoredObjects.Listed::object)
                .filter(object -> !object.marker()
                        && (object.key().equals("replaced")
                                || !test.store
                                        .objects()
                                        .find(BUCKET, object.key(), null)
                                        .marker()))
                .map(ObjectInfo::key)
                .toList();
    }

    private static LifecycleRule.Filter under(String prefix) {
        return new LifecycleRule.Filter(prefix, new TreeMap<>(), null, null, false);
    }

    @Test
    void nothingFromTheFutureSilencesAWatch() {
        restartAfterJump(YEAR);
        test.store.buckets().create("early", "owner", "tenant");
        for (String bucket : List.of(BUCKET, "early")) {
            test.store.admin().buckets().setWatch(bucket, DAY, WatchFilter.ANY);
            test.put(bucket, "future", DATA);
        }
        restartAfterJump(YEAR.negated());
        BucketSettings buckets = test.store.admin().buckets();
        test.put("today", DATA);
        assertThat(buckets.overdue()).map(BucketSettings.Details::name).containsExactly("early");
        assertThat(buckets.get(BUCKET).lastWrite()).isBeforeOrEqualTo(clock.now());
        pass(DAY.plus(HOUR));
        assertThat(buckets.overdue()).hasSize(2);
    }

    @Test
    void aRepairDebtFromTheFutureAgesFromToday() {
        restartAfterJump(YEAR);
        test.toggle("d");
        test.put("k", DATA);
        assertThat(test.store.meters().vitals().debtSince()).isNotNull();
        restartAfterJump(YEAR.negated());
        Instant corrected = clock.now();
        test.store.meters().vitals();
        pass(HOUR);
        assertThat(test.store.meters().vitals().debtSince()).isBeforeOrEqualTo(corrected);
    }
}
