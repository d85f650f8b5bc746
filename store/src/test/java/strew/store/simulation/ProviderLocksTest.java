package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import strew.cloud.BlobContent;
import strew.cloud.Cloud;
import strew.keyservice.formula.Formula;
import strew.store.LockingCloud;
import strew.store.LockingCloud.Version;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.Protection;
import strew.store.TestStore;
import strew.store.admin.Kits;
import strew.store.admin.Policy;
import strew.store.admin.Users;
import strew.store.clouds.Reserve;
import strew.store.clouds.StoreMarker;
import strew.store.config.LockPeriod;
import strew.store.engine.Checkpoint;
import strew.store.engine.PackRecords;
import strew.store.journal.log.JournalStart;
import strew.store.kit.KitReader;
import strew.store.pack.Pack;

/// Provider locks in a running store, over months of the simulation's clock.
class ProviderLocksTest extends SimulatedTest {
    private static final Duration MONTH = Duration.ofDays(30);
    private static final long SEED = 1;

    private Requests requests;
    private ProviderLocks locks;
    private Scratch bucket;
    private Duration firstClockError = Duration.ZERO;

    @Test
    void monthsOfRunningKeepThePromiseWithOneCallABlobAndLeaveNothingBehind() {
        simulate(MONTH, () -> {
            Multiset<String> extensions = HashMultiset.create();
            Map<Instant, Integer> byGeneration = new TreeMap<>();
            for (int day = 0; day < 100; day += 2) {
                world.skipDays(2);
                locks.checkPromise(); // Before renewal has had a moment.
                locks.awaitRenewal();
                Instant generation = new LockPeriod(MONTH).due(world.now());
                for (String call : takeCalls("extend ")) {
                    assertThat(extensions.add(generation + call, 1))
                            .as("%s again", call)
                            .isZero();
                    byGeneration.merge(generation, 1, Integer::sum);
                }
                bucket.put("key" + day % 14, 3000);
                if (day % 10 == 4) {
                    assertThat(collect().lockedBytes()).isPositive();
                }
                if (day == 50) {
                    restart();
                }
                locks.checkPromise();
            }
            System.out.printf(
                    "%d live packs on %d clouds. Extensions: %s%n",
                    live().size(), site.providers.size(), byGeneration.values());
            assertThat(byGeneration).hasSizeBetween(9, 11);

            // Whatever is not locked for the whole length may be destroyed.
            site.killAll();
            site.providers.forEach(
                    provider -> provider.bucket.keepOnlyLocked(world.now().plus(MONTH)));
            site.recover();
            readAll();

            locks.outlast();
            collect();
            turnOffAndOutlast();
            assertThat(collect().lockedBytes()).isZero();
            locks.checkNothingPiledUp();
        });
    }

    @Test
    void falseVersionsAndHiddenNamesDoNoHarm() {
        simulate(MONTH, () -> {
            fill();
            world.skipDays(1);
            Instant forYears = Instant.parse("2038-01-01T00:00:00Z");
            coverEveryName(forYears);
            readAll();
            assertThat(locks.protection().clouds()).allMatch(Protection.CloudLocks::tampered);
            takeCalls("");
            assertThat(scrub().clean()).isTrue();
            assertThat(takeCalls("put packs/")).isEmpty();
            assertThat(scrub().damagedBlobs()).isZero();
            assertThat(locks.protection().clouds()).noneMatch(Protection.CloudLocks::tampered);

            // Repair and compaction read by version too.
            site.providers.getFirst().bucket.damage(live().getFirst().id().name(), null);
            assertThat(scrub()).matches(report -> report.clean() && report.damagedBlobs() == 1);
            Maintenance.CollectReport report = collect();
            assertThat(report.rewrittenPacks()).isPositive();
            assertThat(report.lockedUntil()).isEqualTo(forYears);

            // The junk is not asked about again.
            takeCalls("");
            assertThat(collect().lockedUntil()).isEqualTo(forYears);
            assertThat(takeCalls("")).noneMatch(call -> call.matches(". (delete|lockedUntil) packs/.*"));

            site.killAll();
            site.recover();
            readAll();
            locks.awaitRenewal();
            locks.checkPromise();
        });
    }

    @Test
    void locksAreTurnedOnLengthenedShortenedAndTurnedOff() {
        simulate(null, () -> {
            fill();
            assertThat(locks.protection()).isEqualTo(Protection.OFF);
            takeCalls("");
            change(Duration.ofDays(2));
            List<String> calls = takeCalls("");
            assertThat(calls.stream().filter(call -> call.contains("extend packs/")))
                    .doesNotHaveDuplicates()
                    .hasSize(live().size() * site.providers.size());
            assertThat(calls).noneMatch(call -> call.matches(". (get|put|versions) packs/.+"));

            change(MONTH);
            change(Duration.ofDays(3));
            bucket.put("later", 3000);
            for (int day = 0; day < 8; day++) {
                world.skipDays(1);
                locks.checkPromise();
                locks.awaitRenewal();
            }
            // The catalog now has shorter dates than the blobs.
            bucket.deleteAll();
            collect();
            world.skipDays(10);
            locks.awaitRenewal();
            assertThat(collect().lockedUntil()).isAfter(world.now().plus(Duration.ofDays(10)));

            turnOffAndOutlast();
            assertThat(locks.protection().state()).isEqualTo(Protection.State.OFF);
            assertThat(collect().lockedBytes()).isZero();
            locks.checkNothingPiledUp();
            site.providers.forEach(
                    provider -> assertThat(provider.bucket.all("packs/")).isEmpty());
        });
    }

    @Test
    void blobsWithoutARecordedVersionAreFoundUnderFalseOnes() {
        simulate(null, () -> {
            fill();
            site.killAll();
            locks.configure(MONTH);
            site.providers.forEach(
                    provider -> cover(provider, "packs/", world.now().plusSeconds(60)));
            site.providers.forEach(provider -> provider.refusesExtensions = "");
            site.restart();
            readAll();
            site.calm();
            locks.awaitRenewal();
            locks.checkPromise();
            assertThat(scrub().damagedBlobs()).isZero();
        });
    }

    @Test
    void aBucketThatWasCopiedKeepsItsPacksAndIsLockedAgain() {
        simulate(MONTH, () -> {
            fill();
            collect();
            site.killAll();
            for (Provider provider : site.providers) {
                for (Version version : provider.bucket.visible("packs/")) {
                    provider.bucket.damage(version.name(), null);
                    provider.bucket.put(version.name(), BlobContent.of(version.bytes()));
                    provider.bucket.put(version.name(), BlobContent.of(version.bytes()));
                }
            }
            site.restart();
            collect();
            readAll();
            assertThat(scrub().damagedBlobs()).isZero();
            locks.awaitRenewal();
            locks.checkPromise();
        });
    }

    @Test
    void aBlobThatCannotBeRenewedHoldsUpNoOtherAndIsReportedInTime() {
        simulate(MONTH, () -> {
            fill();
            String stuck = live().getFirst().id().name();
            site.providers.forEach(provider -> provider.refusesExtensions = stuck);
            Instant end = locks.protection().until();
            List<String> seen = new ArrayList<>();
            while (world.now().isBefore(end)) {
                world.skipDays(1);
                narrator.sleep(Duration.ofSeconds(seen.size() < 3 ? 70 : 0));
                Protection protection = locks.protection();
                String state = protection.state() + " "
                        + protection.clouds().getFirst().renewal();
                if (!seen.contains(state)) {
                    seen.add(state);
                }
                assertThat(protection.state() == Protection.State.PROTECTED)
                        .isEqualTo(!world.now().plus(MONTH).isAfter(end));
            }
            assertThat(seen)
                    .containsExactly("PROTECTED CURRENT", "PROTECTED LATE", "UNPROTECTED LATE", "UNPROTECTED LAPSED");
            assertThat(locks.protection().clouds().getFirst().problem()).contains("no lock", "It refuses");
            assertThat(site.providers
                            .getFirst()
                            .bucket
                            .all(live().getLast().id().name()))
                    .singleElement()
                    .matches(version -> version.until().isAfter(end));

            site.calm();
            locks.awaitRenewal();
            locks.checkPromise();
        });
    }

    @Test
    void aWrongClockNeitherLocksForYearsNorTooBriefly() {
        firstClockError = Duration.ofDays(3650);
        simulate(MONTH, () -> {
            for (int years : new int[] {5, -5}) {
                site.killAll();
                world.clockError = Duration.ofDays(365L * years);
                site.restart();
                world.skipDays(11);
                bucket.put("key" + years, 3000);
                locks.awaitRenewal();
                locks.checkPromise();
                site.providers.forEach(provider -> assertThat(provider.bucket.all(""))
                        .allMatch(
                                version -> version.until().isBefore(world.now().plus(Duration.ofDays(44)))));
            }
        });
    }

    @Test
    void tooFewLockedCloudsAreNamed() {
        simulate(null, () -> {
            fill();
            locks.configure(MONTH);
            int k = site.providers.size() - site.spare;
            site.providers.stream().skip(1).forEach(provider -> provider.lock = null);
            restart();
            assertThat(locks.protection().explanation())
                    .contains(
                            "Pool first needs it on %d of its clouds, and has it on 1.".formatted(k),
                            "The journal needs it on");

            site.providers.subList(1, k).forEach(provider -> provider.lock = MONTH);
            restart();
            locks.awaitRenewal();
            locks.checkPromise();

            site.providers.getFirst().down = true;
            bucket.put("during an outage", 300);
            assertThat(locks.protection().explanation()).matches("Too few clouds have \\d packs? locked.*");
            site.calm();
            scrub();
            locks.checkPromise();
        });
    }

    @Test
    void aStartPassesOverTheHiddenSegments() {
        simulate(MONTH, () -> {
            fill();
            requests.run(Checkpoint::write);
            bucket.put("later", 300);
            LockingCloud first = site.providers.getFirst().bucket;
            assertThat(first.all("journal/")).filteredOn(Version::marker).hasSizeGreaterThan(10);
            takeCalls("");
            restart();
            bucket.put("latest", 300);
            narrator.sleep(Duration.ofSeconds(30));
            assertThat(takeCalls(""))
                    .contains("a list journal/")
                    .noneMatch(call -> call.matches(". scan a marker under (journal|checkpoints)/"));

            // A false hint hides nothing.
            for (Provider provider : site.providers) {
                provider.bucket.visible(JournalStart.PREFIX).forEach(hint -> provider.bucket.delete(hint.name()));
                provider.bucket.put(
                        JournalStart.PREFIX + "7fffffff-0000000000000000-000000000001", BlobContent.of(new byte[1]));
            }
            site.killAll();
            site.recover();
            readAll();
        });
    }

    @Test
    void aCloudThatRefusesDeletesCausesNoSecondCheckpoint() {
        simulate(MONTH, () -> {
            site.providers.getFirst().refusesDeletes = true;
            world.skipDays(10);
            locks.awaitRenewal();
            assertThat(takeCalls("put checkpoints/"))
                    .filteredOn(call -> call.matches("a .*manifest"))
                    .hasSize(1);
            site.calm();
            narrator.sleep(Duration.ofSeconds(40));
            locks.checkPromise();
        });
    }

    @Test
    void aRecoveryThatWouldDropTheLocksSaysSo() {
        simulate(MONTH, () -> {
            bucket.put("key", 300);
            site.killAll();
            site.providers.getFirst().lock = null;
            site.recover();
            assertThat(site.lastRecovery.warnings())
                    .anyMatch(warning -> warning.startsWith("Cloud a last ran with lock = \"30d\""));
        });
    }

    @Test
    void aKitReadsPastFalseVersionsAndPublishingLeavesNoneBehind() {
        simulate(MONTH, () -> {
            fill();
            Kits.Issued kit = requests.ask(store -> {
                store.admin()
                        .users()
                        .add("reader", null, null, Set.of("staff"), new Users.KeyPair("reader", "secret-of-reader"));
                store.admin().buckets().setPolicy("locked", new Policy(Formula.attribute("staff"), null));
                store.maintenance().publish("locked", true, Progress.NONE);
                return store.admin().kits().issue("reader");
            });
            site.providers.forEach(
                    provider -> cover(provider, "packs/", world.now().plus(MONTH)));
            Map<String, Cloud> clouds = new TreeMap<>();
            site.providers.forEach(provider -> clouds.put(provider.name, provider.seenFrom(narrator)));
            List<String> restored = new ArrayList<>();
            site.on(narrator, () -> {
                new KitReader(narrator, kit.keys(), clouds).open("locked").visit("", (item, body) -> {
                    body.copyTo(OutputStream.nullOutputStream());
                    restored.add(item.key());
                });
                return true;
            });
            assertThat(restored).isEqualTo(bucket.keys());

            requests.run(store -> store.maintenance().publish("locked", false, Progress.NONE));
            for (Provider provider : site.providers) {
                assertThat(provider.bucket.all("published/")).isEmpty();
                assertThat(provider.bucket.all(Reserve.PREFIX))
                        .isNotEmpty()
                        .allMatch(piece -> piece.until().equals(Instant.EPOCH));
            }
        });
    }

    @Test
    void aRenewalThatIsCutShortGoesOnWhereItWasAndRewritesNoRecord() {
        simulate(MONTH, () -> {
            while (live().size() < 400) {
                bucket.put("key" + bucket.keys().size(), 200_000);
            }
            List<Pack> packs = live();
            LockingCloud first = site.providers.getFirst().bucket;
            takeCalls("");
            world.skipDays(10);
            for (int waits = 0;
                    !first.calls.contains("extend " + packs.get(300).id().name());
                    waits++) {
                assertThat(waits).as("waits for the renewal").isLessThan(2000);
                narrator.sleep(Duration.ofMillis(50));
            }
            restart();
            locks.awaitRenewal();
            locks.checkPromise();
            assertThat(packs.subList(0, 256))
                    .allMatch(pack -> first.calls.count("extend " + pack.id().name()) == 1);
            assertThat(Lists.transform(live(), Pack::blobs))
                    .usingRecursiveComparison()
                    .isEqualTo(Lists.transform(packs, Pack::blobs));
        });
    }

    @Test
    void collectionLeavesAHiddenMarkerWhoseLockHasEnded() {
        simulate(MONTH, () -> {
            turnOffAndOutlast();
            LockingCloud first = site.providers.getFirst().bucket;
            first.delete(StoreMarker.NAME);
            collect();
            assertThat(first.all(StoreMarker.NAME)).anyMatch(version -> !version.marker());
            assertThat(scrub().clean()).isTrue();
            collect();
            locks.checkNothingPiledUp();
        });
    }

    @Test
    void aRetiredKeyringIsHiddenAtOnceAndDeletedWhenItsLockEnds() {
        simulate(MONTH, () -> {
            LockingCloud first = site.providers.getFirst().bucket;
            Version old = first.visible("keys/").getFirst();
            requests.run(store -> store.maintenance().replaceRecoveryKey());
            Maintenance.RetireReport report =
                    requests.ask(store -> store.maintenance().retireEarlierKeys());
            assertThat(report.warnings()).isEmpty();
            assertThat(report.notes())
                    .singleElement()
                    .asString()
                    .contains("keyring", old.until().toString());
            assertThat(first.visible(old.name())).isEmpty();
            locks.checkPromise();

            locks.outlast();
            collect();
            assertThat(first.all(old.name())).isEmpty();
            locks.checkPromise();
        });
    }

    /// With a null `lock`, the buckets have no versions at first.
    private void simulate(Duration lock, Runnable story) {
        Runnable prepare = () -> {
            world.clockError = firstClockError;
            requests = new Requests(world, site, new TreeMap<>());
            locks = new ProviderLocks(world, site, requests);
            if (lock != null) {
                locks.configure(lock);
            }
        };
        simulate(SEED, OwnDisk::new, prepare, () -> {
            bucket = new Scratch(world, site, "locked");
            bucket.create();
            locks.awaitRenewal();
            takeCalls("");
            story.run();
        });
    }

    private void fill() {
        IntStream.range(0, 12).forEach(i -> bucket.put("key" + i, i % 4 == 0 ? 5000 : 20));
    }

    private void readAll() {
        bucket.keys().forEach(bucket::read);
    }

    private void restart() {
        site.killAll();
        site.restart();
    }

    private void change(Duration lock) {
        locks.configure(lock);
        restart();
        locks.awaitRenewal();
        locks.checkPromise();
    }

    private void turnOffAndOutlast() {
        locks.configure(null);
        restart();
        bucket.put("last", 300);
        bucket.delete("last");
        locks.outlast();
    }

    private void coverEveryName(Instant until) {
        narrator.sleep(Duration.ofSeconds(1));
        site.providers.forEach(provider -> cover(provider, "", until));
    }

    /// Puts a false version of the same size on each name, and hides every other one.
    private void cover(Provider provider, String prefix, Instant until) {
        boolean hides = site.providers.indexOf(provider) % 2 == 0;
        for (Version version : provider.bucket.visible(prefix)) {
            BlobContent noise = BlobContent.of(TestStore.random(world.random.nextLong(), version.length()));
            TestStore.io(() -> provider.bucket.versions().put(version.name(), noise, until));
            hides = !hides;
            if (hides) {
                provider.bucket.delete(version.name());
            }
        }
    }

    /// The calls since the last time, each after its cloud's name.
    private List<String> takeCalls(String beginning) {
        List<String> calls = new ArrayList<>();
        for (Provider provider : site.providers) {
            provider.bucket.calls.stream()
                    .filter(call -> call.startsWith(beginning))
                    .forEach(call -> calls.add(provider.name + " " + call));
            provider.bucket.calls.clear();
        }
        return calls;
    }

    private List<Pack> live() {
        return requests.ask(PackRecords::live);
    }

    private Maintenance.CollectReport collect() {
        Maintenance.CollectReport report = requests.ask(store ->
                store.maintenance().collect(new Maintenance.CollectOptions(Duration.ZERO, false), Progress.NONE));
        assertThat(report.problems()).isEmpty();
        return report;
    }

    private Maintenance.ScrubReport scrub() {
        return requests.ask(
                store -> store.maintenance().scrub(new Maintenance.ScrubOptions(1, true), _ -> {}, Progress.NONE));
    }
}
