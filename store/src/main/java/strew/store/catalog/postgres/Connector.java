package strew.store.catalog.postgres;

import static java.util.Objects.requireNonNull;

import com.google.common.reflect.Reflection;
import java.lang.reflect.InvocationTargetException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;
import strew.store.StoreException;
import strew.store.config.DatabaseConfig;

/// Opens connections that keep nothing in the server's session, unless that session is theirs alone.
@SuppressWarnings("serial") // Never serialized.
final class Connector extends PGSimpleDataSource {
    static final Duration CONNECT_LIMIT = Duration.ofSeconds(4);

    private static final Duration ANSWER_LIMIT = Duration.ofSeconds(60);

    private final Runnable onBroken;

    /// @param onBroken is told of a connection that a pool finds dead, and would silently replace
    Connector(DatabaseConfig config, Runnable onBroken) {
        this.onBroken = onBroken;
        setApplicationName("strew");
        setConnectTimeout((int) CONNECT_LIMIT.toSeconds());
        setSocketTimeout((int) ANSWER_LIMIT.toSeconds());
        setTcpKeepAlive(true);
        setLogServerErrorDetail(false);
        try {
            setUrl(config.url());
        } catch (IllegalArgumentException _) {
            // The driver's own message repeats the URL, and so any password.
            throw StoreException.refused(
                    "The catalog's url must be written like jdbc:postgresql://HOST:5432/DATABASE?user=USER.");
        }
        CertificateVerification.apply(this, requireNonNull(Driver.parseURL(config.url(), null)));
        if (config.password() != null) {
            setPassword(config.password());
        }
    }

    @Override
    public Connection getConnection(@Nullable String user, @Nullable String password) throws SQLException {
        Connection connection = super.getConnection(user, password);
        try {
            prepareOnlyIfDirect(connection);
            connection.setAutoCommit(false);
            return watched(connection);
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /// The driver numbers its prepared statements. A pooler that does not track them would run another client's
    /// statement of that number. A pooler is known by the made-up process id with which it greets a client.
    private static void prepareOnlyIfDirect(Connection connection) throws SQLException {
        PGConnection driver = connection.unwrap(PGConnection.class);
        int threshold = driver.getPrepareThreshold();
        driver.setPrepareThreshold(0);
        try (var statement = connection.createStatement();
                var result = statement.executeQuery("SELECT pg_backend_pid()")) {
            if (result.next() && result.getInt(1) == driver.getBackendPID()) {
                driver.setPrepareThreshold(threshold);
            }
        }
    }

    private Connection watched(Connection connection) {
        return Reflection.newProxy(Connection.class, (_, method, arguments) -> {
            try {
                Object result = method.invoke(connection, arguments);
                if (method.getName().equals("isValid") && result.equals(false)) {
                    onBroken.run();
                }
                return result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }
}
