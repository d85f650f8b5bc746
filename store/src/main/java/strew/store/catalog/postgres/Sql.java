package strew.store.catalog.postgres;

import static com.google.common.base.Preconditions.checkArgument;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Row;

/// Every statement on a catalog's table.
record Sql(String table) {
    Sql {
        checkArgument(table.matches("[a-z0-9_]+"), "a table's name");
    }

    /// In one transaction, so that the table is never without its row.
    String create() {
        return """
                CREATE TABLE %1$s (key bytea PRIMARY KEY, value bytea NOT NULL);
                INSERT INTO %1$s VALUES (decode('00', 'hex'), decode('%2$s', 'hex'))""".formatted(table, HexFormat.of().formatHex(History.EMPTY.encode()));
    }

    /// Waits for the writers before it, and gives the turn's row. The caller must write that too: a database that keeps
    /// one snapshot for a whole transaction then refuses the later of two, where it would let both pass a lock.
    byte @Nullable [] takeTurn(Connection connection) throws SQLException {
        try (var query = connection.prepareStatement("SELECT key, value FROM " + table + " WHERE key = ? FOR UPDATE")) {
            query.setBytes(1, Turn.KEY.bytes());
            return rows(query).stream().findAny().map(Row::value).orElse(null);
        }
    }

    /// Those of the keys that have a row.
    Map<Key, byte[]> get(Connection connection, Collection<Key> keys) throws SQLException {
        Map<Key, byte[]> values = HashMap.newHashMap(keys.size());
        if (!keys.isEmpty()) {
            try (var query = connection.prepareStatement("SELECT key, value FROM " + table + " WHERE key = ANY (?)")) {
                query.setObject(1, array(keys));
                rows(query).forEach(row -> values.put(row.key(), row.value()));
            }
        }
        return values;
    }

    List<Row> scan(Connection connection, Key from, Key to, int limit) throws SQLException {
        try (var query = connection.prepareStatement(
                "SELECT key, value FROM " + table + " WHERE key >= ? AND key < ? ORDER BY key LIMIT ?")) {
            query.setBytes(1, from.bytes());
            query.setBytes(2, to.bytes());
            query.setInt(3, limit);
            return rows(query);
        }
    }

    void delete(Connection connection, Collection<Key> keys) throws SQLException {
        if (!keys.isEmpty()) {
            try (var delete = connection.prepareStatement("DELETE FROM " + table + " WHERE key = ANY (?)")) {
                delete.setObject(1, array(keys));
                delete.executeUpdate();
            }
        }
    }

    void put(Connection connection, SortedMap<Key, byte[]> rows) throws SQLException {
        if (!rows.isEmpty()) {
            try (var insert = connection.prepareStatement("INSERT INTO " + table
                    + " SELECT * FROM unnest(?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value")) {
                insert.setObject(1, array(rows.keySet()));
                insert.setObject(2, rows.values().toArray(byte[][]::new));
                insert.executeUpdate();
            }
        }
    }

    private static byte[][] array(Collection<Key> keys) {
        return keys.stream().map(Key::bytes).toArray(byte[][]::new);
    }

    private static List<Row> rows(PreparedStatement query) throws SQLException {
        List<Row> rows = new ArrayList<>();
        try (ResultSet result = query.executeQuery()) {
            while (result.next()) {
                rows.add(new Row(new Key(result.getBytes(1)), result.getBytes(2)));
            }
        }
        return rows;
    }
}
