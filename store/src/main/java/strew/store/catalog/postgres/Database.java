package strew.store.catalog.postgres;

import com.google.common.base.CharMatcher;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import strew.store.StoreException;
import strew.store.config.DatabaseConfig;

/// Connects to the database, and puts its failures in the store's terms.
public final class Database {
    /// By SQLSTATE.
    private static final Map<String, String> ADVICE = Map.of(
            "3D000", ". Create it, or correct the url in [catalog].",
            "28P01", ". Correct the user or the password in [catalog].");

    /// Work on a connection.
    interface Call<T> {
        T run(Connection connection) throws SQLException;
    }

    private final DatabaseConfig config;
    private final Connector connector;

    /// Makes no connection.
    public Database(DatabaseConfig config) {
        this.config = config;
        this.connector = new Connector(config, () -> {});
    }

    int connections() {
        return config.connections();
    }

    public boolean has(String table) {
        return onSchema(connection -> {
            try (var query = connection.prepareStatement("SELECT to_regclass(?) IS NOT NULL")) {
                query.setString(1, table);
                try (var result = query.executeQuery()) {
                    return result.next() && result.getBoolean(1);
                }
            }
        });
    }

    public void rename(String table, String to) {
        execute("ALTER TABLE %s RENAME TO %s".formatted(table, to));
    }

    public void drop(String table) {
        execute("DROP TABLE IF EXISTS " + table);
    }

    void execute(String sql) {
        onSchema(connection -> {
            try (var statement = connection.createStatement()) {
                return statement.execute(sql);
            }
        });
    }

    private <T> T onSchema(Call<T> call) {
        return once(connection -> {
            try (var statement = connection.createStatement()) {
                statement.execute(TransactionKind.SCHEMA.settings());
            }
            return call.run(connection);
        });
    }

    /// Runs a call as one transaction, on a connection of its own.
    <T> T once(Call<T> call) {
        try (Connection connection = connector.getConnection()) {
            T result = call.run(connection);
            connection.commit();
            return result;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /// A pool that connects when it is first used, and again after any outage.
    HikariDataSource pool(int size, Disruptions disruptions) {
        var pool = new HikariConfig();
        pool.setDataSource(new Connector(config, disruptions::add));
        pool.setMaximumPoolSize(size);
        pool.setMinimumIdle(1);
        pool.setConnectionTimeout(Connector.CONNECT_LIMIT.toMillis());
        pool.setValidationTimeout(Connector.CONNECT_LIMIT.dividedBy(2).toMillis());
        pool.setInitializationFailTimeout(-1);
        pool.setAutoCommit(false);
        pool.setIsolateInternalQueries(true);
        return new HikariDataSource(pool);
    }

    static StoreException failure(SQLException failure) {
        // A pool reports that it has waited, with the reason as its cause.
        SQLException cause = failure.getCause() instanceof SQLException inner ? inner : failure;
        String state = String.valueOf(cause.getSQLState());
        String message = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
        return new StoreException(
                state.equals("53100") ? StoreException.Reason.FULL : StoreException.Reason.UNAVAILABLE,
                "The catalog's database failed: " + CharMatcher.is('.').trimTrailingFrom(message)
                        + ADVICE.getOrDefault(
                                state, CertificateVerification.failed(cause) ? CertificateVerification.ADVICE : "."),
                failure);
    }
}
