package strew.store.config;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Everything needed to open a store. The first pool is the default for new buckets.
///
/// @param stateDirectory holds the catalog, the spool and the caches: all that may be lost
/// @param recoveryKeyFile made, with mode 0600, when a new store finds none
/// @param escrow whether the clouds hold shares of the recovery key
/// @param database null for the embedded catalog
public record StoreConfig(
        Path stateDirectory,
        Path recoveryKeyFile,
        List<CloudConfig> clouds,
        List<PoolConfig> pools,
        List<KeySourceConfig> keySources,
        Tuning tuning,
        boolean escrow,
        Schedule schedule,
        @Nullable DatabaseConfig database) {
    public StoreConfig {
        clouds = List.copyOf(clouds);
        pools = List.copyOf(pools);
        keySources = List.copyOf(keySources);
    }

    /// With the embedded catalog.
    public StoreConfig(
            Path stateDirectory,
            Path recoveryKeyFile,
            List<CloudConfig> clouds,
            List<PoolConfig> pools,
            List<KeySourceConfig> keySources,
            Tuning tuning,
            boolean escrow,
            Schedule schedule) {
        this(stateDirectory, recoveryKeyFile, clouds, pools, keySources, tuning, escrow, schedule, null);
    }

    /// The lineage that its clouds show.
    public Lineage lineage() {
        return clouds.isEmpty() ? Lineage.FIRST : clouds.getFirst().lineage();
    }

    public StoreConfig in(Lineage other) {
        return withClouds(clouds.stream().map(cloud -> cloud.in(other)).toList());
    }

    public StoreConfig withClouds(List<CloudConfig> others) {
        return new StoreConfig(
                stateDirectory, recoveryKeyFile, others, pools, keySources, tuning, escrow, schedule, database);
    }
}
