package strew.store.journal.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import strew.store.StoreException;
import strew.store.clouds.TrackedCloud;

class LeaseTest extends JournalTest {
    @Test
    void aNewWriterWaitsOutTheLongerLeaseOfTheOldOne() {
        onlyDown(c); // A third answer could come late, and tell the old writer of the new one.
        Lease old = take(Duration.ofSeconds(100));
        old.ensure();
        assertThat(old.left()).isEqualTo(Duration.ofSeconds(100));

        Lease next = take(LEASE);

        assertThat(next.epoch().number()).isEqualTo(old.epoch().number() + 1);
        assertThat(old.left()).isEqualTo(Duration.ofSeconds(-5));
    }

    @Test
    void aReplacedWriterDeletesNothing() {
        a.blobs.put("packs/x", new byte[1]);
        TrackedCloud cloud = journal.all().getFirst();
        Lease old = take(LEASE);
        old.ensure();
        Lease next = take(LEASE);

        StoreException failure = assertFails(
                StoreException.Reason.UNAVAILABLE, () -> old.deleter().delete(cloud, "packs/x"));
        assertThat(failure.detail()).isEqualTo(StoreException.Detail.SUPERSEDED);
        assertFails(StoreException.Reason.UNAVAILABLE, () -> old.deleter().tryDelete(cloud, "packs/x", _ -> {}));
        assertThat(a.blobs).containsKey("packs/x");

        next.deleter().delete(cloud, "packs/x");
        assertThat(a.blobs).doesNotContainKey("packs/x");
    }

    @Test
    void theOldWriterNoticesThroughAnyQuorum() {
        Lease old = take(LEASE);
        onlyDown(a);
        take(LEASE);
        onlyDown(c);

        assertFails(StoreException.Reason.UNAVAILABLE, old::ensure);
        assertThat(old.superseded()).isTrue();
    }

    @Test
    void aLeaseIsNotRenewedWithoutAQuorum() {
        Lease lease = take(LEASE);
        lease.ensure();
        onlyDown(b, c);
        lease.ensure();

        host.sleep(LEASE);
        assertFails(StoreException.Reason.UNAVAILABLE, lease::ensure);
        assertThat(lease.superseded()).isFalse();
    }

    @RepeatedTest(8)
    void aWriterThatStallsAfterChoosingItsNumberDoesNotFenceTheOneThatStartsMeanwhile(RepetitionInfo run) {
        host.randomBytes(8 * run.getCurrentRepetition());
        List<Lease> meanwhile = new ArrayList<>();

        Lease stalled = Lease.take(host, journal, LEASE, Epoch.NONE, _ -> {
            host.sleep(Duration.ofSeconds(1));
            meanwhile.add(take(LEASE));
        });

        Lease next = meanwhile.getFirst();
        assertThat(stalled.epoch().number()).isEqualTo(next.epoch().number());
        next.ensure();
        assertFails(StoreException.Reason.UNAVAILABLE, stalled::ensure);
    }

    @Test
    void oneCloudCannotStopTheWriterByInventingAnEpoch() {
        Lease lease = take(LEASE);
        a.blobs.put(EpochMarker.name(new Epoch(1_000_000, 0)), host.randomBytes(200));
        onlyDown(c);
        assertFails(StoreException.Reason.UNAVAILABLE, lease::ensure);

        onlyDown();
        lease.ensure();
        assertThat(take(LEASE).epoch().number()).isEqualTo(2);
    }

    @Test
    void aLeaseRunsOutWhileTheMachineIsSuspended() {
        Lease lease = take(LEASE);
        lease.ensure();

        host.suspend(LEASE);

        assertThat(lease.left()).isZero();
    }

    private Lease take(Duration length) {
        return Lease.take(host, journal, length, Epoch.NONE, _ -> {});
    }
}
