package strew.store.config;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import strew.cloud.UnknownCloud;

/// The part of a configuration that a store's journal knows too: all but where the clouds are, and the tuning.
///
/// @param journal the clouds that carry the journal, in the order of `clouds`
public record Layout(
        List<String> clouds, List<String> journal, List<PoolConfig> pools, boolean escrow, Lineage lineage) {
    public Layout {
        clouds = List.copyOf(clouds);
        journal = List.copyOf(journal);
        pools = List.copyOf(pools);
    }

    public static Layout of(StoreConfig config) {
        return new Layout(
                Lists.transform(config.clouds(), CloudConfig::name),
                config.clouds().stream()
                        .filter(CloudConfig::journal)
                        .map(CloudConfig::name)
                        .toList(),
                config.pools(),
                config.escrow(),
                config.lineage());
    }

    public Layout in(Lineage other) {
        return new Layout(clouds, journal, pools, escrow, other);
    }

    /// The configuration with this layout in place of its own. A cloud that it lacks is an [UnknownCloud].
    public StoreConfig applyTo(StoreConfig config) {
        Map<String, CloudConfig> known = Maps.uniqueIndex(config.clouds(), CloudConfig::name);
        List<CloudConfig> all = clouds.stream()
                .map(name -> known.getOrDefault(
                        name, new CloudConfig(name, new UnknownCloud(), false, 1, Duration.ZERO, true)))
                .map(cloud -> cloud.withJournal(journal.contains(cloud.name())).in(lineage))
                .toList();
        return new StoreConfig(
                config.stateDirectory(),
                config.recoveryKeyFile(),
                all,
                pools,
                config.keySources(),
                config.tuning(),
                escrow,
                config.schedule(),
                config.database());
    }
}
