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
    /// Differs for another server, after a restart, and for a table or a database that was made anew or truncated.
    /// Recovery from the crash of one process keeps the start time, but resets the statistics. Those are slow to
    /// read before version 15.
    private static final String INCARNATION = """
            concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), pg_relation_filepath(tableoid), \
            CASE WHEN current_setting('server_version_num')::int >= 150000 \
            THEN extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time()) END)""";

    /// What every transaction reads first.
    ///
    /// @param history the [WriteLockRow]'s row, or null if it has gone
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    record Stamp(byte @Nullable [] history, String incarnation) {}

    /// A query for keys and values.
    record Select(String text, List<Object> parameters) {
        List<Row> run(Connection connection) throws SQLException {
            try (var query = connection.prepareStatement(text)) {
                bind(query);
                return rows(query.executeQuery());
            }
        }

        private void bind(PreparedStatement query) throws SQLException {
            for (int i = 0; i < parameters.size(); i++) {
                query.setObject(i + 1, parameters.get(i));
            }
        }
    }

    record Answer(Stamp stamp, List<Row> rows) {}

    Sql {
        checkArgument(table.matches("[a-z0-9_]+"), "a table's name");
    }

    /// In one transaction, so that the table is never without its row.
    String create() {
        return """
                CREATE TABLE %1$s (key bytea PRIMARY KEY, value bytea NOT NULL);
                INSERT INTO %1$s VALUES (decode('00', 'hex'), decode('%2$s', 'hex'))""".formatted(table, HexFormat.of().formatHex(TransactionHistory.EMPTY.encode()));
    }

    /// Begins a transaction that reads, and fixes its moment.
    Stamp beginSnapshot(Connection connection) throws SQLException {
        try (var query = connection.prepareStatement(begin(TransactionKind.READ))) {
            return stamp(query);
        }
    }

    /// Begins a transaction that writes, waits for the writers before it, and reads. The caller must write the lock row
    /// too: a database that keeps one snapshot for a whole transaction then refuses the later of two, where it
    /// would let both pass a lock.
    Answer lockAndRead(Connection connection, Select select) throws SQLException {
        return answer(connection, begin(TransactionKind.WRITE) + " FOR UPDATE; " + select.text(), select);
    }

    /// A whole transaction, in one round trip.
    Answer lookUp(Connection connection, Select select) throws SQLException {
        return answer(connection, begin(TransactionKind.READ) + "; " + select.text() + "; COMMIT", select);
    }

    private static Answer answer(Connection connection, String text, Select select) throws SQLException {
        try (var query = connection.prepareStatement(text)) {
            select.bind(query);
            Stamp stamp = stamp(query);
            query.getMoreResults();
            return new Answer(stamp, rows(query.getResultSet()));
        }
    }

    private String begin(TransactionKind kind) {
        return kind.settings() + "SELECT value, " + INCARNATION + ", pg_is_in_recovery() FROM " + table
                + " WHERE key = decode('00', 'hex')";
    }

    private static Stamp stamp(PreparedStatement query) throws SQLException {
        query.execute();
        for (int i = 0; i < TransactionKind.RESULTS; i++) {
            query.getMoreResults();
        }
        try (ResultSet result = query.getResultSet()) {
            if (!result.next()) {
                return new Stamp(null, "");
            }
            if (result.getBoolean(3)) {
                throw new SQLException("It is a standby, which may be behind. Name the primary in [catalog].");
            }
            return new Stamp(result.getBytes(1), result.getString(2));
        }
    }

    /// Those of the keys that have a row.
    Select get(Collection<Key> keys) {
        return new Select("SELECT key, value FROM " + table + " WHERE key = ANY (?)", List.of((Object) array(keys)));
    }

    /// The same, and the [ChangeLog]'s rows of the transactions after `count`.
    Select getWithChanges(Collection<Key> keys, long count) {
        return new Select(
                "SELECT key, value FROM %1$s WHERE key = ANY (?) UNION ALL SELECT key, value FROM %1$s WHERE key >= ? AND key <= ?"
                        .formatted(table),
                List.of(
                        array(keys),
                        ChangeLog.key(count + 1).bytes(),
                        ChangeLog.key(count + ChangeLog.KEPT).bytes()));
    }

    Select scan(Key from, Key to, int limit) {
        return new Select(
                "SELECT key, value FROM " + table + " WHERE key >= ? AND key < ? ORDER BY key LIMIT ?",
                List.of(from.bytes(), to.bytes(), limit));
    }

    static Map<Key, byte[]> byKey(List<Row> rows) {
        Map<Key, byte[]> values = HashMap.newHashMap(rows.size());
        rows.forEach(row -> values.put(row.key(), row.value()));
        return values;
    }

    static List<byte @Nullable []> inOrder(List<Key> keys, Map<Key, byte[]> found) {
        List<byte @Nullable []> values = new ArrayList<>(keys.size());
        keys.forEach(key -> values.add(found.get(key)));
        return values;
    }

    void writeAndCommit(Connection connection, Collection<Key> deleted, SortedMap<Key, byte[]> rows)
            throws SQLException {
        try (var write = connection.prepareStatement(
                "DELETE FROM " + table + " WHERE key = ANY (?); INSERT INTO " + table
                        + " SELECT * FROM unnest(?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value; COMMIT")) {
            write.setObject(1, array(deleted));
            write.setObject(2, array(rows.keySet()));
            write.setObject(3, rows.values().toArray(byte[][]::new));
            write.execute();
        }
    }

    private static byte[][] array(Collection<Key> keys) {
        return keys.stream().map(Key::bytes).toArray(byte[][]::new);
    }

    private static List<Row> rows(ResultSet result) throws SQLException {
        List<Row> rows = new ArrayList<>();
        try (result) {
            while (result.next()) {
                rows.add(new Row(new Key(result.getBytes(1)), result.getBytes(2)));
            }
        }
        return rows;
    }
}
