package strew.store.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.catalog.Transaction;
import strew.store.clouds.Reserve;
import strew.store.journal.log.JournalTest;

class AdmissionTest extends JournalTest {
    private static final long CHECKPOINT_ROOM = 256 << 10;
    private static final String LARGE = "x".repeat(50_000);

    private final Catalog catalog = Rows.emptyCatalog();
    private Admission admission;

    @BeforeEach
    void open() {
        admission = new Admission(journal, () -> CHECKPOINT_ROOM);
    }

    @Test
    void fullCloudsRefuseGrowthAndAdmitDeletes() {
        transact(Rows.set("old", LARGE));
        b.full = true;
        c.full = true;

        assertFails(StoreException.Reason.FULL, () -> admission.commit(Rows.set("new", LARGE), this::transact));
        admission.commit(Rows.set("old", null), this::transact);

        assertThat(Rows.of(catalog)).isEmpty();
    }

    @Test
    void aQuorumWithRoomIsEnough() {
        c.full = true;

        admission.commit(Rows.set("new", LARGE), this::transact);

        assertThat(Rows.of(catalog)).containsOnlyKeys("new");
        assertThat(List.of(a, b))
                .allSatisfy(cloud -> assertThat(cloud.names(Reserve.PREFIX)).isNotEmpty());
    }

    @Test
    void aLongJobFlushesNowAndThen() {
        List<Integer> flushedAfter = new ArrayList<>();
        for (int row = 1; row <= 7; row++) {
            int written = row;
            admission.commitLocally(
                    Rows.set("k" + row, LARGE), this::transact, () -> admission.flush(() -> flushedAfter.add(written)));
        }

        // A row counts for its segment and for the next checkpoint, so three of them pass 256 KiB.
        assertThat(flushedAfter).containsExactly(3, 6);
    }

    private Boolean transact(Function<Transaction, Boolean> work) {
        return Outbox.transact(catalog, work);
    }
}
