package strew.store.catalog.postgres;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/// The isolation and the limits of each kind of transaction.
///
/// Every transaction sets its own, for itself alone. Behind a pooler the next one may run in another session, and
/// another program's in this one.
enum TransactionKind {
    /// An open snapshot blocks PostgreSQL's vacuum, so the server ends those of a gateway that has frozen.
    READ("REPEATABLE READ, READ ONLY", "20s", "10min", "0"),

    /// A gateway that freezes with the write lock would block all the others, also in the middle of a statement.
    WRITE("READ COMMITTED", "20s", "3s", "20s"),

    /// Making, renaming and dropping tables.
    SCHEMA("READ COMMITTED", "60s", "20s", "0");

    /// How many results [#settings] gives.
    static final int RESULTS = 2;

    private final String settings;

    TransactionKind(String mode, String statementLimit, String idleLimit, String wholeLimit) {
        // Every look-up is by key. A plan that was made while the table was small would otherwise read all of it.
        var values = new TreeMap<>(Map.of("enable_seqscan", "off", "enable_bitmapscan", "off", "jit", "off"));
        // A statement that waits for a lock ends on the server too, and does not keep its connection there.
        values.put("statement_timeout", statementLimit);
        values.put("lock_timeout", "0");
        values.put("idle_in_transaction_session_timeout", idleLimit);
        values.put("transaction_timeout", wholeLimit);
        this.settings = values.entrySet().stream()
                .map(setting -> ifKnown(setting.getKey(), setting.getValue()))
                .collect(Collectors.joining(", ", "SET TRANSACTION ISOLATION LEVEL " + mode + "; SELECT ", "; "));
    }

    /// Servers before 17 lack `transaction_timeout`.
    private static String ifKnown(String name, String value) {
        return "CASE WHEN current_setting('%1$s', true) <> '%2$s' THEN set_config('%1$s', '%2$s', true) END"
                .formatted(name, value);
    }

    /// What goes before a transaction's first statement, in the same round trip.
    String settings() {
        return settings;
    }
}
