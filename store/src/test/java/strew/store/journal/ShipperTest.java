package strew.store.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.catalog.MemoryCatalog;
import strew.store.journal.log.Epoch;
import strew.store.journal.log.JournalTest;
import strew.store.journal.log.Lease;
import strew.store.journal.log.Segment;

/// Takes transactions to the clouds, and replays them from there.
class ShipperTest extends JournalTest {
    private final MemoryCatalog.Disk disk = new MemoryCatalog.Disk();
    private final Catalog catalog = threadSafe(new MemoryCatalog(disk, () -> {}));
    private final List<Shipper> started = new ArrayList<>();
    private Outbox outbox;
    private RetainedView views;
    private Shipper shipper;

    @BeforeEach
    void startShipping() {
        start(catalog);
        flush();
    }

    @AfterEach
    void stopShipping() {
        started.forEach(Shipper::close);
    }

    @Test
    void aWriteIsSeenOnlyOnceAQuorumHoldsIt() {
        b.full = true;
        c.full = true;
        assertFails(StoreException.Reason.FULL, () -> commit("k", "1"));
        assertThat(visible()).isEmpty();
        String name = a.names(Segment.PREFIX).getLast();
        byte[] firstTry = a.blobs.get(name);

        b.full = false;
        commit("l", "2");

        assertThat(visible()).isEqualTo(Map.of("k", "1", "l", "2"));
        assertThat(b.blobs.get(name)).as("one name never has two contents").isEqualTo(firstTry);
    }

    @Test
    void aCheckpointAndTheSegmentsAfterItRebuildTheCatalog() {
        commit("kept", "1");
        commit("gone", "2");
        List<String> replaced = a.names(Segment.PREFIX);
        try (var maintainer = new JournalMaintainer(host, journal, outbox, shipper, this::latest, 0)) {
            maintainer.checkpoint(true);
        }
        assertThat(a.names(Segment.PREFIX)).doesNotContainAnyElementsOf(replaced);
        commit("gone", null);
        commit("new", "3");

        assertThat(replay(false)).isEqualTo(Map.of("kept", "1", "new", "3"));
    }

    @Test
    void aReplayStopsAtAGapOnlyIfItIsLenient() {
        commit("before", "1");
        commit("lost", "2");
        String lost = a.names(Segment.PREFIX).getLast();
        commit("after", "3");
        loseEverywhere(lost);

        assertFails(StoreException.Reason.DAMAGED, () -> replay(false));
        assertThat(replay(true)).isEqualTo(Map.of("before", "1"));
    }

    @Test
    void aRestoredDiskImageTakesNoEpoch() {
        MemoryCatalog.Disk image;
        synchronized (disk) {
            image = disk.image();
        }
        commit("k", "1");
        List<String> epochs = a.names("epochs/");

        start(new MemoryCatalog(image, () -> {}));

        assertThatThrownBy(this::flush).hasMessageContaining("The catalog is behind the clouds");
        assertThat(shipper.stopped()).isNotNull();
        assertThat(a.names("epochs/")).isEqualTo(epochs);
    }

    @Test
    void aReplacedWriterAcknowledgesNothing() {
        Lease.take(host, journal, LEASE, Epoch.NONE, _ -> {});

        StoreException failure = assertFails(StoreException.Reason.UNAVAILABLE, () -> commit("k", "1"));

        assertThat(failure.detail()).isEqualTo(StoreException.Detail.SUPERSEDED);
        assertThat(visible()).isEmpty();
    }

    /// The shipper has a thread of its own.
    private Catalog threadSafe(Catalog inner) {
        return Reflection.newProxy(Catalog.class, (_, method, arguments) -> {
            synchronized (disk) {
                return method.invoke(inner, arguments);
            }
        });
    }

    private void start(Catalog from) {
        outbox = new Outbox(from);
        views = new RetainedView(outbox);
        shipper =
                new Shipper(host, outbox, views::offer, journal, new Takeover(host, journal, outbox, LEASE), () -> {});
        started.add(shipper);
        shipper.start();
    }

    private void commit(String name, String value) {
        Outbox.transact(catalog, Rows.set(name, value));
        flush();
    }

    private void flush() {
        host.join(shipper.flush(), Duration.ofMinutes(1), "the journal");
    }

    private ReadView latest() {
        return views.latest(this::flush);
    }

    private Map<String, String> visible() {
        try (ReadView state = latest()) {
            return Rows.of(state.view());
        }
    }

    private Map<String, String> replay(boolean lenient) {
        Catalog rebuilt = Rows.emptyCatalog();
        new Replay(host, journal, rebuilt, null, Progress.NONE).run(lenient);
        return Rows.of(rebuilt);
    }
}
