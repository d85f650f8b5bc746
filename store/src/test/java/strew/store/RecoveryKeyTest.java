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
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.store.StoreException.Reason;
import strew.store.config.DedupScope;

@Tag("slow")
class RecoveryKeyTest extends StoreTest {
    private static final byte[] DATA = random(1, 100_000);

    @Test
    void anEarlierKeyWorksUntilItIsRetired() throws IOException {
        Path old = Files.copy(root.resolve("recovery.key"), root.resolve("old.key"));
        test.store.maintenance().replaceRecoveryKey();
        test.start().put("k", DATA);
        assertThat(test.store.status().warnings()).singleElement().asString().contains("strew key retire");
        assertThat(test.loseGateway()).content().isNotEqualTo(Files.readString(old));
        test.recover(old, false);
        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void aCloudThatMissesTheResealedEpochMarkerGetsItLater() {
        AtomicBoolean refusing = new AtomicBoolean();
        test.eachCloud = HookedCloud.with((cloud, call) ->
                failIf(refusing.get() && cloud.equals("d") && call.startsWith("put epochs/"), REFUSED));
        test.start().put("k", DATA);
        test.store.maintenance().replaceRecoveryKey();
        refusing.set(true);
        test.store.maintenance().retireEarlierKeys();
        assertThat(newestEpochMarker("d")).isNotEqualTo(newestEpochMarker("a"));

        refusing.set(false);
        test.scrub(1, true);

        assertThat(newestEpochMarker("d")).isEqualTo(newestEpochMarker("a"));
    }

    private byte[] newestEpochMarker(String cloud) {
        return TestStore.io(() -> Files.readAllBytes(Collections.max(test.files(cloud, "epochs"))));
    }

    /// The user's only export may be of the later one.
    @Test
    void aRecoveryWithAnEarlierKeyCannotRetireALaterOne() throws IOException {
        Path old = Files.copy(root.resolve("recovery.key"), root.resolve("old.key"));
        test.store.maintenance().replaceRecoveryKey();
        test.put("k", DATA);
        Path later = test.loseGateway();

        assertThat(test.recover(old, false).warnings())
                .singleElement()
                .asString()
                .contains("replaced by a newer one");
        assertThat(test.start().store.status().warnings())
                .singleElement()
                .asString()
                .contains("a newer one");
        assertFails(Reason.REFUSED, "has been replaced", test.store.maintenance()::retireEarlierKeys);

        Files.copy(later, root.resolve("recovery.key"), StandardCopyOption.REPLACE_EXISTING);
        test.start().store.maintenance().retireEarlierKeys();
        test.recover(test.loseGateway(), false);
        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void aLostLaterKeyIsRetiredByMakingAThird() throws IOException {
        Path old = Files.copy(root.resolve("recovery.key"), root.resolve("old.key"));
        test.store.maintenance().replaceRecoveryKey();
        test.put("k", DATA);
        Path lost = Files.move(test.loseGateway(), root.resolve("lost.key"));
        test.recover(old, false);

        test.start().store.maintenance().replaceRecoveryKey();
        test.store.maintenance().retireEarlierKeys();

        Path third = test.loseGateway();
        assertFails(Reason.REFUSED, "not this store's recovery key", () -> test.recover(lost, false));
        assertThat(test.recover(third, false).warnings()).isEmpty();
        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void aRetiredKeyOpensNothingNewEvenIfACloudKeptItsBlob() throws IOException {
        test.put("before", DATA);
        Path old = Files.copy(root.resolve("recovery.key"), root.resolve("old.key"));
        Path blob = test.files("a", "keys").getFirst();
        byte[] wrapped = Files.readAllBytes(blob);
        test.store.maintenance().replaceRecoveryKey();
        test.store.maintenance().retireEarlierKeys();
        test.put("after", random(2, 100_000));
        assertThat(keyOfNewestSegment()).isOne();
        test.start().put("after a restart", DATA);
        assertThat(keyOfNewestSegment()).isOne();
        assertThat(test.store.status().warnings()).isEmpty();

        Path key = test.loseGateway();
        assertFails(Reason.REFUSED, "not this store's recovery key", () -> test.recover(old, false));
        Files.write(blob, wrapped);
        assertFails(Reason.REFUSED, "replaced", () -> test.recover(old, true));
        test.recover(key, false);
        assertThat(test.start().get("before")).isEqualTo(DATA);
        assertThat(test.get("after")).isEqualTo(random(2, 100_000));
        assertThat(test.scrub(1, true).clean()).isTrue();
    }

    private int keyOfNewestSegment() throws IOException {
        return ByteBuffer.wrap(Files.readAllBytes(test.files("a", "journal").getLast()))
                .getInt(21);
    }

    @Test
    void noKeyIsMadeIfACloudHasJustGone() {
        test.put("k", DATA);
        test.toggle("d");
        assertFails(Reason.UNAVAILABLE, "needs every cloud", test.store.maintenance()::replaceRecoveryKey);
        assertThat(test.files("a", "keys")).hasSize(1);
    }

    @Test
    void whatAFailedReplacementLeftIsRetiredToo() {
        AtomicBoolean failing = new AtomicBoolean(true);
        test.escrow = true;
        test.start();
        TestStore.eventually(() -> test.files("d", "escrow").size() == 1);
        test.eachCloud = HookedCloud.with(
                (cloud, call) -> failIf(failing.get() && cloud.equals("d") && call.startsWith("put keys/"), REFUSED));
        assertFails(Reason.UNAVAILABLE, "injected", test.start().store.maintenance()::replaceRecoveryKey);
        assertThat(test.files("a", "keys")).hasSize(2);
        failing.set(false);
        test.store.maintenance().retireEarlierKeys();
        for (String cloud : test.cloudNames) {
            assertThat(test.files(cloud, "keys")).hasSize(1);
            assertThat(test.files(cloud, "escrow")).hasSize(1);
        }
    }

    /// Which of the two keys is found first is down to chance.
    @RepeatedTest(3)
    void aRetiredKeyLeftInEscrowIsPassedOver() {
        test.escrow = true;
        test.eachCloud = HookedCloud.with((_, call) -> failIf(call.matches("delete (keys|escrow).*"), REFUSED));
        test.start().put("k", DATA);
        TestStore.eventually(() -> test.files("d", "escrow").size() == 1);
        test.store.maintenance().replaceRecoveryKey();
        assertFails(Reason.UNAVAILABLE, "injected", test.store.maintenance()::retireEarlierKeys);
        test.loseGateway();
        assertThat(test.recover(null, true).objects()).isOne();
    }

    @Test
    void theOldSharesStayUntilEveryCloudHasItsNewOne() {
        another(3, 5).escrow = true;
        test.start().withBucket().put("k", DATA);
        TestStore.eventually(() -> test.files("e", "escrow").size() == 1);
        test.close();
        List.of("d", "e").forEach(test::toggle);
        test.pools = List.of(test.pools.getFirst(), TestStore.pool("wide", 4, test.cloudNames, DedupScope.TWO_STAGE));
        AtomicInteger tidied = new AtomicInteger();
        test.eachCloud = HookedCloud.with((_, call) -> tidied.addAndGet(call.equals("list escrow/") ? 1 : 0));
        test.start();
        TestStore.eventually(() -> tidied.get() >= 3);
        test.loseGateway();
        List.of("d", "e").forEach(test::toggle);
        test.toggle("c");
        assertThat(test.files("a", "escrow")).hasSize(2);
        assertThat(test.recover(null, true).objects()).isOne();
    }
}
