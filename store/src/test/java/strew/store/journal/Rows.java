package strew.store.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.MemoryCatalog;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;

/// Rows of one journalled table, as text.
final class Rows {
    private static final Key ALL = Table.OBJECT.key();

    private Rows() {}

    /// A transaction that writes a row, or deletes it if `value` is null.
    static Function<Transaction, Boolean> set(String name, String value) {
        return transaction -> {
            transaction.write(ALL.with(name), value == null ? null : value.getBytes(UTF_8));
            return true;
        };
    }

    static Map<String, String> of(View view) {
        Map<String, String> rows = new TreeMap<>();
        view.rows(ALL).forEach(row -> rows.put(row.key().textAfter(ALL), new String(row.value(), UTF_8)));
        return rows;
    }

    static Catalog emptyCatalog() {
        return new MemoryCatalog(new MemoryCatalog.Disk(), () -> {});
    }
}
