package strew.store.simulation;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import strew.store.catalog.MemoryCatalog;
import strew.store.keys.RecoveryKey;

/// [FullClouds] alone, since few of the simulation's seeds come to it.
@Tag("slow")
class FullCloudsTest {
    static Stream<Arguments> seeds() {
        return LongStream.range(0, Long.getLong("simulation.seeds", 6))
                .mapToObj(seed -> Arguments.of(seed, seed % 3 == 0));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void deletingAndCollectingFreesRoom(long seed, boolean shared, @TempDir Path folder) {
        Path keyFile = folder.resolve("recovery.key");
        World world = new World(seed);
        RecoveryKey.create(world.new Machine()).write(keyFile);
        Supplier<Disks> disks = () -> shared
                ? new SharedDatabase(world, () -> new MemoryCatalog(new MemoryCatalog.Disk(), () -> {}))
                : new OwnDisk(world);
        try (StoreLog _ = new StoreLog(world)) {
            world.run(narrator -> {
                Site site = new Site(
                        world, narrator, keyFile, folder.resolve("state"), disks, new EnumMap<>(Provider.Fault.class));
                site.restart();
                new FullClouds(world, narrator, site, (_, _) -> {}).play();
            });
        }
    }
}
