package strew.store.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.catalog.Snapshot;
import strew.store.catalog.Table;
import strew.store.journal.log.Epoch;
import strew.store.journal.log.Position;
import strew.store.journal.log.Segment;
import strew.store.journal.log.SegmentId;

class OutboxTest {
    private final Catalog catalog = Rows.emptyCatalog();
    private final Outbox outbox = new Outbox(catalog);

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 20, 49, 50})
    void afterARestartReadersSeeOnlyWhatWasShippedAndNothingIsLost(int shipped) {
        var random = new SplittableRandom(shipped);
        List<Map<String, String>> states = new ArrayList<>(List.of(Map.of()));
        for (int i = 0; i < 50; i++) {
            String name = "k" + random.nextInt(5);
            boolean delete = states.getLast().containsKey(name) && random.nextBoolean();
            Outbox.transact(catalog, Rows.set(name, delete ? null : "v" + i));
            states.add(Rows.of(catalog));
        }
        outbox.update(state -> state.shipped(segmentEndingAt(shipped), 0, 0));

        try (Snapshot visible = new Outbox(catalog).shippedSnapshot()) {
            assertThat(Rows.of(visible)).isEqualTo(states.get(shipped));
        }
        assertThat(Rows.of(catalog)).isEqualTo(states.getLast());
        assertThat(catalog.rows(Table.OUTBOX.key())).hasSize(50 - shipped);
    }

    @Test
    void rowsThatCanBeRebuiltAreNotJournalled() {
        Outbox.transact(catalog, transaction -> {
            transaction.write(Table.INDEX.key().with("x"), new byte[1]);
            return true;
        });

        assertThat(outbox.backlog()).isZero();
    }

    @Test
    void aSegmentEndsBetweenTransactions() {
        Outbox.transact(
                catalog,
                transaction -> Rows.set("a", "1").apply(transaction)
                        && Rows.set("b", "2").apply(transaction));
        Outbox.transact(catalog, Rows.set("c", "3"));

        Segment small = outbox.nextSegment(2, 1).segment();
        assertThat(small.transaction()).isEqualTo(1);
        assertThat(small.changes()).hasSize(2);
        assertThat(outbox.nextSegment(2, 1000).segment().changes()).hasSize(3);
    }

    @Test
    void aShipperThatAnotherHasOvertakenChangesNothing() {
        Outbox.transact(catalog, Rows.set("a", "1"));
        new Outbox(catalog).update(state -> state.taking(new Epoch(2, 0)));

        assertThatExceptionOfType(StoreException.class)
                .isThrownBy(() -> outbox.update(state -> state.shipped(segmentEndingAt(1), 0, 0)));
        assertThat(outbox.outdated()).isTrue();
        assertThat(new Outbox(catalog).backlog()).isEqualTo(1);
    }

    private static SegmentId segmentEndingAt(long transaction) {
        return new SegmentId(new Position(new Epoch(1, 0), 1), "hash", transaction);
    }
}
