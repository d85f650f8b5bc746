package strew.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import com.google.common.primitives.Longs;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
import strew.testbed.Postgres;

@Tag("servers")
class PostgresCatalogTest extends CatalogContract {
    private static final AtomicInteger TABLES = new AtomicInteger();
    private static final Key COUNTER = Table.LOCAL.key().with("counter");

    private static Postgres server;
    private static String url;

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

    @Override
    Catalog open(Path directory) {
        return open("table" + TABLES.incrementAndGet());
    }

    private static Catalog open(String table) {
        return PostgresCatalog.open(
                new Database(new DatabaseConfig(url, null, DatabaseConfig.FEWEST_CONNECTIONS)), table);
    }

    @Test
    void twoGatewaysLoseNoUpdateAndSkipNoNumber() throws Exception {
        try (Catalog one = open("shared");
                Catalog other = open("shared");
                var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Callable<Long> onOne = () -> countUp(one);
            Callable<Long> onOther = () -> countUp(other);
            List<Callable<Long>> calls = IntStream.range(0, 60)
                    .mapToObj(i -> i % 2 == 0 ? onOne : onOther)
                    .toList();
            assertThat(threads.invokeAll(calls)).extracting(Future::get).doesNotHaveDuplicates();
            assertThat(one.rows(Table.OUTBOX.key()))
                    .hasSize(60)
                    .allSatisfy(row -> assertThat(
                                    row.key().after(Table.OUTBOX.key()).getLong())
                            .isEqualTo(Longs.fromByteArray(row.value())));
        }
    }

    private static long countUp(Catalog catalog) {
        return Transaction.run(catalog, transaction -> {
            long next = transaction.tally(COUNTER) + 1;
            transaction.write(COUNTER, Longs.toByteArray(next));
            transaction.batch().append(COUNTER.with("last"), Table.OUTBOX.key(), Longs.toByteArray(next));
            return next;
        });
    }

    @Test
    void readersQueueForConnectionsAndUrgentOnesDoNot() throws Exception {
        try (Catalog catalog = open("crowded");
                var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Snapshot> all = Stream.generate(catalog::snapshot).limit(4).toList();
            Future<Snapshot> waiting = threads.submit(catalog::snapshot);

            // Longer than a connection may take to open.
            assertThatThrownBy(() -> waiting.get(5, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
            catalog.urgent().snapshot().close();
            all.forEach(Snapshot::close);
            waiting.get().close();
        }
    }

    @Test
    void aNewerTableIsRefused() throws Exception {
        open("newer").close();
        server.sql(url, "UPDATE newer SET value = decode('03', 'hex')");
        TestStore.assertFails(StoreException.Reason.REFUSED, "use a newer strew", () -> open("newer"));
    }

    @Test
    void noErrorRepeatsThePassword() {
        for (String bad : List.of("jdbc:postgresql://127.0.0.1:port/x?password=hush", url + "hush")) {
            assertThatThrownBy(() -> new Database(new DatabaseConfig(bad, null, 8)).has("any"))
                    .isInstanceOf(StoreException.class)
                    .satisfies(failure -> assertThat(Throwables.getStackTraceAsString(failure))
                            .doesNotContain("hush"));
        }
    }

    @Test
    void aLostTransactionIsNoticedAfterOthersHaveMadeUpTheCount() throws Exception {
        try (Catalog writer = open("forgetful");
                Catalog reader = open("forgetful");
                Catalog unaware = open("forgetful")) {
            countUp(writer);
            server.sql(url, "CREATE TABLE replica AS SELECT * FROM forgetful");
            countUp(writer);
            reader.snapshot().close();

            server.sql(url, "TRUNCATE forgetful; INSERT INTO forgetful SELECT * FROM replica");
            assertThat(List.of(countUp(unaware), countUp(unaware))).containsExactly(2L, 3L);

            TestStore.assertFails(
                    StoreException.Reason.UNAVAILABLE,
                    "lost changes",
                    () -> writer.apply(new Batch().write(COUNTER, null)));
            TestStore.assertFails(StoreException.Reason.UNAVAILABLE, "lost changes", reader::snapshot);
            assertThat(unaware.wentBack()).isFalse();
        }
    }
}
