package strew.store.simulation;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.io.TempDir;
import strew.store.keys.RecoveryKey;

/// For tests that tell a story of their own, on the simulation's clock.
abstract class SimulatedTest {
    @TempDir
    Path folder;

    final Map<Provider.Fault, Long> injected = new EnumMap<>(Provider.Fault.class);
    World world;
    World.Machine narrator;
    Site site;

    /// The story begins with every gateway running.
    void simulate(long seed, Function<World, Disks> disks, Runnable story) {
        simulate(seed, disks, () -> {}, story);
    }

    /// `prepare` runs before the store is made.
    void simulate(long seed, Function<World, Disks> disks, Runnable prepare, Runnable story) {
        Path keyFile = folder.resolve("recovery.key");
        RecoveryKey.create(new World(0).new Machine()).write(keyFile);
        world = new World(seed);
        try (StoreLog _ = new StoreLog(world)) {
            world.run(machine -> {
                narrator = machine;
                site = new Site(world, narrator, keyFile, folder.resolve("state"), () -> disks.apply(world), injected);
                prepare.run();
                site.restart();
                story.run();
            });
        }
    }
}
