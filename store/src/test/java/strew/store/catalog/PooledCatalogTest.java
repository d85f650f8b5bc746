package strew.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.store.catalog.postgres.Database;
import strew.store.catalog.postgres.PostgresCatalog;
import strew.store.config.DatabaseConfig;
import strew.testbed.PgBouncer;
import strew.testbed.Postgres;

/// The catalog behind a pooler that gives each transaction another session.
@Tag("servers")
class PooledCatalogTest extends CatalogContract {
    private static final AtomicInteger TABLES = new AtomicInteger();
    private static final Key KEY = Table.LOCAL.key().with("key");
    private static final String SETTINGS = """
            concat_ws(' ', current_setting('transaction_isolation'), current_setting('statement_timeout'), \
            current_setting('idle_in_transaction_session_timeout'), current_setting('transaction_timeout'), \
            current_setting('enable_seqscan'))""";

    private static Postgres server;
    private static PgBouncer pooler;
    private static String shared;

    @BeforeAll
    static void startServers(@TempDir Path directory) throws Exception {
        server = Postgres.start(directory.resolve("server"));
        pooler = PgBouncer.start(directory.resolve("pooler"), server);
        shared = pooler.url(server.newDatabase());
    }

    @AfterAll
    static void stopServers() {
        try (var _ = server;
                var _ = pooler) {
            // Either may be null, if its program is missing.
        }
    }

    @Override
    Catalog open(Path directory) {
        return open(shared, "table" + TABLES.incrementAndGet());
    }

    private static Catalog open(String url, String table) {
        return PostgresCatalog.open(
                new Database(new DatabaseConfig(url, null, DatabaseConfig.FEWEST_CONNECTIONS)), table);
    }

    @Test
    void aSnapshotKeepsItsMomentInAnySession() throws Exception {
        try (Catalog catalog = open(shared, "moments")) {
            for (byte round = 0; round < 8; round++) {
                catalog.apply(new Batch().write(KEY, new byte[] {round}));
                try (Snapshot snapshot = catalog.snapshot()) {
                    catalog.apply(new Batch().write(KEY, null));
                    assertThat(snapshot.get(KEY)).containsExactly(round);
                }
                pooler.renewSessions(shared);
            }
            assertThat(catalog.disruptions()).isZero();
        }
    }

    @Test
    void eachTransactionHasItsOwnSettingsAndLeavesNoneBehind() throws Exception {
        String url = pooler.url(server.newDatabase());
        server.sql(
                url,
                "ALTER DATABASE %s SET default_transaction_isolation = serializable"
                        .formatted(server.sql(url, "SELECT current_database()")));
        String usual = server.sql(url, "SELECT " + SETTINGS);
        open(url, "watched").close();
        // A view that shows, in one row, the settings of whichever transaction reads it.
        server.sql(url, """
                ALTER TABLE watched RENAME TO plain;
                CREATE VIEW watched AS SELECT key, tableoid, \
                CASE WHEN key = decode('00', 'hex') THEN value ELSE convert_to(%s, 'UTF8') END AS value FROM plain;
                INSERT INTO plain VALUES (decode('%s', 'hex'), '')""".formatted(SETTINGS, HexFormat.of().formatHex(KEY.bytes())));
        server.sql(url, """
                CREATE TABLE written (settings text);
                CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS \
                $$ BEGIN INSERT INTO written VALUES (%s); RETURN NULL; END $$;
                CREATE TRIGGER note AFTER INSERT ON plain EXECUTE FUNCTION note()""".formatted(SETTINGS));

        try (Catalog reader = open(url, "watched");
                Catalog writer = open(url, "plain")) {
            for (int round = 0; round < 8; round++) {
                if (round == 1) {
                    pooler.renewSessions(url);
                }
                writer.apply(new Batch().write(KEY, new byte[0]));
                assertThat(reader.get(KEY)).asString().isEqualTo("repeatable read 20s 10min 0 off");
                try (Snapshot snapshot = reader.snapshot()) {
                    assertThat(snapshot.get(KEY)).asString().isEqualTo("repeatable read 20s 10min 0 off");
                }
            }
        }
        assertThat(server.sql(url, "SELECT DISTINCT settings FROM written")).isEqualTo("read committed 20s 3s 20s off");
        assertThat(inEverySession(url, SETTINGS)).containsOnly(usual);
        assertThat(inEverySession(url, "count(*) FROM pg_prepared_statements")).containsOnly("0");
    }

    /// Holds a transaction open in each session that the pooler has, as other programs would.
    private static List<String> inEverySession(String url, String selected) throws Exception {
        int sessions = Integer.parseInt(
                server.sql(url, "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()"));
        List<Connection> clients = new ArrayList<>();
        List<String> answers = new ArrayList<>();
        try {
            while (clients.size() < sessions) {
                clients.add(DriverManager.getConnection(url + "&prepareThreshold=0"));
                answers.add(beginWith(clients.getLast(), "SELECT " + selected));
            }
        } finally {
            for (Connection client : clients) {
                client.rollback();
                client.close();
            }
        }
        return answers;
    }

    private static String beginWith(Connection client, String query) throws SQLException {
        client.setAutoCommit(false);
        try (var statement = client.createStatement();
                var result = statement.executeQuery(query)) {
            result.next();
            return result.getString(1);
        }
    }
}
