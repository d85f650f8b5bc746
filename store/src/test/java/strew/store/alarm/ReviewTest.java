package strew.store.alarm;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.History;
import strew.store.alarm.Stays.End;
import strew.store.alarm.Stays.Stay;
import strew.store.objects.ObjectRecord;

/// What clients and attackers do to a bucket over days, and whether and for which moment that raises the alarm.
class ReviewTest {
    private static final long SECOND = 1000;
    private static final long HOUR = Duration.ofHours(1).toMillis();
    private static final long DAY = 24 * HOUR;
    private static final long MIB = 1 << 20;
    private static final long REQUEST = 10;

    private final Map<String, Stay> live = new LinkedHashMap<>();
    private final List<Stay> history = new ArrayList<>();
    private long now = Instant.parse("2030-01-01T02:00:00Z").toEpochMilli();
    private Usual usual = Usual.NONE;
    private String user = "client";
    private int names;

    private void put(String key, long size) {
        remove(key, End.OVERWRITTEN);
        live.put(key, new Stay(now, Long.MAX_VALUE, size, End.NONE, null));
        now += REQUEST;
    }

    private void delete(String key) {
        remove(key, End.DELETED);
        now += REQUEST;
    }

    private void remove(String key, End end) {
        Stay was = live.remove(key);
        if (was != null) {
            var removal = new ObjectRecord.Removal(now, user, History.Cause.DELETE, false);
            history.add(new Stay(was.arrived(), now, was.size(), end, removal));
        }
    }

    private List<String> add(int count, long size) {
        List<String> keys =
                IntStream.range(0, count).mapToObj(_ -> "k" + names++).toList();
        keys.forEach(key -> put(key, size));
        return keys;
    }

    /// The oldest first.
    private List<String> keys() {
        return new ArrayList<>(live.keySet());
    }

    private void overwrite(List<String> keys) {
        keys.forEach(key -> put(key, live.get(key).size()));
    }

    /// Gives the moment to rewind to, or null if there is no alarm.
    private Long review() {
        now += SECOND;
        long horizon = now - 7 * DAY;
        history.removeIf(stay -> stay.left() < horizon);
        var review = new Review(
                visitor -> Iterables.concat(live.values(), history).forEach(visitor),
                usual,
                Math.max(horizon, usual.since()),
                0,
                now);
        Long moment = review.onset().map(onset -> onset.first().time()).orElse(null);
        usual = review.lessons(moment != null);
        return moment;
    }

    private void dismiss() {
        usual = usual.settledAt(now);
    }

    /// Runs a job at each interval, none of which may raise the alarm.
    private void quietly(int times, long interval, IntConsumer job) {
        for (int i = 0; i < times; i++) {
            long began = now;
            job.accept(i);
            assertThat(review()).as("the alarm after run %d", i).isNull();
            now = Math.max(now, began + interval);
        }
    }

    private void assertAlarmAtStartOf(Runnable attack) {
        long began = now;
        attack.run();
        assertThat(review()).isEqualTo(began);
    }

    private void wipe() {
        keys().forEach(this::delete);
    }

    @ParameterizedTest
    @CsvSource({"200,10,true", "200,10,false", "3,50000000,true", "3,50000000,false", "1,50000000,true"})
    void losingAllOfANewBucketRaisesIt(int count, long size, boolean deletes) {
        add(count, size);
        now += 60 * SECOND;
        assertAlarmAtStartOf(deletes ? this::wipe : () -> overwrite(keys()));
    }

    @Test
    void aFewSmallObjectsDoNot() {
        add(20, 1000);
        wipe();
        assertThat(review()).isNull();
    }

    @Test
    void halfOfASettledBucketIsEnough() {
        List<String> keys = add(200, 1000);
        now += 30 * DAY;
        assertAlarmAtStartOf(() -> keys.subList(0, 110).forEach(this::delete));
    }

    @Test
    void aLargeObjectHidesNoLossOfSmallOnes() {
        List<String> keys = add(200, 1000);
        add(1, 1000 * MIB);
        assertAlarmAtStartOf(() -> keys.forEach(this::delete));
    }

    @Test
    void copiesThatAreUploadedFirstHideNoLoss() {
        List<String> keys = add(200, 1000);
        now += 30 * DAY;
        add(2000, 1000);
        assertAlarmAtStartOf(() -> keys.forEach(this::delete));
    }

    @ParameterizedTest
    @CsvSource({"7,1,86400", "30,1,86400", "7,40,86400", "30,10,86400", "7,40,3600", "7,40,3", "2,1,86400"})
    void aRotationIsUsualAndAWipeIsFoundAfterIt(int kept, int files, long seconds) {
        for (boolean deletesFirst : List.of(true, false)) {
            quietly(3 * kept + 9, seconds * SECOND, run -> {
                boolean full = live.size() >= kept * files;
                List<String> oldest = full ? keys().subList(0, files) : List.of();
                if (deletesFirst) {
                    oldest.forEach(this::delete);
                    assertThat(review()).isNull();
                }
                add(files, (20 + run % 3) * MIB);
                oldest.forEach(this::delete);
            });
        }
        now += 10 * SECOND;
        assertAlarmAtStartOf(this::wipe);
    }

    @Test
    void removingTheOlderOfTwoChainsIsUsual() {
        List<List<String>> chains = new ArrayList<>();
        quietly(130, DAY, night -> {
            if (night % 30 == 0) {
                chains.add(new ArrayList<>(add(20, 200 * MIB)));
            }
            chains.getLast().addAll(add(3, 10 * MIB));
            if (night % 30 == 29 && chains.size() > 1) {
                chains.removeFirst().forEach(this::delete);
            }
        });
    }

    @Test
    void theFirstPruneOfANewRepositoryMayKeepLittle() {
        add(2, 400);
        List<String> old = new ArrayList<>();
        for (int backup = 0; backup < 7; backup++) {
            old.addAll(add(10, 4 * MIB));
            now += 5 * SECOND;
        }
        add(10, 4 * MIB);
        now += 2 * SECOND;
        old.forEach(this::delete);
        assertThat(review()).isNull();
        quietly(3, 5 * SECOND, _ -> {
            List<String> last = keys().subList(2, live.size());
            add(10, 4 * MIB);
            last.forEach(this::delete);
        });
    }

    @Test
    void lockFilesAndOneDumpAreUsual() {
        quietly(20, DAY, _ -> {
            for (int i = 0; i < 100; i++) {
                add(1, 150).forEach(this::delete);
            }
            put("dump", 900 * MIB);
            put("dump.sha256", 64);
            put("dump.log", 4000);
        });
    }

    @ParameterizedTest
    @CsvSource({"15,false", "40,false", "70,false", "40,true", "70,true"})
    void aSyncThatAlwaysRewritesMuchIsUsual(int percent, boolean sameFiles) {
        List<String> keys = new ArrayList<>(add(300, MIB));
        Random random = new Random(1);
        now += DAY;
        quietly(20, DAY, _ -> {
            if (!sameFiles) {
                Collections.shuffle(keys, random);
            }
            overwrite(keys.subList(0, 3 * percent));
        });
        now -= 5 * HOUR;
        assertAlarmAtStartOf(() -> overwrite(keys));
    }

    @Test
    void rewritingEverythingIsUsualOnceItHasBeenDismissedTwice() {
        add(200, MIB);
        for (int night = 0; night < 2; night++) {
            now += DAY;
            assertAlarmAtStartOf(() -> overwrite(keys()));
            dismiss();
        }
        now += DAY;
        quietly(10, DAY, _ -> overwrite(keys()));
        assertAlarmAtStartOf(this::wipe);
    }

    @ParameterizedTest
    @CsvSource({"true,1,1800", "false,1,1800", "true,20,86400", "false,20,86400"})
    void aSlowAttackIsTracedToItsFirstRemoval(boolean deletes, int atATime, long seconds) {
        List<String> keys = add(200, MIB);
        now += 30 * DAY;
        long began = now;
        Long moment = null;
        int done = 0;
        for (; moment == null; done += atATime) {
            List<String> some = keys.subList(done, done + atATime);
            if (deletes) {
                some.forEach(this::delete);
            } else {
                overwrite(some);
            }
            moment = review();
            now += seconds * SECOND;
            if (done % 40 == 0) {
                add(1, MIB);
            }
        }
        assertThat(moment).isEqualTo(began);
        assertThat(done).isLessThanOrEqualTo(120);
    }

    @Test
    void destroyingPaddingEachDayDoesNotMakeDestructionUsual() {
        List<String> keys = add(200, MIB);
        now += 30 * DAY;
        quietly(30, DAY, _ -> {
            List<String> padding = add(180, MIB);
            overwrite(padding);
            padding.forEach(this::delete);
        });
        long began = now;
        overwrite(keys);
        assertThat(review()).isLessThanOrEqualTo(began);
    }

    @Test
    void raisingTheShareEachNightRaisesTheAlarmBeforeAllIsLost() {
        List<String> keys = add(200, MIB);
        now += DAY;
        quietly(4, DAY, _ -> overwrite(keys.subList(0, 148)));
        quietly(20, DAY, _ -> overwrite(keys.subList(0, 170)));
        assertAlarmAtStartOf(() -> overwrite(keys.subList(0, 180)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"writes", "deletes and writes", "overwrites", "a prune and a backup"})
    void honestWorkJustBeforeAnAttackIsKept(String work) {
        List<String> keys = add(200, MIB);
        now += 60 * SECOND;
        switch (work) {
            case "deletes and writes" -> keys.subList(0, 3).forEach(this::delete);
            case "overwrites" -> overwrite(keys.subList(0, 3));
            case "a prune and a backup" -> keys.subList(0, 100).forEach(this::delete);
            default -> {}
        }
        add(work.equals("overwrites") ? 0 : 20, MIB);
        now += SECOND;
        assertAlarmAtStartOf(this::wipe);
    }

    @Test
    void anotherUsersOverwriteNeedsNoPause() {
        List<String> keys = add(200, MIB);
        overwrite(keys.subList(0, 3));
        user = "thief";
        now += 2 * REQUEST;
        assertAlarmAtStartOf(() -> overwrite(keys));
    }

    @Test
    void honestWritesThatTheAttackSparedAreKept() {
        List<String> keys = add(200, MIB);
        delete(keys.getFirst());
        add(20, MIB);
        now += SECOND;
        assertAlarmAtStartOf(() -> keys.subList(1, 200).forEach(this::delete));
    }

    @Test
    void theLockOfTheLastBackupDoesNotComeBack() {
        List<String> lock = add(1, 150);
        add(200, MIB);
        lock.forEach(this::delete);
        now += 2 * SECOND;
        assertAlarmAtStartOf(this::wipe);
    }

    @Test
    void aSmallNewFileThatTheAttackTakesFirstIsNoLock() {
        List<String> config = add(1, 150);
        add(200, MIB);
        assertAlarmAtStartOf(() -> {
            config.forEach(this::delete);
            now += SECOND / 2;
            wipe();
        });
    }

    @Test
    void anAttackAtTheRotationsPaceIsNoPartOfIt() {
        quietly(20, DAY, _ -> {
            keys().stream().limit(Math.max(0, live.size() - 60)).forEach(this::delete);
            add(10, MIB);
        });
        assertAlarmAtStartOf(() -> Lists.partition(keys(), 10).forEach(some -> {
            some.forEach(this::delete);
            now += 60 * SECOND;
        }));
    }

    @Test
    void aSecondPassDoesNotHideTheFirst() {
        add(200, MIB);
        assertAlarmAtStartOf(() -> {
            overwrite(keys());
            now += 2 * SECOND;
            wipe();
        });
    }

    @Test
    void overwritingAndDeletingEachInTurnIsOneAttack() {
        add(200, MIB);
        assertAlarmAtStartOf(() -> keys().forEach(key -> {
            put(key, MIB);
            delete(key);
        }));
    }

    @Test
    void forgettingEverySnapshotBelongsToThePruneThatFollows() {
        List<String> packs = add(200, 16 * MIB);
        List<String> snapshots = add(3, 300);
        now += HOUR;
        List<String> lock = add(1, 150);
        assertAlarmAtStartOf(() -> {
            snapshots.forEach(this::delete);
            lock.forEach(this::delete);
            now += 60 * SECOND;
            List<String> again = add(1, 150);
            add(1, 2000);
            packs.forEach(this::delete);
            again.forEach(this::delete);
        });
    }
}
