package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.TestStore;
import strew.store.catalog.Catalog;
import strew.store.catalog.MemoryCatalog;
import strew.store.catalog.RocksCatalog;
import strew.store.catalog.postgres.Database;
import strew.store.catalog.postgres.PostgresCatalog;
import strew.store.config.DatabaseConfig;
import strew.store.keys.RecoveryKey;
import strew.testbed.Postgres;

/// Drives the real store against a plain map, under faults, with every choice and every thread switch from a seed.
///
/// `-Dsimulation.with=Rewinds` gives every seed that workload.
/// `-Dsimulation.seeds=10000` runs more, from `-Dsimulation.first`. `-Dsimulation.seed=N` replays one, with its log.
class SimulationTest {
    @TempDir
    Path folder;

    private final Map<Provider.Fault, Long> injected = new EnumMap<>(Provider.Fault.class);
    private final Map<String, Long> events = new TreeMap<>();

    @Test
    @Timeout(value = 4, unit = TimeUnit.HOURS)
    void nothingAcknowledgedIsLostAndNothingDeletedReturns() {
        runSeeds(150, OwnDisk::new);
    }

    @Test
    @Timeout(value = 4, unit = TimeUnit.HOURS)
    void norWithThreeGatewaysOnOneDatabase() {
        runSeeds(42, world -> new SharedDatabase(world, SimulationTest::inMemory));
    }

    /// Every read and every refusal that differed would show in the log.
    @ParameterizedTest
    @Tag("servers")
    @ValueSource(strings = {"postgresql", "rocksdb"})
    @Timeout(value = 4, unit = TimeUnit.HOURS)
    void aRealCatalogTellsTheSameStoryAsTheOneInMemory(String kind) throws Exception {
        List<Catalog> opened = new ArrayList<>();
        try (Postgres server = kind.equals("postgresql") ? Postgres.start(folder.resolve("postgres")) : null) {
            Database database =
                    server == null ? null : new Database(new DatabaseConfig(server.newDatabase(), null, 60));
            AtomicInteger made = new AtomicInteger();
            Supplier<Catalog> real = () -> {
                String name = "catalog" + made.incrementAndGet();
                opened.add(
                        database == null
                                ? new RocksCatalog(folder.resolve(name))
                                : PostgresCatalog.open(database, name));
                return opened.getLast();
            };
            long first = Long.getLong("simulation.first", 0);
            for (long seed = first; seed < first + Long.getLong("simulation.real", 1); seed++) {
                List<List<String>> logs = new ArrayList<>();
                try {
                    run(seed, world -> new SharedDatabase(world, SimulationTest::inMemory), logs::add);
                    run(seed, world -> new SharedDatabase(world, real), logs::add);
                } finally {
                    opened.forEach(Catalog::close);
                    opened.clear();
                }
                assertThat(logs.getLast()).as("seed %d", seed).isEqualTo(logs.getFirst());
            }
        }
    }

    private static Catalog inMemory() {
        return new MemoryCatalog(new MemoryCatalog.Disk(), () -> {});
    }

    private void runSeeds(long usualSeeds, Function<World, Disks> disks) {
        Long only = Long.getLong("simulation.seed");
        if (only != null) {
            run(only, disks, log -> log.forEach(System.out::println));
            return;
        }
        long first = Long.getLong("simulation.first", 0);
        long seeds = Long.getLong("simulation.seeds", usualSeeds);
        List<AssertionError> failures = new ArrayList<>();
        for (long seed = first; seed < first + seeds; seed++) {
            try {
                run(seed, disks, _ -> {});
            } catch (AssertionError failure) {
                System.out.println(failure.getMessage());
                failures.add(failure);
            }
        }
        System.out.printf("%d seeds, %d failed. Faults: %s. Events: %s.%n", seeds, failures.size(), injected, events);
        if (!failures.isEmpty()) {
            throw failures.getFirst();
        }
        Coverage.check(seeds, injected, events);
    }

    @Test
    void aSeedReplaysExactly() {
        List<List<String>> logs = new ArrayList<>();
        for (long seed : new long[] {0, 46, 143, 0, 46, 143}) {
            run(seed, OwnDisk::new, logs::add);
        }
        assertThat(logs.subList(0, 3)).doesNotHaveDuplicates().isEqualTo(logs.subList(3, 6));
        assertThat(logs.stream()
                        .flatMap(List::stream)
                        .filter(line -> line.startsWith("0 ms: with "))
                        .distinct())
                .as("the workloads that these seeds draw")
                .hasSize(7);
    }

    private void run(long seed, Function<World, Disks> disks, Consumer<List<String>> log) {
        World world = new World(seed);
        StoreLog storeLog = new StoreLog(world);
        Path keyFile = folder.resolve("recovery.key");
        Path state = folder.resolve("state");
        if (!Files.exists(keyFile)) {
            RecoveryKey.create(new World(0).new Machine()).write(keyFile);
        }
        try {
            world.run(narrator -> new Story(
                            world,
                            narrator,
                            new Site(world, narrator, keyFile, state, () -> disks.apply(world), injected),
                            events)
                    .tell());
        } catch (AssertionError failure) {
            throw new AssertionError(
                    "Replay with -Dsimulation.seed=%d: %s".formatted(seed, failure.getMessage()), failure.getCause());
        } finally {
            storeLog.close();
            if (Files.exists(state)) {
                TestStore.remove(state);
            }
            log.accept(world.log());
        }
    }
}
