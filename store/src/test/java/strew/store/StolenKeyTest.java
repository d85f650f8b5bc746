package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.cloud.CloudException.Kind.REFUSED;
import static strew.store.HookedCloud.failIf;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.cloud.directory.DirectoryCloud;
import strew.store.StoreException.Reason;
import strew.store.catalog.Records;
import strew.store.catalog.RocksCatalog;
import strew.store.catalog.StoredRecord;
import strew.store.clouds.StoreMarker;
import strew.store.journal.Forger;
import strew.store.keys.KeyFloor;
import strew.store.keys.Keyring;
import strew.store.keys.RecoveryKey;
import strew.store.pack.Pack;
import strew.store.pack.PackForger;
import strew.store.pack.PackRows;
import strew.store.runtime.SystemHost;

/// What is sealed under a retired key, and put on a cloud, changes nothing.
@Tag("slow")
class StolenKeyTest extends StoreTest {
    private static final byte[] DATA = random(1, 100_000);

    @StoredRecord(version = 2)
    private record ClaimingMarker(String cloud, int generation, KeyFloor floor) {}

    private void retire() {
        test.put("k", DATA);
        test.store.maintenance().replaceRecoveryKey();
        test.store.maintenance().retireEarlierKeys();
    }

    private Forger forger(String cloud) {
        return TestStore.io(() -> new Forger(
                new SystemHost(),
                new DirectoryCloud(test.cloud(cloud)),
                RecoveryKey.read(test.root.resolve("recovery.key"))));
    }

    private void assertUnharmed() {
        assertThat(test.store.admin().tokens().list("", 10)).isEmpty();
        assertThat(test.get("k")).isEqualTo(DATA);
    }

    private void assertRecoversUnharmed() {
        Path key = test.loseGateway();
        test.recover(key, true);
        test.start();
        assertUnharmed();
        test.recover(test.loseGateway(), false);
        test.start().put("later", DATA);
        assertUnharmed();
    }

    /// At 2 of 4, where a lone copy may be the last good one, so that only its key can give it away.
    @ParameterizedTest
    @EnumSource
    void aForgeryReachesNeitherARunningGatewayNorAStartNorARecovery(Forger.Kind kind) throws IOException {
        another(2, 4).start().withBucket();
        retire();
        assertThat(forger("a").plant(kind)).isNotEmpty();
        if (kind != Forger.Kind.NEXT_SEGMENT) { // A write would take that name.
            new SystemHost().sleep(test.tuning.lease());
            test.put("while running", DATA);
        }
        test.start().put("after a start", DATA);
        assertUnharmed();

        test.close();
        if (kind == Forger.Kind.NEXT_SEGMENT) {
            forger("a").plant(kind);
        }
        assertRecoversUnharmed();
    }

    @Test
    void aCloudThatGoesBackToItsOldMarkerIsNotBelieved() throws IOException {
        byte[] marker = Files.readAllBytes(test.cloud("a").resolve(StoreMarker.NAME));
        retire();
        test.close();
        Files.write(test.cloud("a").resolve(StoreMarker.NAME), marker);
        forger("a").plant(Forger.Kind.LATER_CHECKPOINT);

        assertThat(test.recover(test.loseGateway(), false).warnings())
                .anyMatch(warning -> warning.contains("Cloud a is down. Its marker is sealed under a retired key"));
        test.start();
        assertUnharmed();
        test.store.maintenance().replaceCloud(TestStore.cloudAt("a", test.cloud("a")), Progress.NONE);
        assertThat(test.store.status().clouds()).allMatch(StoreStatus.CloudStatus::up);
    }

    @Test
    void anOldKeyCannotClaimThatItIsRetired() throws IOException {
        test.put("k", DATA);
        test.store.maintenance().replaceRecoveryKey();
        byte[] claim = Records.encode(new ClaimingMarker("a", 0, new KeyFloor(1, 1)));
        Files.write(
                test.cloud("a").resolve(StoreMarker.NAME), forger("a").sealer().seal(StoreMarker.NAME, claim));
        assertRecoversUnharmed();
    }

    /// With no checkpoint, the store is as a retirement in format 1 leaves it: the journal rests on the old key.
    @ParameterizedTest
    @CsvSource({"3, NEXT_SEGMENT", "3, LATER_CHECKPOINT", "2, SEGMENT_OF_A_LATER_EPOCH", "2, LATER_CHECKPOINT"})
    void beforeTheJournalHasMovedOneCloudIsOutvoted(int k, Forger.Kind kind) throws IOException {
        another(k, 4).start().withBucket();
        failToRetire(call -> call.startsWith("put checkpoints/"));
        test.close();
        forger("a").plant(kind);
        test.start();
        assertUnharmed();
        assertRecoversUnharmed();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRecoveryNamesTheCloudWhoseBlobItLeavesOut(boolean journalMoved) throws IOException {
        if (journalMoved) {
            retire();
        } else {
            failToRetire(call -> call.startsWith("put checkpoints/"));
        }
        test.close();
        String forged = forger("b").plant(Forger.Kind.SEGMENT_OF_A_LATER_EPOCH).getFirst();

        assertThat(test.recover(test.loseGateway(), true).warnings())
                .contains("Cloud b holds " + forged + " under a retired key, so that copy is left out.");
    }

    /// Leaves cloud a with a marker that retires the first key, under a second one that never sealed.
    private void claimWithAKeyThatNeverSealed() throws IOException {
        test.put("k", DATA);
        test.store.maintenance().replaceRecoveryKey();
        var stolen = keyring().sealer();
        test.store.maintenance().replaceRecoveryKey();
        test.close();
        stolen.raiseFloor(new KeyFloor(1, 1));
        new StoreMarker("a", 0).write(new DirectoryCloud(test.cloud("a")), stolen);
    }

    @Test
    void aKeyThatNeverSealedShutsNoCloudOutOfAGateway() throws IOException {
        claimWithAKeyThatNeverSealed();

        test.start().put("later", DATA);

        assertThat(test.store.status().clouds()).allMatch(StoreStatus.CloudStatus::up);
        assertThat(keyOf(test.files("b", "journal").getLast())).isZero();
        assertUnharmed();
    }

    @Test
    void aRecoveryNamesTheOneCloudThatWouldShutOutTheOthers() throws IOException {
        claimWithAKeyThatNeverSealed();
        Path key = test.loseGateway();
        String finding = "Only cloud a says that the key of clouds b, c, d is retired";
        assertFails(Reason.UNAVAILABLE, finding, () -> test.recover(key, false));
        assertFails(Reason.DAMAGED, finding, () -> test.recover(key, true));

        Files.move(test.cloud("a").resolve(StoreMarker.NAME), root.resolve("aside"));

        test.recover(key, false);
        test.start();
        assertUnharmed();
    }

    @ParameterizedTest
    @ValueSource(strings = {"put epochs/", "put checkpoints/", "put store", "delete keys/"})
    void aRetirementThatFailsLosesNothingAndFinishesByItself(String step) {
        AtomicBoolean failing = failToRetire(call -> call.startsWith(step));
        test.put("meanwhile", DATA);
        assertThat(keyOf(test.files("a", "journal").getLast())).isOne();
        TestStore beside = new TestStore(root, 3, 4);
        beside.state = "beside";
        assertThat(beside.recover(root.resolve("recovery.key"), true).objects()).isEqualTo(2);

        failing.set(false);
        test.start();
        TestStore.eventually(() -> test.store.status().warnings().isEmpty()
                && test.cloudNames.stream()
                        .allMatch(cloud -> test.files(cloud, "keys").size() == 1));
        for (String cloud : test.cloudNames) {
            assertThat(keyOf(test.cloud(cloud).resolve(StoreMarker.NAME))).isOne();
        }
        assertRecoversUnharmed();
    }

    /// Gives the switch for the failure, which is left on.
    private AtomicBoolean failToRetire(Predicate<String> calls) {
        AtomicBoolean failing = new AtomicBoolean();
        test.eachCloud = HookedCloud.with((_, call) -> failIf(failing.get() && calls.test(call), REFUSED));
        test.start().put("k", DATA);
        test.store.maintenance().replaceRecoveryKey();
        failing.set(true);
        assertFails(Reason.UNAVAILABLE, "injected", test.store.maintenance()::retireEarlierKeys);
        return failing;
    }

    /// If its own segment is refused, the retirement is reported as failed, and takes effect with the next write.
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theOldKeySealsNothingFromTheRetirementOn(boolean segmentRefused) {
        AtomicBoolean refusing = new AtomicBoolean();
        test.eachCloud = HookedCloud.with((_, call) -> failIf(
                call.startsWith("put checkpoints/") || (refusing.get() && call.startsWith("put journal/")), REFUSED));
        test.start().store.maintenance().replaceRecoveryKey();
        List<Path> before = test.files("a", "journal");
        refusing.set(segmentRefused);
        assertFails(Reason.UNAVAILABLE, "injected", test.store.maintenance()::retireEarlierKeys);
        refusing.set(false);
        test.put("later", DATA);
        assertThat(test.files("a", "journal"))
                .filteredOn(segment -> !before.contains(segment))
                .isNotEmpty()
                .allMatch(segment -> keyOf(segment) == 1);
    }

    /// Or the next writer would not know how long to wait for this one's lease.
    @Test
    void noBlobOfTheJournalIsLeftUnderTheOldKey() {
        retire();
        assertThat(Stream.of("epochs", "checkpoints", "journal").flatMap(folder -> test.files("a", folder).stream()))
                .isNotEmpty()
                .allMatch(blob -> keyOf(blob) == 1);
    }

    @Test
    void aCloudThatWasAwayIsNotShutOut() {
        AtomicBoolean failing = failToRetire(call -> call.startsWith("put checkpoints/"));
        test.close();
        test.toggle("d");
        failing.set(false);
        test.start();
        TestStore.eventually(() -> keyOf(test.cloud("c").resolve(StoreMarker.NAME)) == 1);
        assertThat(test.store.status().warnings()).anyMatch(warning -> warning.contains("being retired"));

        test.toggle("d");
        TestStore.eventually(() -> test.store.status().warnings().isEmpty());
        assertThat(test.store.status().clouds()).allMatch(StoreStatus.CloudStatus::up);
        assertThat(keyOf(test.cloud("d").resolve(StoreMarker.NAME))).isOne();
    }

    @Test
    void collectionDoesNotCopyABlobThatWasAlteredUnderItsOldMac() throws IOException {
        test.put("k", DATA);
        test.put("other", random(2, 100_000));
        test.store.maintenance().replaceRecoveryKey();
        test.store.maintenance().retireEarlierKeys();
        Keyring keyring = keyring();
        for (Path blob : test.files("a", "packs")) {
            if (Files.size(blob) > 20_000) {
                String name = test.cloud("a").relativize(blob).toString();
                Files.write(blob, withTheSameMac(keyring, name, Files.readAllBytes(blob)));
            }
        }

        var report =
                test.store.maintenance().collect(new Maintenance.CollectOptions(Duration.ZERO, false), Progress.NONE);

        assertThat(report.problems()).anyMatch(problem -> problem.contains("forged with a retired key"));
        assertThat(test.get("k")).isEqualTo(DATA);
    }

    /// With a blob gone as well, the other three pass their MACs, and nothing is left to compare them with.
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void norDoesItDropASecondCopyInFavourOfThatBlob(boolean anotherIsGone) throws IOException {
        retire();
        List<Path> older = test.files("d", "packs");
        forgeOnA();
        test.store.buckets().create("theirs", "them", "another tenant");
        test.put("theirs", "k", DATA);
        if (anotherIsGone) {
            older.forEach(TestStore::remove);
        }

        test.collect();

        test.toggle("d");
        assertThat(test.get("theirs", "k")).isEqualTo(DATA);
    }

    @Test
    void repairGetsPastABlobThatWasAlteredUnderItsOldMac() throws IOException {
        another(2, 4).start().withBucket();
        retire();
        Map<Path, byte[]> right = forgeOnAAndEmptyD();

        test.scrub(1, true);
        test.scrub(1, true);

        right.forEach((blob, bytes) -> assertThat(blob).hasBinaryContent(bytes));
    }

    /// Repair would fail on its length, and stop before the other packs.
    @Test
    void aBlobThatWasCutShortUnderItsOldMacDoesNotMatch() throws IOException {
        test.put("k", DATA);
        test.close();
        try (var catalog = new RocksCatalog(test.root.resolve("state/catalog"))) {
            Pack pack = PackRows.all(catalog).iterator().next();
            String name = pack.id().name();
            byte[] blob = Files.readAllBytes(test.cloud("a").resolve(name));

            assertThat(pack.matches(keyring(), 0, blob)).isTrue();
            assertThat(pack.matches(keyring(), 0, PackForger.withTheSameMac(keyring(), name, 0, blob, 64)))
                    .isFalse();
        }
    }

    @Test
    void aForgedPackThatCannotBeRepairedKeepsNoOtherFromIt() throws IOException {
        for (int i = 0; i < 4; i++) {
            test.put("k" + i, random(10 + i, 100_000));
        }
        retire();
        int blobs = test.files("d", "packs").size();
        Map<Path, byte[]> right = forgeOnAAndEmptyD();

        test.scrub(1, true);

        assertThat(test.files("d", "packs"))
                .hasSize(blobs - 1)
                .allSatisfy(blob -> assertThat(blob).hasBinaryContent(right.get(blob)));
    }

    /// Alters one blob, and gives all that the two clouds held.
    private Map<Path, byte[]> forgeOnAAndEmptyD() throws IOException {
        Map<Path, byte[]> right = new HashMap<>();
        for (String cloud : List.of("a", "d")) {
            for (Path blob : test.files(cloud, "packs")) {
                right.put(blob, Files.readAllBytes(blob));
            }
        }
        forgeOnA();
        for (Path blob : test.files("d", "packs")) {
            Files.delete(blob);
        }
        return right;
    }

    private void forgeOnA() throws IOException {
        Path victim = test.files("a", "packs").stream()
                .filter(blob -> blob.toFile().length() > 20_000)
                .findFirst()
                .orElseThrow();
        String name = test.cloud("a").relativize(victim).toString();
        Files.write(victim, withTheSameMac(keyring(), name, Files.readAllBytes(victim)));
    }

    private Keyring keyring() throws IOException {
        RecoveryKey key = RecoveryKey.read(test.root.resolve("recovery.key"));
        return Keyring.unwrap(
                new SystemHost(), key, Files.readAllBytes(test.cloud("a").resolve(key.keyringName())));
    }

    private static byte[] withTheSameMac(Keyring keyring, String name, byte[] blob) {
        return PackForger.withTheSameMac(keyring, name, 0, blob, blob.length);
    }

    private static int keyOf(Path sealed) {
        return ByteBuffer.wrap(TestStore.io(() -> Files.readAllBytes(sealed))).getInt(21);
    }
}
