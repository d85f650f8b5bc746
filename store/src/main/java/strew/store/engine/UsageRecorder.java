package strew.store.engine;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.StoreStatus;
import strew.store.catalog.Catalog;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.config.Tuning;
import strew.store.jobs.Scheduler;
import strew.store.journal.Ledger;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalQuorum;
import strew.store.objects.OlderCounts;
import strew.store.pack.Pack;
import strew.store.pack.PackBlob;
import strew.store.pack.PackRows;
import strew.store.pack.PackWriter;
import strew.store.pack.Packs;
import strew.store.pool.Pool;
import strew.store.pool.Pools;
import strew.store.repair.LastScrub;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;
import strew.store.runtime.MemoryBudget;
import strew.store.usage.BilledBytes;
import strew.store.usage.Meters;
import strew.store.usage.ObjectTraffic;
import strew.store.usage.Sample;
import strew.store.usage.StoreClock;
import strew.store.usage.Totals;
import strew.store.usage.UsageHistory;
import strew.store.usage.Vitals;

/// Reads a running store's counters and tallies, and enters them in its history every minute and on closing.
final class UsageRecorder implements Meters, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(UsageRecorder.class);
    private static final Duration REST = Duration.ofMinutes(1);

    private final Host host;
    private final Ledger ledger;
    private final CloudSet clouds;
    private final JournalClouds journal;
    private final Pools pools;
    private final Packs packs;
    private final Tuning tuning;
    private final MemoryBudget budget;
    private final ObjectTraffic traffic;
    private final StatusReport report;
    private final Scheduler scheduler;
    private final StoreClock clock;
    private final UsageHistory history;
    private final long opened;
    private final Loop loop;
    private volatile boolean started;
    private volatile @Nullable Vitals last;

    UsageRecorder(
            Host host,
            Ledger ledger,
            Catalog catalog,
            CloudSet clouds,
            JournalClouds journal,
            Pools pools,
            Packs packs,
            Tuning tuning,
            MemoryBudget budget,
            ObjectTraffic traffic,
            StatusReport report,
            Scheduler scheduler,
            StoreClock clock) {
        this.host = host;
        this.ledger = ledger;
        this.clouds = clouds;
        this.journal = journal;
        this.pools = pools;
        this.packs = packs;
        this.tuning = tuning;
        this.budget = budget;
        this.traffic = traffic;
        this.report = report;
        this.scheduler = scheduler;
        this.clock = clock;
        this.history = new UsageHistory(catalog, ledger.maintenance()::shipsHere);
        this.opened = host.nanoTime();
        this.loop = new Loop(host, "usage", this::enter);
    }

    void start() {
        started = true;
        loop.start();
    }

    /// While the catalog cannot be read, a monitor gets the last figures, and why writes fail.
    @Override
    public Vitals vitals() {
        try {
            Vitals now = measure();
            last = now;
            return now;
        } catch (StoreException e) {
            Vitals was = last;
            if (was == null) {
                throw e;
            }
            return new Vitals(
                    was.status(),
                    totals(),
                    was.debtPacks(),
                    was.debtSince(),
                    was.lostPacks(),
                    was.spareClouds(),
                    List.of(e.getMessage()),
                    was.failedJobs(),
                    budget.used(),
                    was.memoryBudget(),
                    was.packsWithoutSpare(),
                    packs.spool().used(),
                    was.clockDoubt());
        }
    }

    private Vitals measure() {
        PackHealth health;
        StoreStatus status;
        try (var catalog = ledger.localSnapshot()) {
            health = PackHealth.of(catalog, pools, packs.spool());
            status = report.of(catalog, health, List.of());
        }
        return new Vitals(
                status,
                totals(),
                health.owed(),
                history.repairOwedSince(health.owed() > 0, host.now()),
                health.lost(),
                health.spareClouds(),
                refusals(),
                scheduler.warnings(),
                budget.used(),
                tuning.memoryBudget(),
                health.withoutSpare(),
                packs.spool().used(),
                clockDoubt());
    }

    /// After a sleep the providers' last answers are stale, so a new doubt is not reported before they have been asked.
    private @Nullable String clockDoubt() {
        Vitals was = last;
        if (clock.doubt() != null && (was == null || was.clockDoubt() == null)) {
            clouds.probeAll();
        }
        return clock.doubt();
    }

    @Override
    public List<Sample> history() {
        List<Sample> samples = new ArrayList<>(history.history());
        Sample now = sample(report.now(List.of()));
        samples.removeIf(sample -> !sample.time().isBefore(now.time()));
        samples.add(now);
        return samples;
    }

    @Override
    public boolean anyPackLost() {
        PackHealth health = PackHealth.of(ledger.local(), pools, packs.spool());
        return health.lost() + health.unneeded() > 0;
    }

    @Override
    public long olderVersions() {
        return OlderCounts.inAllBuckets(ledger.local());
    }

    @Override
    public @Nullable Instant lastScrub() {
        return LastScrub.in(ledger.local());
    }

    @Override
    public Totals lastDays(int days) {
        return history.lastDays(days, totals(), host.now());
    }

    @Override
    public Map<String, BilledBytes> billedBytes() {
        Map<String, Long> inClass = storedInClass();
        long checkpoint = ledger.checkpointBytes();
        return clouds.all().stream()
                .collect(Collectors.toMap(
                        TrackedCloud::name,
                        cloud -> new BilledBytes(
                                inClass.getOrDefault(cloud.name(), 0L),
                                cloud.reserve().heldBytes() + (cloud.config().journal() ? checkpoint : 0))));
    }

    private Map<String, Long> storedInClass() {
        Map<String, Long> stored = new HashMap<>();
        if (clouds.all().stream().allMatch(cloud -> cloud.config().tariff().dataClass() == null)) {
            return stored;
        }
        try (var catalog = ledger.localSnapshot()) {
            for (Pack pack : PackRows.all(catalog)) {
                for (TrackedCloud cloud : clouds.all()) {
                    PackBlob blob = packs.heldOn(cloud, pack);
                    if (blob != null && blob.inClass()) {
                        stored.merge(cloud.name(), (long) pack.length(), Long::sum);
                    }
                }
            }
        }
        return stored;
    }

    private Duration enter() {
        Vitals vitals = measure();
        last = vitals;
        history.record(vitals.totals(), sample(vitals.status()));
        return REST;
    }

    private Sample sample(StoreStatus status) {
        return new Sample(
                host.now().truncatedTo(ChronoUnit.SECONDS),
                status.objects(),
                status.logicalBytes(),
                status.storedBytes());
    }

    private Totals totals() {
        return traffic.totals(
                host.since(opened).toMillis(),
                clouds.all().stream().collect(Collectors.toMap(TrackedCloud::name, TrackedCloud::traffic)));
    }

    private List<String> refusals() {
        if (ledger.readOnly()) {
            return List.of("This gateway was recovered read-only.");
        }
        List<String> refusals = new ArrayList<>();
        JournalQuorum quorum = journal.quorum();
        String problem = ledger.problem();
        if (!quorum.test(CloudSet.namesUp(clouds.all()))) {
            refusals.add("The journal needs %s.".formatted(quorum.describe()));
        } else if (problem != null) {
            refusals.add(problem);
        }
        for (Pool pool : pools.all()) {
            int taking = Packs.writableClouds(pool);
            if (taking < pool.writeQuorum()) {
                refusals.add(pool.needs(pool.writeQuorum()) + " to take writes.");
            } else if (taking == pool.k() && packs.wantsSpare(pool)) {
                String lack = packs.spool().lackOfRoom(tuning.packBytes());
                if (lack != null) {
                    refusals.add(PackWriter.needsWithoutSpool(pool, lack) + ".");
                }
            }
        }
        return refusals;
    }

    @Override
    public void close() {
        loop.close();
        try {
            if (started) {
                enter();
            }
        } catch (StoreException e) {
            LOG.warn("The last minute's figures are not saved. {}", e.getMessage());
        }
    }
}
