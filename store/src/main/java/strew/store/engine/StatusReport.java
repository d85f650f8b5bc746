package strew.store.engine;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import strew.store.Plurals;
import strew.store.Protection;
import strew.store.StoreStatus;
import strew.store.catalog.Snapshot;
import strew.store.catalog.View;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.cluster.Cluster;
import strew.store.config.StoreConfig;
import strew.store.journal.Ledger;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalQuorum;
import strew.store.keysource.KeySources;
import strew.store.locks.LockRenewal;
import strew.store.locks.ProtectionReport;
import strew.store.objects.BucketAdvice;
import strew.store.objects.ObjectRows;
import strew.store.pack.Indexer;
import strew.store.pack.PackRows;
import strew.store.pack.Spool;
import strew.store.pool.Pool;
import strew.store.pool.Pools;
import strew.store.setup.ConfigCheck;
import strew.store.setup.KeyringManager;
import strew.store.setup.SharedPackages;

/// Sums up a store from its tallies, so that it takes no longer for a large one.
final class StatusReport {
    private static final long MIB = 1 << 20;

    private final StoreConfig config;
    private final Ledger ledger;
    private final Cluster cluster;
    private final CloudSet clouds;
    private final JournalClouds journal;
    private final KeyringManager keys;
    private final KeySources keySources;
    private final Pools pools;
    private final Spool spool;
    private final LockRenewal lockRenewal;

    StatusReport(
            StoreConfig config,
            Ledger ledger,
            Cluster cluster,
            CloudSet clouds,
            JournalClouds journal,
            KeyringManager keys,
            KeySources keySources,
            Pools pools,
            Spool spool,
            LockRenewal lockRenewal) {
        this.config = config;
        this.ledger = ledger;
        this.cluster = cluster;
        this.clouds = clouds;
        this.journal = journal;
        this.keys = keys;
        this.keySources = keySources;
        this.pools = pools;
        this.spool = spool;
        this.lockRenewal = lockRenewal;
    }

    StoreStatus now(List<String> otherWarnings) {
        try (Snapshot catalog = cluster.catalog().snapshot()) {
            return of(catalog, PackHealth.of(catalog, pools, spool), otherWarnings);
        }
    }

    StoreStatus of(View catalog, PackHealth health, List<String> otherWarnings) {
        Map<String, Long> stored = new HashMap<>();
        long packs = 0;
        long degraded = 0;
        for (PackRows.Tally tally : PackRows.tallies(catalog)) {
            Pool pool = pools.withId(tally.pool());
            for (int i = 0; i < pool.n(); i++) {
                stored.merge(pool.clouds().get(i).name(), (tally.held() >>> i & 1) * tally.bytes(), Long::sum);
            }
            packs += tally.livePacks();
            degraded += Long.bitCount(tally.held() & pool.upMask()) < pool.n() ? tally.livePacks() : 0;
        }
        List<String> warnings = warnings(health);
        warnings.addAll(otherWarnings);
        return new StoreStatus(
                catalog.tally(ObjectRows.COUNT),
                catalog.tally(ObjectRows.BYTES),
                stored.values().stream().mapToLong(Long::longValue).sum(),
                packs,
                degraded - health.unneeded(),
                clouds.all().stream()
                        .map(cloud -> new StoreStatus.CloudStatus(
                                cloud.name(),
                                cloud.up(),
                                cloud.condition(),
                                stored.getOrDefault(cloud.name(), 0L),
                                cloud.problem()))
                        .toList(),
                pools.all().stream().map(pool -> describe(pool, health)).toList(),
                keySources.status(),
                cluster.gateways(),
                // A read-only copy renews nothing, and its dates are the past's.
                ledger.readOnly()
                        ? Protection.OFF
                        : ProtectionReport.of(catalog, clouds.all(), pools, journal.quorum(), lockRenewal::problems),
                warnings);
    }

    private StoreStatus.PoolStatus describe(Pool pool, PackHealth health) {
        CollusionLimit secrecy = CollusionLimit.of(pool, ConfigCheck.escrowThreshold(config));
        return new StoreStatus.PoolStatus(
                pool.name(),
                pool.clouds().stream().map(TrackedCloud::name).toList(),
                pool.k(),
                pool.scheme().name(),
                pool.scheme().blowUp(),
                secrecy.clouds(),
                secrecy.explanation(),
                pool.keySourceName(),
                requireNonNull(health.spareClouds().get(pool.name())),
                writable(pool));
    }

    private boolean writable(Pool pool) {
        Set<String> working = clouds.all().stream()
                .filter(cloud -> cloud.problem() == null)
                .map(TrackedCloud::name)
                .collect(Collectors.toSet());
        return !ledger.readOnly()
                && journal.quorum().test(working)
                && pool.clouds().stream()
                                .filter(cloud -> working.contains(cloud.name()))
                                .count()
                        >= pool.writeQuorum()
                && keySources.status().stream()
                        .allMatch(source -> source.up() || !source.name().equals(pool.keySourceName()));
    }

    /// What is unfinished or wasteful in the store's set-up. Monitors do not ask for these, since they raise no alert.
    List<String> advice() {
        List<String> advice = new ArrayList<>();
        if (journal.quorum().groups().size() > 1) {
            advice.add("The journal is moving to other clouds, and until then needs %s."
                    .formatted(journal.quorum().describe()));
        }
        keys.advice().ifPresent(advice::add);
        config.pools().stream()
                .flatMap(pool -> SharedPackages.describe(pool, config.pools()).stream())
                .findFirst()
                .ifPresent(harm -> advice.add(harm + " Move the buckets of one to a pool with another scheme."));
        if (Indexer.incomplete(ledger.local())) {
            advice.add("Some packs' tables could not be read since the recovery: their objects are unavailable.");
        }
        advice.addAll(BucketAdvice.all(ledger.local()));
        return advice;
    }

    private List<String> warnings(PackHealth health) {
        List<String> warnings = new ArrayList<>();
        JournalQuorum quorum = journal.quorum();
        String problem = ledger.problem();
        if (ledger.readOnly()) {
            warnings.add(
                    "This gateway was recovered read-only: it shows the store as it was then, and changes nothing.");
        } else if (!quorum.test(CloudSet.namesUp(clouds.all()))) {
            warnings.add("Writes are refused until %s are up.".formatted(quorum.describe()));
        } else if (problem != null) {
            warnings.add("Writes are failing. " + problem);
        }
        if (health.lost() > 0) {
            warnings.add("Too few clouds hold %s: `strew scrub` names the objects that cannot be read."
                    .formatted(Plurals.count(health.lost(), "pack")));
        }
        if (health.withoutSpare() > 0) {
            warnings.add(
                    "The clouds hold no spare blob of %s. Until repair, this gateway's spool keeps %,d MiB of spares, and may keep %,d."
                            .formatted(
                                    Plurals.count(health.withoutSpare(), "pack"),
                                    Math.ceilDiv(spool.used(), MIB),
                                    Math.ceilDiv(spool.limit(), MIB)));
        }
        return warnings;
    }
}
