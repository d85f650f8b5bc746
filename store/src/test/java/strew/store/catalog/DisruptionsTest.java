package strew.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.store.StoreException;
import strew.store.TestStore;
import strew.store.catalog.postgres.Database;
import strew.store.catalog.postgres.PostgresCatalog;
import strew.store.config.DatabaseConfig;
import strew.testbed.PgBouncer;
import strew.testbed.Postgres;
import strew.testbed.TcpProxy;

/// A catalog notices that its database may have been swapped, also where a pooler hides that from its connections.
@Tag("servers")
class DisruptionsTest {
    private static final Key KEY = Table.LOCAL.key().with("key");
    private static final List<Consumer<Catalog>> READS = List.of(
            catalog -> catalog.get(KEY),
            catalog -> catalog.scan(KEY, KEY.end(), 1),
            catalog -> catalog.snapshot().close(),
            catalog -> catalog.urgent().get(KEY));

    private static Postgres server;
    private static PgBouncer pooler;
    private static String direct;

    @BeforeAll
    static void startServers(@TempDir Path directory) throws Exception {
        server = Postgres.start(directory.resolve("server"));
        pooler = PgBouncer.start(directory.resolve("pooler"), server);
        direct = server.newDatabase();
    }

    @AfterAll
    static void stopServers() {
        try (var _ = server;
                var _ = pooler) {
            // Either may be null, if its program is missing.
        }
    }

    private static Catalog open(String url, String table) {
        Catalog catalog = PostgresCatalog.open(
                new Database(new DatabaseConfig(url, null, DatabaseConfig.FEWEST_CONNECTIONS)), table);
        catalog.apply(new Batch().write(KEY, new byte[] {1}));
        READS.forEach(read -> read.accept(catalog));
        return catalog;
    }

    @Test
    void normalRunningCountsNoneAndALookUpIsOneRoundTrip() throws Exception {
        try (var proxy = new TcpProxy(server.port());
                Catalog catalog = open(direct.replace(":" + server.port(), ":" + proxy.port()), "steady");
                Catalog other = open(direct, "steady")) {
            server.sql(direct, "VACUUM ANALYZE steady");
            server.sql(direct, "SELECT pg_reload_conf(); CHECKPOINT");
            other.apply(new Batch().write(KEY, null));
            assertThat(catalog.apply(new Batch().expect(KEY, new byte[] {1}))).isFalse();

            assertThat(fewestRoundTrips(proxy, () -> catalog.get(KEY))).isEqualTo(1);
            assertThat(fewestRoundTrips(proxy, () -> catalog.snapshot().close()))
                    .isEqualTo(2);
            assertThat(fewestRoundTrips(proxy, () -> catalog.apply(new Batch().write(KEY, new byte[0]))))
                    .isEqualTo(2);
            assertThat(catalog.disruptions()).isZero();
        }
    }

    /// Once the driver has prepared its statements. A pool adds one when it tests a connection that has been idle.
    private static long fewestRoundTrips(TcpProxy proxy, Runnable call) {
        long fewest = Long.MAX_VALUE;
        for (int i = 0; i < 20; i++) {
            long before = proxy.roundTrips();
            call.run();
            fewest = i < 10 ? fewest : Math.min(fewest, proxy.roundTrips() - before);
        }
        return fewest;
    }

    @Test
    void everyKindOfReadNoticesARestoredTable() throws Exception {
        try (Catalog catalog = open(pooler.url(direct), "restored")) {
            for (Consumer<Catalog> read : READS) {
                for (String restore : List.of(
                        "TRUNCATE restored; INSERT INTO restored TABLE backup; DROP TABLE backup",
                        "DROP TABLE restored; ALTER TABLE backup RENAME TO restored")) {
                    long before = catalog.disruptions();
                    server.sql(direct, "CREATE TABLE backup AS TABLE restored; " + restore);
                    read.accept(catalog);
                    read.accept(catalog);
                    assertThat(catalog.disruptions()).isEqualTo(before + 1);
                }
            }
        }
    }

    @Test
    void aRestartOrACrashBehindAPoolerCounts() throws Exception {
        try (Catalog catalog = open(pooler.url(direct), "restarted")) {
            server.restart();
            pooler.awaitServer(direct);
            catalog.snapshot().close();
            assertThat(catalog.swaps()).isEqualTo(1);

            server.crashOneProcess();
            pooler.renewSessions(direct);
            assertThat(catalog.get(KEY)).containsExactly(1);
            assertThat(catalog.swaps()).isEqualTo(2);
            assertThat(catalog.disruptions())
                    .as("with any connection that broke meanwhile")
                    .isGreaterThanOrEqualTo(2);
        }
    }

    @Test
    void aStandbyIsRefusedAndItsPromotionCounts(@TempDir Path directory) throws Exception {
        try (PgBouncer own = PgBouncer.start(directory.resolve("pooler"), server);
                Catalog catalog = open(own.url(direct), "failed_over");
                Catalog early = open(own.url(direct), "failed_over");
                Postgres replica = server.startReplica(directory.resolve("replica"))) {
            own.switchTo(replica);
            own.renewSessions(direct);
            TestStore.assertFails(StoreException.Reason.UNAVAILABLE, "standby", () -> early.get(KEY));
            assertThat(early.disruptions()).isPositive();

            replica.promote();
            open(direct, "failed_over").close(); // A write that the replica lacks, and this gateway never saw.
            assertThat(catalog.get(KEY)).containsExactly(1);
            assertThat(catalog.wentBack()).isFalse();
            assertThat(catalog.disruptions()).isEqualTo(1);
        }
    }

    /// As when a client drops a download.
    @Test
    void anInterruptedLookUpDoesNotCount() throws Exception {
        try (var proxy = new TcpProxy(server.port());
                Catalog catalog = open(direct.replace(":" + server.port(), ":" + proxy.port()), "interrupted")) {
            assertThat(catalog.get(KEY)).containsExactly(1);
            proxy.freeze();
            var lookUp = new FutureTask<>(() -> catalog.get(KEY));
            Thread thread = Thread.ofVirtual().start(lookUp);
            TestStore.eventually(() -> thread.getState() == Thread.State.WAITING);

            thread.interrupt();
            thread.join();
            proxy.thaw();

            assertThat(lookUp.exceptionNow()).isInstanceOf(StoreException.class);
            assertThat(catalog.disruptions()).isZero();
        }
    }

    @Test
    void aBrokenConnectionCountsThoughThePoolReplacesIt() throws Exception {
        try (Catalog catalog = open(direct + "&ApplicationName=broken", "broken")) {
            server.sql(
                    direct,
                    "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = 'broken'");
            Thread.sleep(600); // The pool tests a connection that has been idle for half a second.
            assertThat(catalog.get(KEY)).containsExactly(1);
            assertThat(catalog.disruptions()).isPositive();
        }
    }
}
