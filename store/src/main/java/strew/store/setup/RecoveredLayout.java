package strew.store.setup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import strew.store.access.CatalogKits;
import strew.store.catalog.View;
import strew.store.clouds.CloudRecord;
import strew.store.config.CloudConfig;
import strew.store.config.DedupScope;
import strew.store.config.Layout;
import strew.store.config.PoolConfig;
import strew.store.config.StoreConfig;
import strew.store.journal.log.JournalQuorum;
import strew.store.pack.LockState;
import strew.store.pool.PoolRecord;
import strew.store.setup.LastSettings.OfPool;

/// Compares a replayed catalog's layout with the configuration used for the recovery, which may be older.
///
/// A start treats a difference as a change that the user wants. A recovery changes nothing: the journal wins.
public final class RecoveredLayout {
    private final StoreConfig config;
    private final Layout given;
    private final Layout layout;
    private final LockState locks;
    private final List<String> lackingSources = new ArrayList<>();

    public RecoveredLayout(View catalog, StoreConfig config) {
        this.config = config;
        this.given = Layout.of(config);
        this.locks = LockState.stored(catalog);
        List<String> stored = Lists.transform(CloudRecord.all(catalog), CloudRecord::name);
        List<String> clouds = inGivenOrder(given.clouds(), stored);
        Map<String, PoolRecord> records = Maps.uniqueIndex(PoolRecord.all(catalog), PoolRecord::name);
        LastSettings last = LastSettings.stored(catalog);
        LastSettings settings = last != null ? last : infer(catalog, records);
        this.layout = new Layout(
                clouds,
                clouds.stream().filter(settings.journal()::contains).toList(),
                settings.pools().stream()
                        .map(pool -> pool(requireNonNull(records.get(pool.name())), pool))
                        .toList(),
                settings.escrow(),
                given.lineage());
    }

    public Layout layout() {
        return layout;
    }

    /// The store's clouds that the configuration does not name.
    public List<String> lackingClouds() {
        return without(layout.clouds(), given.clouds());
    }

    /// A sentence for each cloud that is lacking, after a space, for a recovery that has failed.
    public String advice() {
        return lackingClouds().stream()
                .map(" The configuration lacks cloud %s: add its [[cloud]] table, and recover again."::formatted)
                .collect(Collectors.joining());
    }

    /// A sentence or two for each difference.
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        for (String cloud : lackingClouds()) {
            warnings.add(("The configuration lacks cloud %s, which counts as down. To add it, fill in its [[cloud]]"
                            + " table in the recovered strew.toml.")
                    .formatted(cloud));
        }
        for (String cloud : without(given.clouds(), layout.clouds())) {
            warnings.add("The store has no cloud %s, so it is left out.".formatted(cloud));
        }
        for (String cloud : without(layout.clouds(), lackingClouds())) {
            boolean journal = layout.journal().contains(cloud);
            if (journal != given.journal().contains(cloud)) {
                warnings.add("Cloud %s keeps journal = %s, as the store last ran.".formatted(cloud, journal));
            }
        }
        for (CloudConfig cloud : config.clouds()) {
            LockState.OfCloud last = locks.of(cloud.name());
            if (last != null
                    && last.lockMillis() > 0
                    && cloud.lock() == null
                    && layout.clouds().contains(cloud.name())) {
                warnings.add(
                        ("Cloud %s last ran with lock = \"%dd\", which the configuration lacks. Add it to the recovered"
                                        + " strew.toml, or its locks are no longer renewed.")
                                .formatted(
                                        cloud.name(),
                                        Duration.ofMillis(last.lockMillis()).toDays()));
            }
        }
        comparePools(warnings);
        warnings.addAll(lackingSources);
        if (layout.escrow() != given.escrow()) {
            warnings.add("Escrow stays %s, as the store last ran.".formatted(layout.escrow() ? "on" : "off"));
        }
        return warnings;
    }

    private void comparePools(List<String> warnings) {
        List<String> configured = names(given.pools());
        for (PoolConfig pool : without(layout.pools(), given.pools())) {
            warnings.add("The configuration %s pool %s, which is taken from the journal: any %d of %s."
                    .formatted(
                            configured.contains(pool.name()) ? "has other settings for" : "lacks",
                            pool.name(),
                            pool.k(),
                            String.join(", ", pool.clouds())));
        }
        for (String pool : without(configured, names(layout.pools()))) {
            warnings.add("The store has no pool %s, so it is left out.".formatted(pool));
        }
        String first = layout.pools().getFirst().name();
        if (!first.equals(configured.getFirst())) {
            warnings.add("New buckets go to pool %s.".formatted(first));
        }
    }

    private PoolConfig pool(PoolRecord record, OfPool settings) {
        String source = settings.keySource();
        if (!source.equals(PoolConfig.EMBEDDED_KEY_SOURCE)
                && config.keySources().stream().noneMatch(each -> each.name().equals(settings.keySource()))) {
            source = closest(record.name()).keySource();
            lackingSources.add(("The configuration lacks key source %s, which no read needs. Until you add its"
                            + " [[key_source]] table and name it in pool %s, new data there is keyed by \"%s\", and"
                            + " is not deduplicated against the old.")
                    .formatted(settings.keySource(), record.name(), source));
        }
        return new PoolConfig(
                record.name(),
                record.clouds(),
                record.k(),
                record.scheme(),
                record.z(),
                record.chunker(),
                record.chunkSize(),
                settings.dedup(),
                source,
                settings.writeQuorum(),
                settings.blockSize(),
                settings.gzip());
    }

    /// Format 1 did not store these settings, so the configuration's are used wherever the catalog allows.
    private LastSettings infer(View catalog, Map<String, PoolRecord> records) {
        List<OfPool> pools = new ArrayList<>();
        for (String name : inGivenOrder(names(given.pools()), List.copyOf(records.keySet()))) {
            PoolRecord record = requireNonNull(records.get(name));
            PoolConfig closest = closest(name);
            DedupScope dedup = record.tenantsApart() ? DedupScope.TENANT : DedupScope.TWO_STAGE;
            pools.add(
                    closest.name().equals(name) && PoolLayout.difference(record, closest) == null
                            ? new OfPool(
                                    name,
                                    closest.dedup(),
                                    closest.keySource(),
                                    closest.writeQuorum(),
                                    closest.blockSize(),
                                    closest.gzip())
                            : new OfPool(name, dedup, closest.keySource(), null, closest.blockSize(), closest.gzip()));
        }
        // While the journal moves, the clouds that it moves to are a later group.
        JournalQuorum.Group journal = requireNonNull(JournalQuorum.stored(catalog)).groups().reversed().stream()
                .filter(group -> group.clouds().stream().allMatch(cloud -> CloudRecord.find(catalog, cloud) != null))
                .findFirst()
                .orElseThrow();
        return new LastSettings(pools, journal.clouds(), given.escrow() && !CatalogKits.anyLive(catalog));
    }

    /// The configured pool of that name, or else the default one.
    private PoolConfig closest(String name) {
        return given.pools().stream()
                .filter(pool -> pool.name().equals(name))
                .findFirst()
                .orElse(given.pools().getFirst());
    }

    private static List<String> inGivenOrder(List<String> given, List<String> stored) {
        return Stream.concat(given.stream().filter(stored::contains), stored.stream())
                .distinct()
                .toList();
    }

    private static List<String> names(List<PoolConfig> pools) {
        return Lists.transform(pools, PoolConfig::name);
    }

    private static <T> List<T> without(List<T> all, List<T> excluded) {
        return all.stream().filter(each -> !excluded.contains(each)).toList();
    }
}
