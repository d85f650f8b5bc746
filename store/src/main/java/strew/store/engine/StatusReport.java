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
import strew.store.clouds.Member;
import strew.store.clouds.Members;
import strew.store.journal.Quorum;
import strew.store.layout.ConfigCheck;
import strew.store.names.ObjectRows;
import strew.store.pack.PackRows;
import strew.store.pack.Spool;
import strew.store.pool.Pool;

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
                stored.merge(pool.members().get(i).name(), (tally.held() >>> i & 1) * tally.bytes(), Long::sum);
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
                parts.members().all().stream()
                        .map(member -> new StoreStatus.CloudStatus(
                                member.name(), member.up(), stored.getOrDefault(member.name(), 0L), member.problem()))
                        .toList(),
                parts.pools().all().stream()
                        .map(pool -> describe(parts, pool, health))
                        .toList(),
                parts.keySources().status(),
                parts.cluster().gateways(),
                warnings);
    }

    private static StoreStatus.PoolStatus describe(Parts parts, Pool pool, PackHealth health) {
        Secrecy secrecy = Secrecy.of(pool, ConfigCheck.escrowThreshold(parts.config()));
        return new StoreStatus.PoolStatus(
                pool.name(),
                pool.members().stream().map(Member::name).toList(),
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
        Quorum quorum = parts.journal().quorum();
        String problem = parts.ledger().problem();
        if (parts.ledger().readOnly()) {
            warnings.add(
                    "This gateway was recovered read-only: it shows the store as it was then, and changes nothing.");
        } else if (!quorum.test(Members.namesUp(parts.members().all()))) {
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
