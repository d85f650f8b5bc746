package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.collect.Lists;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.BlobContent;
import strew.cloud.Cloud;
import strew.codec.Threshold;
import strew.keyservice.formula.Formula;
import strew.store.Bucket;
import strew.store.LockingCloud;
import strew.store.Maintenance;
import strew.store.OpenObject;
import strew.store.Progress;
import strew.store.Protection;
import strew.store.RecoveryReport;
import strew.store.StoreException;
import strew.store.TestStore;
import strew.store.Timeline;
import strew.store.admin.Kits;
import strew.store.admin.Policy;
import strew.store.admin.Users;
import strew.store.clouds.LineageFence;
import strew.store.clouds.StoreMarker;
import strew.store.config.CloudConfig;
import strew.store.config.DedupScope;
import strew.store.config.Lineage;
import strew.store.config.Schedule;
import strew.store.config.StoreConfig;
import strew.store.config.Tuning;
import strew.store.engine.Engine;
import strew.store.engine.Recovery;
import strew.store.engine.StoreOpener;
import strew.store.journal.Forger;
import strew.store.keys.Keyring;
import strew.store.keys.KeyringForger;
import strew.store.keys.RecoveryKey;
import strew.store.keys.Sealer;
import strew.store.kit.KitReader;
import strew.store.pack.PackForger;
import strew.store.pack.PackId;
import strew.store.rescue.TimelineSearch;
import strew.store.runtime.Task;

/// A store on four clouds, any three of which are enough, whose gateway is stolen.
class RescueTest {
    private static final String BUCKET = "bucket";
    private static final Duration LOCK = Duration.ofDays(10);
    private static final List<String> NAMES = List.of("a", "b", "c", "d");

    /// What the user keeps.
    private record Export(Path key, Lineage lineage) {}

    @TempDir
    Path folder;

    private final Map<String, byte[]> objects = new TreeMap<>();
    private final Set<String> locked = new HashSet<>(NAMES);
    private boolean escrow;
    private int k = 3;
    private World world;
    private World.Machine narrator;
    private List<Provider> providers;
    private Lineage lineage = Lineage.FIRST;
    private Disks disks;
    private Site.Gateway gateway;

    @Test
    void forgeriesLockedForYearsAndALapseOfRenewalDestroyNothing() {
        simulate(() -> {
            fill("old");
            passDays(25); // Only renewal has kept those.
            fill("new");
            Export export = export();
            Instant before = moment();
            Thief thief = steal();
            world.skipDays((int) LOCK.toDays() - 1);
            thief.wreck();
            thief.plant();

            RecoveryReport report = rescue(export, before);

            assertThat(report.complete()).isTrue();
            assertThat(report.warnings()).noneMatch(warning -> warning.contains("Cloud"));
            assertThat(RecoveryKey.read(keyFile()).id())
                    .isNotEqualTo(RecoveryKey.read(export.key()).id());
            // Before any gateway has started, the locks reach as far as ever.
            Instant rescued = moment();
            Export next = export();
            world.skipDays((int) LOCK.toDays() - 1);
            new Thief(world, providers, lineage).wreck();
            rescue(next, rescued);
            assertWorks();
        });
    }

    @Test
    void aPlainRecoveryPointsToTheRescueAndThenToTheNewExport() {
        simulate(() -> {
            fill("key");
            Export old = export();
            Instant before = moment();
            Thief thief = new Thief(world, providers, lineage);
            thief.study(narrator, RecoveryKey.read(old.key()));
            gateway.machine().kill();
            thief.plant();
            assertThatThrownBy(() -> recover(old, null, false)).hasMessageContainingAll("forged epoch", "--at TIME");
            thief.wreck();
            assertThatThrownBy(() -> recover(old, null, false)).hasMessageContaining("--at TIME");

            rescue(old, before);
            start();
            fill("later");
            gateway.machine().kill();

            assertThatThrownBy(() -> recover(old, null, false)).hasMessageContaining("has been rescued");
            assertThat(recover(export(), null, false).warnings()).anyMatch(warning -> warning.contains("trusts"));
            Lineage rescued = lineage;
            lineage = Lineage.FIRST;
            assertThatThrownBy(this::start).hasMessageContaining("lineage = \"" + rescued.id());
            lineage = rescued;
            assertWorks();
        });
    }

    @Test
    void aRescueStopsTheGatewaysOfEveryOtherLineageForGood() {
        simulate(() -> {
            fill("key");
            Export old = export();
            Instant before = moment();
            Site.Gateway first = gateway;
            Disks firstDisks = disks;
            rescue(old, before);
            assertStopped(first);
            first.machine().kill();
            start();
            Site.Gateway second = gateway;
            Lineage secondLineage = lineage;
            put("only in the second");
            objects.remove("only in the second");

            assertThat(rescue(old, before).warnings()).anyMatch(warning -> warning.contains(secondLineage.id()));

            assertStopped(second);
            second.machine().kill();
            assertWorks();
            Files.copy(old.key(), keyFile(), StandardCopyOption.REPLACE_EXISTING);
            lineage = Lineage.FIRST;
            disks = firstDisks;
            start();
            assertThatThrownBy(() -> put("stale")).hasMessageContaining("has been rescued");
        });
    }

    @Test
    void theThiefsKeysAndTheOldKitsOpenNothingOfTheNewLineage() {
        simulate(() -> {
            fill("key");
            Kits.Issued oldKit = ask(store -> {
                store.admin()
                        .users()
                        .add("reader", null, null, Set.of("staff"), new Users.KeyPair("reader", "secret-of-reader"));
                store.admin().buckets().setPolicy(BUCKET, new Policy(Formula.attribute("staff"), null));
                store.maintenance().publish(BUCKET, true, Progress.NONE);
                return store.admin().kits().issue("reader", Set.copyOf(NAMES));
            });
            Export export = export();
            LockingCloud cloud = providers.getFirst().bucket;
            Sealer stolen = keyring().sealer();
            Instant before = moment();
            steal().wreck();

            assertThat(rescue(export, before).rescued().kitHolders()).containsExactly("reader");
            start();
            Kits.Issued newKit = ask(store -> store.admin().kits().issue("reader", Set.copyOf(NAMES)));

            assertThat(restore(newKit)).containsExactlyEntriesOf(objects);
            assertThatThrownBy(() -> restore(oldKit)).isInstanceOf(StoreException.class);
            String prefix = lineage.folders().getLast();
            assertThat(cloud.all(prefix))
                    .filteredOn(blob -> !blob.marker() && blob.name().matches(".*/(journal|checkpoints|epochs)/.*"))
                    .isNotEmpty()
                    .allSatisfy(blob -> assertThatThrownBy(
                                    () -> stolen.open(blob.name().substring(prefix.length()), blob.bytes()))
                            .hasMessageContaining("newer key"));
            gateway.machine().kill();
            Export rescued = export();
            // With the stolen key, and from one cloud's credentials that nobody revoked.
            new Forger(narrator, lineage.on(cloud), RecoveryKey.read(rescued.key()))
                    .sealingWith(stolen)
                    .plant(Forger.Kind.LATER_CHECKPOINT);
            recover(rescued, null, false);
            assertWorks();
        });
    }

    @Test
    void aRescueMayBeKilledAtAnyPointAndRunAgain() {
        simulate(() -> {
            fill("key");
            Export export = export();
            Instant before = moment();
            steal().wreck();
            Disks here = new OwnDisk(world);
            int kills = 0;
            for (Duration life = Duration.ofMillis(50); ; life = life.plus(life.dividedBy(5))) {
                World.Machine machine = world.new Machine();
                world.after(life, machine::kill);
                try {
                    lineage = recover(machine, here, export, before, false)
                            .layout()
                            .lineage();
                    break;
                } catch (StoreException e) {
                    assertThat(e).hasMessage("killed");
                    kills++;
                }
            }
            assertThat(kills).isGreaterThan(15);
            disks = here;
            assertWorks();
        });
    }

    @Test
    void aReadOnlyRescueWritesNothingAndServesFromWreckedClouds() {
        simulate(() -> {
            fill("key");
            Export export = export();
            Instant before = moment();
            Thief thief = steal();
            thief.wreck();
            thief.plant();
            List<LockingCloud.Version> wrecked = allVersions();

            assertThat(recover(export, before, true).complete()).isTrue();
            start();

            assertObjects();
            assertThat(ask(Engine::status).protection()).isEqualTo(Protection.OFF);
            assertThat(allVersions()).isEqualTo(wrecked);
        });
    }

    @Test
    void aCloudWithoutLocksHasNoSayAndIsRepaired() {
        locked.remove("d");
        escrow = true;
        simulate(() -> {
            fill("key");
            providers.getFirst().down = true;
            ask(store -> store.buckets().create("missed-by-a", "", ""));
            providers.getFirst().down = false;
            gateway.machine().kill();
            Instant before = moment();
            // As a directory can be: forged, and dated as the thief likes.
            Thief thief = new Thief(world, providers.subList(3, 4), lineage);
            thief.study(narrator, RecoveryKey.read(keyFile()));
            thief.plant();
            Instant later = moment();
            new Thief(world, providers, lineage).wreck();

            RecoveryReport report = rescue(new Export(null, lineage), later);

            assertThat(report.complete()).isTrue();
            assertThat(report.rescued().lastWrite()).isBefore(before);
            start();
            assertNoForgedToken();
            assertThat(bucketNames()).contains("missed-by-a");
            narrator.sleep(Duration.ofMinutes(2));
            providers.getFirst().down = true;
            assertObjects();
        });
    }

    @Test
    void aCloudThatMissedTheRescueIsReplacedInPlaceButNoOtherStoresIs() {
        simulate(() -> {
            fill("key");
            Export export = export();
            Instant before = moment();
            steal().wreck();
            providers.getLast().down = true;
            assertThat(rescue(export, before).warnings()).anyMatch(warning -> warning.contains("strew cloud replace"));
            providers.getLast().down = false;
            start();
            CloudConfig place = config(gateway.machine()).clouds().getLast();
            LockingCloud foreign = new LockingCloud("foreign", world::now, world::nanoTime);
            new StoreMarker("d", 0).write(foreign, Keyring.create(narrator).sealer());

            assertThatThrownBy(() -> ask(store ->
                            store.maintenance().replaceCloud(place.withCloud(lineage.on(foreign)), Progress.NONE)))
                    .hasMessageContaining("belongs to another store");
            ask(store -> {
                store.maintenance().replaceCloud(place, Progress.NONE);
                store.maintenance().replaceRecoveryKey();
                return store.maintenance().retireEarlierKeys();
            });

            gateway.machine().kill();
            providers.getFirst().down = true;
            recover(export(), null, false);
            start();
            assertObjects();
        });
    }

    @Test
    void tooFewLockedCloudsToBeSureAreNamed() {
        locked.retainAll(Set.of("a"));
        simulate(() -> {
            fill("key");
            Export export = export();
            providers.getFirst().down = true;
            ask(store -> store.buckets().create("missed-by-a", "", ""));
            gateway.machine().kill();
            providers.getFirst().down = false;

            RecoveryReport report = rescue(export, moment());

            assertThat(report.mayLackWrites()).isTrue();
            assertThat(report.warnings()).anyMatch(warning -> warning.contains("locked clouds that answer: a."));
            assertWorks();
        });
    }

    @Test
    void aDateThatIsRoundedDownLetsNoLaterWriteIn() {
        simulate(() -> {
            providers.forEach(provider -> provider.bucket.roundsDates = true);
            fill("key");
            Export export = export();
            narrator.sleep(Duration.between(
                    world.now(), world.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(5)));
            ask(store -> store.buckets().create("early", "", ""));
            narrator.sleep(Duration.ofMillis(1));
            Instant between = world.now();
            ask(store -> store.buckets().create("late", "", ""));
            assertThat(world.now().getEpochSecond()).isEqualTo(between.getEpochSecond());

            recover(export, between, true);
            start();

            assertThat(bucketNames()).containsExactly(BUCKET, "early");
        });
    }

    @Test
    void aProviderWithASlowClockLetsNoLaterWriteIn() {
        simulate(() -> {
            providers.getFirst().bucket.lag = Duration.ofMinutes(10);
            fill("key");
            Export export = export();
            Instant before = moment();
            steal().wreck();

            assertThat(recover(export, before, true).complete()).isTrue();
            start();
            assertObjects();
        });
    }

    @Test
    void aTimeOutOfReachIsRefusedWithWhatIsPossible() {
        simulate(() -> {
            Instant unborn = world.now().minusSeconds(3600);
            fill("old");
            Instant expired = moment();
            passDays(40);
            fill("new");
            Export export = export();
            steal().wreck();
            Instant afterTheKeyChange = moment();

            assertThatThrownBy(() -> rescue(export, unborn)).hasMessageContaining("had not begun");
            assertThatThrownBy(() -> rescue(export, world.now().plusSeconds(60)))
                    .hasMessageContaining("future");
            assertThatThrownBy(() -> rescue(export, afterTheKeyChange)).hasMessageContaining("give an earlier time");
            String refusal = catchThrowable(() -> rescue(export, expired)).getMessage();
            Instant offered = Instant.parse(refusal.replaceFirst(".* can give is (\\S+)\\. .*", "$1"));

            objects.keySet().removeIf(key -> key.startsWith("new"));
            rescue(export, offered);
            assertWorks();
        });
    }

    @Test
    void versionsBeneathAndThousandsOnTopHideNothing() {
        simulate(() -> {
            String last = providers.getFirst().bucket.all("journal/").getLast().name();
            String stem = last.substring(0, last.lastIndexOf('-') + 1);
            for (Provider provider : providers) {
                for (int sequence = 3; sequence < 6; sequence++) {
                    provider.bucket.put(stem + "%012x".formatted(sequence), BlobContent.of(new byte[5000]));
                }
            }
            fill("key");
            Export export = export();
            Instant before = moment();
            gateway.machine().kill();
            for (Provider provider : providers) {
                for (String name : List.of("store", RecoveryKey.read(keyFile()).keyringName(), last)) {
                    for (int i = 0; i < 1100; i++) {
                        provider.bucket.put(name, BlobContent.of(new byte[100]));
                    }
                }
            }

            assertThat(recover(export, before, true).complete()).isTrue();
            start();
            assertObjects();
        });
    }

    @Test
    void theFirstMomentOfTheTheftIsListedAndRescuesEverything() {
        simulate(() -> {
            fill("key");
            Export export = export();
            narrator.sleep(Duration.ofMinutes(10));
            Instant before = world.now().truncatedTo(ChronoUnit.SECONDS);
            steal().wreck();

            Timeline timeline =
                    new TimelineSearch(narrator, config(narrator), RecoveryKey.read(export.key()), Progress.NONE).run();

            List<Timeline.Event> theft = timeline.events().stream()
                    .filter(event -> !event.time().isBefore(before))
                    .toList();
            assertThat(theft)
                    .extracting(Timeline.Event::kind)
                    .containsAll(EnumSet.complementOf(EnumSet.of(Timeline.Kind.EPOCH)));
            assertThat(theft)
                    .anyMatch(event -> event.kind() == Timeline.Kind.REMOVED && event.count() == objects.size());
            assertThat(timeline.events().subList(0, timeline.events().size() - theft.size()))
                    .extracting(Timeline.Event::kind)
                    .containsExactlyInAnyOrder(Timeline.Kind.KEY, Timeline.Kind.EPOCH);
            rescue(export, theft.getFirst().time());
            assertWorks();
        });
    }

    @Test
    void collectionClearsWhatTheThiefLeftOnceItsLocksEndAndKeepsTheFence() {
        simulate(() -> {
            fill("key");
            Export export = export();
            Instant before = moment();
            Thief thief = steal();
            String junk = new PackId(1, Integer.MAX_VALUE).name();
            providers.forEach(provider -> provider.bucket.put(junk, BlobContent.of(new byte[9])));
            thief.wreck();
            rescue(export, before);
            start();
            passDays(30);

            ask(store -> store.maintenance().collect(Jobs.AT_ONCE, Progress.NONE));

            assertThat(allVersions())
                    .extracting(LockingCloud.Version::name)
                    .filteredOn(name ->
                            !name.contains(lineage.id()) && (name.equals(junk) || !name.startsWith(PackId.PREFIX)))
                    .containsOnly("store", "epochs/7fffffff-ffffffffffffffff");
            assertThatThrownBy(() -> recover(export, null, false)).hasMessageContaining("has been rescued");
            assertObjects();
        });
    }

    @Test
    void oldKeysForgeNothingInTheNewLineageEvenOnEveryCloud() {
        simulate(() -> {
            fill("key");
            Export old = export();
            Sealer stolen = keyring().sealer();
            rescue(old, moment());
            Export rescued = export();
            // The forger can read the new journal, which the thief cannot, and seals under the first key.
            Map<String, byte[]> forged = new Forger(
                            narrator, lineage.on(providers.getFirst().bucket), RecoveryKey.read(keyFile()))
                    .sealingWith(stolen)
                    .forge(Forger.Kind.LATER_CHECKPOINT);
            for (Provider provider : providers) {
                Cloud cloud = lineage.on(provider.bucket);
                new StoreMarker(provider.name, 0).write(cloud, stolen);
                for (var blob : forged.entrySet()) {
                    cloud.put(blob.getKey(), BlobContent.of(blob.getValue()));
                }
            }
            Instant afterwards = moment();

            assertThatThrownBy(() -> recover(rescued, null, true)).hasMessageContainingAll("retired", "--at TIME");
            rescue(rescued, afterwards);
            assertWorks();
        });
    }

    @Test
    void keyringsForgedWhereTheTrueOneIsGoneHaveNoSay() {
        simulate(() -> {
            fill("key");
            Export export = export();
            Instant before = moment();
            gateway.machine().kill();
            RecoveryKey key = RecoveryKey.read(export.key());
            byte[] other = Keyring.create(narrator).wrap(key);
            for (Provider provider : providers.subList(1, 4)) {
                provider.bucket.damage(key.keyringName(), null);
                provider.bucket.put(key.keyringName(), BlobContent.of(KeyringForger.wrapNoise(narrator, key)));
                provider.bucket.put(key.keyringName(), BlobContent.of(other));
            }

            rescue(export, before);

            assertWorks();
        });
    }

    @Test
    void tablesForgedOnKCloudsWithoutLocksHideNoChunk() {
        k = 2;
        locked.retainAll(Set.of("c", "d"));
        simulate(() -> {
            fill("key");
            Export export = export();
            Instant before = moment();
            gateway.machine().kill();
            Keyring stolen = keyring();
            for (LockingCloud.Version pack : providers.getFirst().bucket.all(PackId.PREFIX)) {
                byte[][] blobs = PackForger.empty(stolen, new Threshold(2, 4), pack.name(), pack.length());
                for (int share = 0; share < 2; share++) {
                    providers.get(share).bucket.put(pack.name(), BlobContent.of(blobs[share]));
                }
            }

            recover(export, before, true);
            start();
            assertObjects();
            gateway.machine().kill();
            rescue(export, before);
            assertWorks();
        });
    }

    @Test
    void blobsForgedUnderTheirMacsOnEveryCloudWithoutLocksHideNoChunk() {
        k = 2;
        locked.retainAll(Set.of("b", "d"));
        simulate(() -> {
            fill("key");
            Export export = export();
            Instant before = moment();
            gateway.machine().kill();
            Keyring stolen = keyring();
            for (int share : List.of(0, 2)) {
                LockingCloud cloud = providers.get(share).bucket;
                for (LockingCloud.Version pack : cloud.all(PackId.PREFIX)) {
                    byte[] forged = PackForger.withTheSameMac(stolen, pack.name(), share, pack.bytes(), pack.length());
                    cloud.put(pack.name(), BlobContent.of(forged));
                }
            }

            rescue(export, before);

            assertWorks();
        });
    }

    @Test
    void madeUpLineagesCostFewCalls() {
        locked.remove("d");
        simulate(() -> {
            fill("key");
            Export export = export();
            Instant before = moment();
            LockingCloud cloud = providers.getLast().bucket;
            for (int i = 0; i < 10 * LineageFence.MOST_LINEAGES; i++) {
                Lineage.create(world.random).on(cloud).put(StoreMarker.NAME, BlobContent.of(new byte[1]));
            }

            rescue(export, before);

            assertThat(cloud.calls.stream()
                            .filter(call -> call.startsWith("get " + Lineage.MARKERS))
                            .count())
                    .isLessThan(3 * LineageFence.MOST_LINEAGES);
        });
    }

    @Test
    void madeUpKeyringsDoNotKeepTheTrueOneFromRenewal() {
        simulate(() -> {
            fill("key");
            for (Provider provider : providers) {
                for (int i = 0; i < 100; i++) {
                    provider.bucket.put(RecoveryKey.KEYRING_PREFIX + "-" + i, BlobContent.of(new byte[1]));
                }
            }
            passDays(25);
            Export export = export();
            Instant before = moment();
            gateway.machine().kill();
            providers.forEach(provider -> provider.bucket.keepOnlyLocked(world.now()));

            assertThat(recover(export, before, true).complete()).isTrue();
        });
    }

    private Keyring keyring() throws IOException {
        RecoveryKey key = RecoveryKey.read(keyFile());
        return Keyring.unwrap(
                narrator, key, lineage.on(providers.getFirst().bucket).getWhole(key.keyringName(), 4096));
    }

    /// The thief overwrites every object, collects, and replaces and retires the key. Then the gateway is gone.
    private Thief steal() {
        Thief thief = new Thief(world, providers, lineage);
        thief.study(narrator, RecoveryKey.read(keyFile()));
        objects.keySet().forEach(key -> write(key, TestStore.random(world.random.nextLong(), 3000)));
        ask(store -> {
            store.maintenance().collect(Jobs.AT_ONCE, Progress.NONE);
            store.maintenance().replaceRecoveryKey();
            return store.maintenance().retireEarlierKeys();
        });
        gateway.machine().kill();
        return thief;
    }

    /// It has every object, takes writes, restarts, and passes a deep scrub after a collection.
    private void assertWorks() {
        start();
        assertObjects();
        assertNoForgedToken();
        fill("more");
        gateway.machine().kill();
        start();
        ask(store -> store.maintenance().collect(Jobs.AT_ONCE, Progress.NONE));
        Maintenance.ScrubReport scrub =
                ask(store -> store.maintenance().scrub(new Maintenance.ScrubOptions(1, true), _ -> {}, Progress.NONE));
        assertThat(scrub.clean()).as("%s is clean", scrub).isTrue();
        assertObjects();
        gateway.machine().kill();
    }

    private void assertObjects() {
        assertThat(ask(store -> store.objects().list(BUCKET, Contents.ALL)).entries())
                .hasSameSizeAs(objects.keySet());
        objects.forEach((key, bytes) -> assertThat(this.<byte[]>ask(store -> {
                    try (OpenObject object = store.objects().open(BUCKET, key)) {
                        return TestStore.read(object, 0, object.info().size());
                    }
                }))
                .as(key)
                .isEqualTo(bytes));
    }

    private Map<String, byte[]> restore(Kits.Issued kit) {
        Map<String, Cloud> clouds = new TreeMap<>();
        providers.forEach(provider -> clouds.put(provider.name, lineage.on(provider.seenFrom(narrator))));
        Map<String, byte[]> restored = new TreeMap<>();
        return TestStore.io(() -> {
            new KitReader(narrator, kit.keys(), clouds).open(BUCKET).visit("", (item, body) -> {
                var out = new ByteArrayOutputStream();
                body.copyTo(out);
                restored.put(item.key(), out.toByteArray());
            });
            return restored;
        });
    }

    private List<String> bucketNames() {
        return ask(store -> Lists.transform(store.buckets().list("", "", 9), Bucket::name));
    }

    private void assertNoForgedToken() {
        List<?> tokens = ask(store -> store.admin().tokens().list("", 9));
        assertThat(tokens).isEmpty();
    }

    private void assertStopped(Site.Gateway old) {
        Stream.<Requests.Request<?>>of(
                        store -> store.buckets().get(BUCKET),
                        store -> store.buckets().create("stale", "", ""),
                        store -> store.maintenance().collect(Jobs.AT_ONCE, Progress.NONE))
                .forEach(request -> assertThatThrownBy(() -> on(old.machine(), () -> request.send(old.store())))
                        .isInstanceOf(StoreException.class));
    }

    private void fill(String stem) {
        for (int i = 0; i < 4; i++) {
            put(stem + i);
        }
    }

    private void put(String key) {
        objects.put(key, TestStore.random(world.random.nextLong(), 1 + world.random.nextInt(9000)));
        write(key, objects.get(key));
    }

    private void write(String key, byte[] bytes) {
        ask(store -> Contents.put(store, new Model.Name(BUCKET, key), bytes, TestStore.PLAIN));
    }

    /// With the gateway running for long enough now and then to see to its locks.
    private void passDays(int days) {
        for (int day = 0; day < days; day += 5) {
            world.skipDays(5);
            narrator.sleep(Duration.ofSeconds(90));
        }
    }

    private Instant moment() {
        narrator.sleep(Duration.ofSeconds(2));
        Instant now = world.now();
        narrator.sleep(Duration.ofMillis(1));
        return now;
    }

    private List<LockingCloud.Version> allVersions() {
        return providers.stream()
                .flatMap(provider -> provider.bucket.all("").stream())
                .toList();
    }

    private Export export() {
        Path kept = folder.resolve("kept-" + world.nanoTime());
        return new Export(TestStore.io(() -> Files.copy(keyFile(), kept)), lineage);
    }

    private RecoveryReport rescue(Export export, Instant at) {
        return recover(export, at, false);
    }

    /// On a new machine, where the next gateway will start.
    private RecoveryReport recover(Export export, Instant at, boolean readOnly) {
        Disks fresh = new OwnDisk(world);
        RecoveryReport report = recover(world.new Machine(), fresh, export, at, readOnly);
        disks = fresh;
        lineage = report.layout().lineage();
        return report;
    }

    private RecoveryReport recover(World.Machine machine, Disks its, Export export, Instant at, boolean readOnly) {
        StoreConfig config = config(machine).in(export.lineage());
        try {
            return on(
                    machine,
                    () -> new Recovery(config, machine, its.seenFrom(machine), readOnly, Progress.NONE)
                            .at(at)
                            .run(export.key()));
        } finally {
            machine.kill();
        }
    }

    private void start() {
        World.Machine machine = world.new Machine();
        gateway = new Site.Gateway(
                machine, on(machine, () -> StoreOpener.open(config(machine), machine, disks.seenFrom(machine))));
    }

    private <T> T ask(Requests.Request<T> request) {
        return on(gateway.machine(), () -> request.send(gateway.store()));
    }

    private <T> T on(World.Machine machine, Callable<T> work) {
        CompletableFuture<T> result = new Task<>(machine, "request", work).result();
        narrator.await(CompletableFuture.anyOf(result, machine.died), Duration.ofDays(1));
        if (!result.isDone()) {
            throw new StoreException(StoreException.Reason.UNAVAILABLE, "killed");
        }
        return narrator.join(result, Duration.ZERO, "a request");
    }

    private Path keyFile() {
        return folder.resolve("recovery.key");
    }

    private StoreConfig config(World.Machine machine) {
        return new StoreConfig(
                        folder.resolve("state"),
                        keyFile(),
                        providers.stream()
                                .map(provider -> new CloudConfig(
                                                provider.name,
                                                provider.seenFrom(machine),
                                                false,
                                                1,
                                                Duration.ZERO,
                                                true)
                                        .withLock(locked.contains(provider.name) ? LOCK : null))
                                .toList(),
                        List.of(TestStore.pool("default", k, NAMES, DedupScope.TWO_STAGE)),
                        List.of(),
                        Tuning.defaults()
                                .withMemoryBudget(64 << 20)
                                .withRecipeCacheBytes(0)
                                .withPackBytes(4096),
                        escrow,
                        new Schedule(Duration.ZERO, Duration.ZERO, Duration.ZERO, Duration.ofDays(200), 0, null))
                .in(lineage);
    }

    private void simulate(Plot story) {
        world = new World(1);
        try (StoreLog _ = new StoreLog(world)) {
            world.run(machine -> {
                narrator = machine;
                providers = NAMES.stream()
                        .map(name -> new Provider(world, name, new EnumMap<>(Provider.Fault.class)))
                        .toList();
                providers.forEach(provider -> provider.bucket.versioned = locked.contains(provider.name));
                disks = new OwnDisk(world);
                start();
                ask(store -> store.buckets().create(BUCKET, BUCKET, BUCKET));
                TestStore.io(() -> {
                    story.tell();
                    return true;
                });
            });
        }
    }

    private interface Plot {
        void tell() throws IOException;
    }
}
