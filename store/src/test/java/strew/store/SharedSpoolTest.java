package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.cloud.CloudException.Kind.FULL;
import static strew.store.TestStore.eventually;
import static strew.store.TestStore.random;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.store.config.DatabaseConfig;
import strew.testbed.Postgres;

/// A spool on a gateway that does not ship the journal, and so runs no repair.
@Tag("servers")
class SharedSpoolTest {
    private static final byte[] DATA = random(1, 5_000_000);

    @TempDir
    private Path root;

    private final AtomicBoolean full = new AtomicBoolean();
    private final AtomicInteger downloads = new AtomicInteger();

    private TestStore gateway(String state, DatabaseConfig database) {
        var gateway = new TestStore(root, 3, 4);
        gateway.state = state;
        gateway.database = database;
        gateway.tuning = TestStore.TUNING
                .withMemoryBudget(256 << 20)
                .withRecipeCacheBytes(0)
                .withPackBytes(4 << 20);
        gateway.eachCloud = HookedCloud.with((cloud, call) -> {
            downloads.addAndGet(call.startsWith("get packs/") ? 1 : 0);
            HookedCloud.failIf(full.get() && cloud.equals("d") && call.startsWith("put packs/"), FULL);
        });
        return gateway.start();
    }

    @Test
    void theOthersReadFromItAndItsHolderPlacesIt() throws Exception {
        try (Postgres server = Postgres.start(root.resolve("postgres"))) {
            var database = new DatabaseConfig(server.newDatabase(), null, DatabaseConfig.FEWEST_CONNECTIONS);
            try (TestStore shipper = gateway("first", database).withBucket();
                    TestStore holder = gateway("second", database)) {
                holder.toggle("d");
                holder.put("k", DATA);
                assertThat(holder.spooled()).isNotEmpty();
                holder.toggle("a");
                assertThat(shipper.get("k")).isEqualTo(DATA);
                holder.toggle("a");

                downloads.set(0);
                holder.toggle("d");
                eventually(() -> holder.spooled().isEmpty());
                assertThat(downloads).hasValue(0);
                assertThat(shipper.scrub(1, false).damagedBlobs()).isZero();

                // Only with the holder's blob can the shipper rebuild what another cloud loses.
                full.set(true);
                byte[] more = random(2, 100_000);
                var before = holder.files("a", "packs");
                holder.put("more", more);
                holder.files("a", "packs").stream()
                        .filter(file -> !before.contains(file))
                        .forEach(TestStore::remove);
                assertThat(shipper.scrub(1, true).lostObjects()).isZero();
                holder.spooled().forEach(TestStore::remove);
                assertThat(shipper.get("more")).isEqualTo(more);
            }
        }
    }
}
