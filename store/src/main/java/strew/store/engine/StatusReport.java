package strew.store.engine;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import strew.store.StoreStatus;
import strew.store.Words;
import strew.store.catalog.Snapshot;
import strew.store.catalog.View;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.journal.log.JournalQuorum;
import strew.store.objects.ObjectRows;
import strew.store.pack.PackRows;
import strew.store.pack.Spool;
import strew.store.pool.Pool;
import strew.store.setup.ConfigCheck;

/// Sums up a store from its tallies, so that it takes no longer for a large one.
final class StatusReport {
    private static final long MIB = 1 << 20;

    private StatusReport() {}

    static StoreStatus of(Parts parts, Spool spool, List<String> otherWarnings) {
        try (Snapshot catalog = parts.catalog().snapshot()) {
            return of(parts, spool, catalog, PackHealth.of(catalog, parts.pools(), spool), otherWarnings);
        }
    }

    static StoreStatus of(Parts parts, Spool spool, View catalog, PackHealth health, List<String> otherWarnings) {
        Map<String, Long> stored = new HashMap<>();
        long packs = 0;
        long degraded = 0;
        for (PackRows.Tally tally : PackRows.tallies(catalog)) {
            Pool pool = parts.pools().withId(tally.pool());
            for (int i = 0; i < pool.n(); i++) {
                stored.merge(pool.clouds().get(i).name(), (tally.held() >>> i & 1) * tally.bytes(), Long::sum);
            }
            packs += tally.livePacks();
            degraded += Long.bitCount(tally.held() & pool.upMask()) < pool.n() ? tally.livePacks() : 0;
        }
        List<String> warnings = warnings(parts, spool, health);
        warnings.addAll(otherWarnings);
        return new StoreStatus(
                catalog.tally(ObjectRows.COUNT),
                catalog.tally(ObjectRows.BYTES),
                stored.values().stream().mapToLong(Long::longValue).sum(),
                packs,
                degraded,
                parts.clouds().all().stream()
                        .map(cloud -> new StoreStatus.CloudStatus(
                                cloud.name(), cloud.up(), stored.getOrDefault(cloud.name(), 0L), cloud.problem()))
                        .toList(),
                parts.pools().all().stream()
                        .map(pool -> describe(parts, pool, health))
                        .toList(),
                parts.keySources().status(),
                parts.cluster().gateways(),
                warnings);
    }

    private static StoreStatus.PoolStatus describe(Parts parts, Pool pool, PackHealth health) {
        CollusionLimit secrecy = CollusionLimit.of(pool, ConfigCheck.escrowThreshold(parts.config()));
        return new StoreStatus.PoolStatus(
                pool.name(),
                pool.clouds().stream().map(TrackedCloud::name).toList(),
                pool.k(),
                pool.scheme().name(),
                pool.scheme().blowUp(),
                secrecy.clouds(),
                secrecy.explanation(),
                pool.keySourceName(),
                requireNonNull(health.spareClouds().get(pool.name())));
    }

    private static List<String> warnings(Parts parts, Spool spool, PackHealth health) {
        List<String> warnings = new ArrayList<>();
        JournalQuorum quorum = parts.journal().quorum();
        String problem = parts.ledger().problem();
        if (parts.ledger().readOnly()) {
            warnings.add(
                    "This gateway was recovered read-only: it shows the store as it was then, and changes nothing.");
        } else if (!quorum.test(CloudSet.namesUp(parts.clouds().all()))) {
            warnings.add("Writes are refused until %s are up.".formatted(quorum.describe()));
        } else if (problem != null) {
            warnings.add("Writes are failing. " + problem);
        }
        if (health.lost() > 0) {
            warnings.add("Too few clouds hold %s: `strew scrub` names the objects that cannot be read."
                    .formatted(Words.count(health.lost(), "pack")));
        }
        if (health.withoutSpare() > 0) {
            warnings.add(
                    "The clouds hold no spare blob of %s. Until repair, this gateway's spool keeps %,d MiB of spares, and may keep %,d."
                            .formatted(
                                    Words.count(health.withoutSpare(), "pack"),
                                    Math.ceilDiv(spool.used(), MIB),
                                    Math.ceilDiv(spool.limit(), MIB)));
        }
        return warnings;
    }
}
