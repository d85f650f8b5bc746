package strew.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.store.TestStore;

/// What every catalog must do.
abstract class CatalogContract {
    private static final Key BASE = Table.OBJECT.key();
    private static final byte[] ONE = {1};
    private static final byte[] TWO = {2};

    private Catalog catalog;

    abstract Catalog open(Path directory);

    @BeforeEach
    void openCatalog(@TempDir Path directory) {
        catalog = open(directory);
    }

    @AfterEach
    void closeCatalog() {
        catalog.close();
    }

    @Test
    void scansInOrderOfUnsignedBytesWithinItsBounds() {
        List<Key> ordered =
                List.of(BASE, BASE.with("\0"), BASE.with("a"), BASE.with("é"), BASE.with(new byte[] {-1, -1}));
        Batch batch = new Batch().write(Table.PACK.key(), ONE).write(Table.BUCKET.key(), ONE);
        ordered.reversed().forEach(key -> batch.write(key, new byte[0]));
        catalog.apply(batch);
        assertThat(catalog.rows(BASE)).extracting(Row::key).containsExactlyElementsOf(ordered);
        assertThat(catalog.scan(ordered.get(1), ordered.get(3), 9))
                .extracting(Row::key)
                .isEqualTo(ordered.subList(1, 3));
        assertThat(catalog.scan(BASE, BASE.end(), 2)).hasSize(2);
        assertThat(catalog.scan(ordered.get(3), ordered.get(1), 9)).isEmpty();
        assertThat(catalog.getAll(List.of(BASE, BASE.with("absent")))).containsExactly(new byte[0], null);
    }

    @Test
    void pagesThroughManyRows() {
        Batch batch = new Batch();
        IntStream.range(0, 1000).forEach(i -> batch.write(BASE.withInt(i), ONE));
        catalog.apply(batch);
        assertThat(catalog.rows(BASE)).hasSize(1000);
    }

    @Test
    void aFailedConditionAppliesNothing() {
        Key key = BASE.with("k");
        assertThat(catalog.apply(new Batch().expect(key, null).write(key, ONE))).isTrue();
        assertThat(catalog.apply(new Batch().expect(key, null).write(key, TWO))).isFalse();
        assertThat(catalog.apply(new Batch().expect(key, TWO).write(key, null))).isFalse();
        assertThat(catalog.apply(
                        new Batch().expectCount(BASE, 0).write(key, TWO).add(BASE, 1)))
                .isFalse();
        assertThat(catalog.get(key)).isEqualTo(ONE);
        assertThat(catalog.get(BASE)).isNull();
        assertThat(catalog.apply(
                        new Batch().expect(key, ONE).expectCount(BASE, 1).write(key, null)))
                .isTrue();
        assertThat(catalog.get(key)).isNull();
    }

    @Test
    void aSnapshotHoldsStill() {
        catalog.apply(new Batch().write(BASE, ONE));
        try (Snapshot snapshot = catalog.snapshot()) {
            catalog.apply(new Batch().write(BASE, TWO).write(BASE.with("new"), TWO));
            assertThat(snapshot.get(BASE)).isEqualTo(ONE);
            assertThat(snapshot.rows(BASE)).hasSize(1);
        }
    }

    @Test
    void talliesAddUpAndVanishAtZero() {
        catalog.apply(new Batch().add(BASE, 5).add(BASE, 2));
        assertThat(catalog.tally(BASE)).isEqualTo(7);
        catalog.apply(new Batch().add(BASE, -7));
        assertThat(catalog.get(BASE)).isNull();
    }

    @Test
    void extensionsAddUpBehindOneHeaderAndOnlyIfTheyApply() {
        byte[] header = {9};
        catalog.apply(new Batch().extend(BASE, header, new byte[] {1}).extend(BASE, header, new byte[] {2}));
        catalog.apply(new Batch().expect(BASE, null).extend(BASE, header, new byte[] {3}));
        catalog.apply(new Batch().extend(BASE, header, new byte[] {4}));
        assertThat(catalog.get(BASE)).containsExactly(9, 1, 2, 4);
    }

    @Test
    void appendsAreNumberedInOrderAndOnlyIfTheyApply() {
        Key counter = Table.LOCAL.key();
        catalog.apply(new Batch().append(counter, BASE, ONE));
        catalog.apply(new Batch().expect(BASE, ONE).append(counter, BASE, ONE));
        catalog.apply(new Batch().append(counter, BASE, TWO));
        assertThat(catalog.tally(counter)).isEqualTo(2);
        assertThat(catalog.rows(BASE)).extracting(Row::key).containsExactly(BASE.withLong(1), BASE.withLong(2));
        assertThat(catalog.get(BASE.withLong(2))).isEqualTo(TWO);
    }

    /// An upload's row is the longest: 1,024 bytes of key, doubled if they are NULs, and its id.
    @Test
    void takesTheLongestKeysAndLargeValues() {
        Key key = BASE.with(TestStore.random(1, 2200));
        byte[] value = TestStore.random(2, 3 << 20);
        catalog.apply(new Batch().write(key, value));
        assertThat(catalog.getAll(List.of(key, key))).containsExactly(value, value);
    }
}
