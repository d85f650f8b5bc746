package strew.store.engine;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Snapshot;
import strew.store.catalog.Table;

/// A catalog in memory that keeps only the tables which a configuration is checked against. So a whole journal can be
/// replayed into it, for a few hundred bytes a pack and nothing an object.
final class LayoutCatalog implements Catalog, Snapshot {
    private static final List<Table> KEPT =
            List.of(Table.SETTING, Table.CLOUD, Table.POOL, Table.BUCKET, Table.PACK, Table.TALLY, Table.LOCAL);

    private final NavigableMap<Key, byte[]> rows = new TreeMap<>();

    @Override
    public synchronized byte @Nullable [] get(Key key) {
        return rows.get(key);
    }

    @Override
    public synchronized List<byte @Nullable []> getAll(List<Key> keys) {
        return new ArrayList<>(Lists.<Key, byte @Nullable []>transform(keys, rows::get));
    }

    @Override
    public synchronized List<Row> scan(Key from, Key to, int limit) {
        return rows.subMap(from, to).entrySet().stream()
                .limit(limit)
                .map(row -> new Row(row.getKey(), row.getValue()))
                .toList();
    }

    @Override
    public synchronized Snapshot snapshot() {
        var copy = new LayoutCatalog();
        copy.rows.putAll(rows);
        return copy;
    }

    @Override
    public synchronized boolean apply(Batch batch) {
        Map<Key, byte @Nullable []> writes = batch.resolve(this);
        if (writes == null) {
            return false;
        }
        writes.forEach((key, value) -> {
            if (value == null) {
                rows.remove(key);
            } else if (KEPT.stream().anyMatch(table -> table.holds(key))) {
                rows.put(key, value);
            }
        });
        return true;
    }

    @Override
    public void sync() {}

    @Override
    public void close() {}
}
