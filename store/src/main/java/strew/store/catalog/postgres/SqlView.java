package strew.store.catalog.postgres;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.View;

/// Reads a catalog's table, on whatever connection a subclass lends.
abstract class SqlView implements View {
    final Sql sql;

    SqlView(Sql sql) {
        this.sql = sql;
    }

    abstract List<Row> run(Sql.Select select);

    @Override
    public byte @Nullable [] get(Key key) {
        return getAll(List.of(key)).getFirst();
    }

    @Override
    public List<byte @Nullable []> getAll(List<Key> keys) {
        List<Key> wanted = List.copyOf(keys);
        return Sql.inOrder(wanted, wanted.isEmpty() ? Map.of() : Sql.byKey(run(sql.get(wanted))));
    }

    @Override
    public List<Row> scan(Key from, Key to, int limit) {
        return run(sql.scan(from, to, limit));
    }
}
