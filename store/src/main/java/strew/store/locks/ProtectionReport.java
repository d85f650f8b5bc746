package strew.store.locks;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.Plurals;
import strew.store.Protection;
import strew.store.catalog.View;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.journal.log.JournalQuorum;
import strew.store.pack.LockedGarbage;
import strew.store.pack.PackRows;
import strew.store.pool.Pool;
import strew.store.pool.Pools;

/// Tells how far the locks protect the store, from the tallies and one row a cloud.
///
/// A pack is protected when k of its blobs are locked, and the journal when its locked clouds overlap every quorum.
public final class ProtectionReport {
    private static final Duration MONTH = Duration.ofDays(30);

    private final View catalog;
    private final List<TrackedCloud> clouds;
    private final Pools pools;
    private final JournalQuorum quorum;
    private final List<PackRows.Tally> tallies;
    private final Map<TrackedCloud, CloudDates> dates = new LinkedHashMap<>();

    private ProtectionReport(View catalog, List<TrackedCloud> clouds, Pools pools, JournalQuorum quorum) {
        this.catalog = catalog;
        this.clouds = clouds;
        this.pools = pools;
        this.quorum = quorum;
        this.tallies = PackRows.tallies(catalog);
        clouds.stream()
                .map(cloud -> CloudDates.of(catalog, cloud))
                .filter(Objects::nonNull)
                .forEach(own -> dates.put(own.cloud(), own));
    }

    /// `failures` says why renewal last failed for a cloud.
    public static Protection of(
            View catalog,
            List<TrackedCloud> clouds,
            Pools pools,
            JournalQuorum quorum,
            Function<TrackedCloud, List<String>> failures) {
        return clouds.stream().anyMatch(TrackedCloud::versioned)
                ? new ProtectionReport(catalog, clouds, pools, quorum).build(failures)
                : Protection.OFF;
    }

    private Protection build(Function<TrackedCloud, List<String>> failures) {
        List<Protection.CloudLocks> each = clouds.stream()
                .filter(TrackedCloud::versioned)
                .map(cloud -> describe(cloud, failures.apply(cloud)))
                .toList();
        if (dates.isEmpty()) {
            return new Protection(Protection.State.OFF, null, null, each);
        }
        List<String> tooFew = tooFewClouds();
        if (!tooFew.isEmpty()) {
            return new Protection(
                    Protection.State.UNPROTECTED,
                    null,
                    "Too few clouds have `lock`. " + String.join(" ", tooFew),
                    each);
        }
        if (exposed(CloudDates::keepsPromise).isEmpty()) {
            return new Protection(Protection.State.PROTECTED, until(), null, each);
        }
        List<String> exposed = exposed((own, date) -> own.beginning() || own.keepsPromise(date));
        return exposed.isEmpty()
                ? new Protection(
                        Protection.State.LOCKING,
                        until(),
                        "The locks are being set on what the store already holds.",
                        each)
                : new Protection(
                        Protection.State.UNPROTECTED,
                        until(),
                        "Too few clouds have %s locked as far ahead as `lock` asks."
                                .formatted(String.join(" and ", exposed)),
                        each);
    }

    private List<String> tooFewClouds() {
        List<String> reasons = new ArrayList<>();
        for (Pool pool : pools.all()) {
            long locked = pool.clouds().stream().filter(dates::containsKey).count();
            if (locked < pool.k()) {
                reasons.add("Pool %s needs it on %d of its clouds, and has it on %d."
                        .formatted(pool.name(), pool.k(), locked));
            }
        }
        for (JournalQuorum.Group group : quorum.groups()) {
            int needed = group.clouds().size() - group.needed() + 1;
            int locked = group.among(names(_ -> true));
            if (group.needed() > 0 && locked < needed) {
                reasons.add("The journal needs it on %d of its clouds, and has it on %d.".formatted(needed, locked));
            }
        }
        return reasons;
    }

    /// What too few clouds have locked until a date that will `suffice`. Packs that are lost anyway do not count.
    private List<String> exposed(BiPredicate<CloudDates, Long> suffice) {
        long packs = 0;
        for (PackRows.Tally tally : tallies) {
            Pool pool = pools.withId(tally.pool());
            long locked = pool.mask(share -> {
                CloudDates own = dates.get(pool.clouds().get(share));
                return own != null && suffice.test(own, own.packs());
            });
            if (Long.bitCount(tally.held()) >= pool.k() && Long.bitCount(tally.held() & locked) < pool.k()) {
                packs += tally.livePacks();
            }
        }
        List<String> exposed = new ArrayList<>();
        if (packs > 0) {
            exposed.add(Plurals.count(packs, "pack"));
        }
        if (!quorum.overlappedBy(names(own -> suffice.test(own, own.journal())))) {
            exposed.add("the journal");
        }
        return exposed;
    }

    private @Nullable Instant until() {
        return dates.values().stream()
                .flatMap(own -> Stream.of(own.packs(), own.journal()).filter(date -> date > own.now()))
                .sorted(Comparator.reverseOrder())
                .filter(candidate -> exposed((_, date) -> date >= candidate).isEmpty())
                .findFirst()
                .map(Instant::ofEpochMilli)
                .orElse(null);
    }

    private Set<String> names(Predicate<CloudDates> wanted) {
        return dates.values().stream()
                .filter(wanted)
                .map(own -> own.cloud().name())
                .collect(Collectors.toSet());
    }

    private Protection.CloudLocks describe(TrackedCloud cloud, List<String> failures) {
        CloudDates own = dates.get(cloud);
        LockedGarbage garbage = LockedGarbage.on(catalog, cloud.name());
        return new Protection.CloudLocks(
                cloud.name(),
                cloud.config().lock(),
                own == null ? Protection.Renewal.OFF : own.renewal(),
                own == null ? null : date(own.all()),
                own == null ? null : problem(own, failures),
                cloud.markerCovered(),
                own == null
                        ? 0
                        : liveBlobs(cloud)
                                * MONTH.toDays()
                                / own.period().generation().toDays(),
                garbage.bytes(),
                garbage.otherBytes(),
                date(garbage.until()));
    }

    private static @Nullable String problem(CloudDates own, List<String> failures) {
        TrackedCloud cloud = own.cloud();
        Instant end = date(own.all());
        String finding = switch (own.renewal()) {
            case LATE -> "Renewal of the locks on cloud %s is late: they end at %s.".formatted(cloud.name(), end);
            case LAPSED ->
                "Cloud %s holds needed blobs that have no lock%s."
                        .formatted(cloud.name(), end == null ? "" : ": it ended at " + end);
            default -> null;
        };
        if (finding == null) {
            return null;
        }
        return cloud.up()
                ? String.join(" ", Iterables.concat(List.of(finding), failures))
                : finding + CloudSet.describeDown(List.of(cloud));
    }

    private long liveBlobs(TrackedCloud cloud) {
        return tallies.stream()
                .filter(tally -> {
                    int share = pools.withId(tally.pool()).clouds().indexOf(cloud);
                    return share >= 0 && (tally.held() >>> share & 1) != 0;
                })
                .mapToLong(PackRows.Tally::livePacks)
                .sum();
    }

    private static @Nullable Instant date(long millis) {
        return millis == 0 ? null : Instant.ofEpochMilli(millis);
    }
}
