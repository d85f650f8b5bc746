package strew.store.history;

import static java.util.Objects.requireNonNull;

import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.PastView;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.catalog.View;

/// The rows that the [UndoLog] covers, as they were at a past time. Other rows are as they are now.
final class PastRows implements PastView {
    private final View catalog;
    /// For each row that has changed since, its first entry after that time.
    private final NavigableMap<Key, Key> firstEntries = new TreeMap<>();

    /// @param catalog a state that does not change
    PastRows(View catalog, Moment moment) {
        this.catalog = catalog;
        Predicate<Row> earlier = UndoLog.upTo(catalog, (_, time) -> moment.follows(time));
        for (Row entry : catalog.rows(Table.UNDO.key())) {
            if (!earlier.test(entry)) {
                firstEntries.putIfAbsent(UndoLog.rowOf(entry), entry.key());
            }
        }
    }

    @Override
    public byte @Nullable [] get(Key row) {
        Key entry = firstEntries.get(row);
        return entry == null
                ? catalog.get(row)
                : requireNonNull(catalog.read(entry, UndoLog.Entry.class)).value();
    }

    @Override
    public Set<Key> changed(Key prefix) {
        return firstEntries.subMap(prefix, prefix.end()).keySet();
    }
}
