package strew.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.store.RequestStart;
import strew.store.catalog.postgres.Database;
import strew.store.catalog.postgres.PostgresCatalog;
import strew.store.config.DatabaseConfig;
import strew.testbed.Postgres;
import strew.testbed.TcpProxy;

/// What a request may read without asking PostgreSQL, while another gateway writes.
@Tag("servers")
class RowCacheTest {
    private static final Key ONE = Table.USER.key().with("one");
    private static final Key TWO = Table.TALLY.key().with("two");
    private static final AtomicInteger TABLES = new AtomicInteger();

    private static Postgres server;
    private static String url;

    private final String table = "cached" + TABLES.incrementAndGet();
    private TcpProxy proxy;
    private Catalog here;
    private Catalog there;

    @BeforeAll
    static void startServer(@TempDir Path directory) throws Exception {
        server = Postgres.start(directory);
        url = server.newDatabase();
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @BeforeEach
    void open() throws Exception {
        proxy = new TcpProxy(server.port());
        there = open(url);
        here = open(url.replace(":" + server.port(), ":" + proxy.port()));
        there.apply(new Batch().add(ONE, 1).add(TWO, 1));
        here.getAll(List.of(ONE, TWO));
    }

    private Catalog open(String address) {
        return PostgresCatalog.open(
                new Database(new DatabaseConfig(address, null, DatabaseConfig.FEWEST_CONNECTIONS)), table);
    }

    @AfterEach
    void close() throws Exception {
        here.close();
        there.close();
        proxy.close();
    }

    @Test
    void oneRoundTripServesARequestThoughOtherRowsHaveChanged() {
        there.apply(new Batch().add(Table.USER.key().with("another"), 1));
        RequestStart.run(() -> {
            assertThat(here.tally(ONE)).isEqualTo(1);
            here.apply(new Batch().add(ONE, 1));
            proxy.freeze();
            try {
                assertThat(List.of(here.tally(ONE), here.tally(TWO))).containsExactly(2L, 1L);
            } finally {
                proxy.thaw();
            }
            return true;
        });
    }

    /// Also past what the log keeps, and past what one of its rows names.
    @ParameterizedTest
    @CsvSource({"0, 0", "300, 0", "0, 2000"})
    void theNextRequestSeesAChangeToARowThatItDoesNotAskForFirst(int laterTransactions, int otherRows) {
        Batch batch = new Batch().add(TWO, 1);
        IntStream.range(0, otherRows).forEach(i -> batch.add(ONE.withInt(i), 1));
        there.apply(batch);
        IntStream.range(0, laterTransactions).forEach(_ -> there.apply(new Batch()));

        assertThat(RequestStart.run(() -> List.of(here.tally(ONE), here.tally(TWO))))
                .containsExactly(1L, 2L);
    }

    @Test
    void aRequestSeesAChangeOnceItIsRenewedOrAnyThreadHasSeenALaterState() {
        RequestStart.run(() -> {
            assertThat(here.tally(ONE)).isEqualTo(1);
            there.apply(new Batch().add(ONE, 1));
            RequestStart.renew();
            assertThat(here.tally(ONE)).isEqualTo(2);

            there.apply(new Batch().add(ONE, 1));
            here.urgent().get(Table.GATEWAY.key());
            assertThat(here.tally(ONE)).isEqualTo(3);
            return true;
        });
    }

    @Test
    void aTableThatIsSwappedEmptiesTheCache() throws Exception {
        server.sql(url, """
                CREATE TABLE other AS TABLE %1$s; DELETE FROM other WHERE key = 'ttwo';
                DROP TABLE %1$s; ALTER TABLE other RENAME TO %1$s""".formatted(table));

        assertThat(RequestStart.run(() -> List.of(here.tally(ONE), here.tally(TWO))))
                .containsExactly(1L, 0L);
    }

    @Test
    void underWritesOnBothGatewaysEachReadIsOfOneMomentAndLacksNothingThatWasAnswered() throws Exception {
        AtomicLong answered = new AtomicLong(1);
        List<Callable<Boolean>> clients = new ArrayList<>();
        for (int client = 0; client < 12; client++) {
            var random = new SplittableRandom(client);
            Catalog catalog = client % 2 == 0 ? here : there;
            clients.add(() -> {
                for (int request = 0; request < 150; request++) {
                    long least = answered.get();
                    RequestStart.run(() -> {
                        assertThat(catalog.tally(random.nextBoolean() ? ONE : TWO))
                                .isGreaterThanOrEqualTo(least);
                        List<byte[]> both = catalog.getAll(List.of(ONE, TWO));
                        assertThat(both.getFirst()).isEqualTo(both.getLast());
                        if (random.nextInt(4) == 0) {
                            catalog.apply(new Batch().add(ONE, 1).add(TWO, 1));
                            assertThat(catalog.tally(TWO)).isGreaterThan(least);
                            answered.incrementAndGet();
                        }
                        return true;
                    });
                }
                return true;
            });
        }
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Boolean> client : threads.invokeAll(clients)) {
                client.get();
            }
        }
        assertThat(here.tally(ONE)).isEqualTo(answered.get());
    }
}
