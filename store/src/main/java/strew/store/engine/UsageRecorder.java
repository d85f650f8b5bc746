package strew.store.engine;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.StoreStatus;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.jobs.JobRunner;
import strew.store.journal.log.JournalQuorum;
import strew.store.pack.PackWriter;
import strew.store.pack.Packs;
import strew.store.pool.Pool;
import strew.store.runtime.Loop;
import strew.store.runtime.MemoryBudget;
import strew.store.usage.Meters;
import strew.store.usage.ObjectTraffic;
import strew.store.usage.Sample;
import strew.store.usage.Totals;
import strew.store.usage.UsageHistory;
import strew.store.usage.Vitals;

/// Reads a running store's counters and tallies, and enters them in the books every minute and on closing.
final class UsageRecorder implements Meters, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(UsageRecorder.class);
    private static final Duration REST = Duration.ofMinutes(1);

    private final Parts parts;
    private final ObjectTraffic flow;
    private final MemoryBudget budget;
    private final JobRunner jobs;
    private final Packs packs;
    private final UsageHistory history;
    private final long opened;
    private final Loop loop;
    private volatile boolean started;
    private volatile @Nullable Vitals last;

    UsageRecorder(Parts parts, ObjectTraffic flow, MemoryBudget budget, JobRunner jobs, Packs packs) {
        this.packs = packs;
        this.parts = parts;
        this.flow = flow;
        this.budget = budget;
        this.jobs = jobs;
        this.history = new UsageHistory(parts.catalog(), parts.ledger().maintenance()::shipsHere);
        this.opened = parts.host().nanoTime();
        this.loop = new Loop(parts.host(), "bookkeeper", this::enter);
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
                    packs.spool().used());
        }
    }

    private Vitals measure() {
        PackHealth health;
        StoreStatus status;
        try (var catalog = parts.catalog().snapshot()) {
            health = PackHealth.of(catalog, parts.pools(), packs.spool());
            status = StatusReport.of(parts, packs.spool(), catalog, health, List.of());
        }
        return new Vitals(
                status,
                totals(),
                health.owed(),
                history.owing(health.owed() > 0, parts.host().now()),
                health.lost(),
                health.spareClouds(),
                refusals(),
                jobs.scheduledFailures(),
                budget.used(),
                parts.config().tuning().memoryBudget(),
                health.withoutSpare(),
                packs.spool().used());
    }

    @Override
    public List<Sample> history() {
        List<Sample> samples = new ArrayList<>(history.history());
        Sample now = sample(StatusReport.of(parts, packs.spool(), List.of()));
        samples.removeIf(sample -> !sample.time().isBefore(now.time()));
        samples.add(now);
        return samples;
    }

    @Override
    public Totals lastDays(int days) {
        return history.lastDays(days, totals(), parts.host().now());
    }

    private Duration enter() {
        Vitals vitals = measure();
        last = vitals;
        history.enter(vitals.totals(), sample(vitals.status()));
        return REST;
    }

    private Sample sample(StoreStatus status) {
        return new Sample(
                parts.host().now().truncatedTo(ChronoUnit.SECONDS),
                status.objects(),
                status.logicalBytes(),
                status.storedBytes());
    }

    private Totals totals() {
        return flow.totals(
                parts.host().since(opened).toMillis(),
                parts.clouds().all().stream().collect(Collectors.toMap(TrackedCloud::name, TrackedCloud::traffic)));
    }

    private List<String> refusals() {
        if (parts.ledger().readOnly()) {
            return List.of("This gateway was recovered read-only.");
        }
        List<String> refusals = new ArrayList<>();
        JournalQuorum quorum = parts.journal().quorum();
        String problem = parts.ledger().problem();
        if (!quorum.test(CloudSet.namesUp(parts.clouds().all()))) {
            refusals.add("The journal needs %s.".formatted(quorum.describe()));
        } else if (problem != null) {
            refusals.add(problem);
        }
        for (Pool pool : parts.pools().all()) {
            int taking = Packs.writableClouds(pool);
            if (taking < pool.writeQuorum()) {
                refusals.add(pool.needs(pool.writeQuorum()) + " to take writes.");
            } else if (taking == pool.k() && packs.wantsSpare(pool)) {
                String lack = packs.spool().lackOfRoom(parts.config().tuning().packBytes());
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
