package strew.store.pack;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.util.Set;
import java.util.TreeSet;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.catalog.View;

/// What tests in other packages check of the chunk index.
public final class IndexRows {
    private IndexRows() {}

    public static int copiesIn(Row row) {
        return ChunkIndex.decode(row.value()).size();
    }

    /// Checks that the pool has a hint for each owner of each chunk, and no other.
    public static void assertHintsMatch(View catalog, int pool) {
        Key hints = Table.HINT.key().with("t").withInt(pool);
        Set<Key> expected = new TreeSet<>();
        for (Row row : catalog.rows(ChunkIndex.prefix(pool))) {
            long start = row.key().after(ChunkIndex.prefix(pool)).getLong();
            ChunkIndex.decode(row.value()).stream()
                    .flatMap(copy -> copy.holding().owners().keySet().stream())
                    .forEach(
                            owner -> expected.add(hints.withLong(owner.number()).withLong(start)));
        }
        assertThat(Iterables.transform(catalog.rows(hints), Row::key)).containsExactlyElementsOf(expected);
    }
}
