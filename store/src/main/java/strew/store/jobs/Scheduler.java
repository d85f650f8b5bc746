package strew.store.jobs;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.Maintenance;
import strew.store.Plurals;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.admin.JobLog;
import strew.store.catalog.Key;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.config.Schedule;
import strew.store.journal.Ledger;
import strew.store.repair.DeepReads;
import strew.store.runtime.Host;
import strew.store.usage.Ages;

/// Runs scrub and collection when they are due, inside the time window and the month's download budget.
public final class Scheduler {
    private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
    private static final Key KEY = Table.SETTING.key().with("schedule");
    private static final Duration LONGEST_REST = Duration.ofMinutes(10);
    private static final Duration RETRY = Duration.ofHours(1);
    private static final int MOST_SETBACKS = 10;
    // Each scheduled scrub reads enough that every blob is read about this often.
    private static final Duration DEEP_CYCLE = Duration.ofDays(90);

    /// One job: when it last ended well, when it was last tried, and its warning, or "".
    ///
    /// @param setbacks rises when it does not finish, and falls when it does
    record Run(long succeeded, long tried, String warning, int setbacks) {}

    /// `downloaded` counts the scheduled jobs' bytes in `month`.
    @StoredRecord(version = 1)
    record State(Run scrub, Run collection, String month, long downloaded) {}

    private final Host host;
    private final Ledger ledger;
    private final Ages ages;
    private final PackJobs jobs;
    private final CatalogJobLog log;
    private final Schedule schedule;

    public Scheduler(Host host, Ledger ledger, Ages ages, PackJobs jobs, CatalogJobLog log, Schedule schedule) {
        this.host = host;
        this.ledger = ledger;
        this.ages = ages;
        this.jobs = jobs;
        this.log = log;
        this.schedule = schedule;
    }

    /// By the job's name.
    public Map<String, String> warnings() {
        State state = ledger.local().read(KEY, State.class);
        return state == null
                ? Map.of()
                : Maps.filterValues(
                        ImmutableMap.of(
                                "scrub",
                                state.scrub().warning(),
                                "collection",
                                state.collection().warning()),
                        text -> !text.isEmpty());
    }

    /// A job that was asked for has ended well, so what a scheduled one said before no longer holds.
    void clearWarning(boolean scrub) {
        update(state -> new State(
                quiet(state.scrub(), scrub), quiet(state.collection(), !scrub), state.month(), state.downloaded()));
    }

    private static Run quiet(Run run, boolean cleared) {
        return cleared ? new Run(run.succeeded(), run.tried(), "", run.setbacks()) : run;
    }

    public Duration step() {
        update(state -> state);
        ledger.commitChangeLocally(ages.clock()::journal);
        ages.prune();
        if (due(state().collection(), schedule.collectEvery())) {
            Run run = attempt("collection", state().collection(), this::collect);
            update(state -> new State(state.scrub(), run, state.month(), state.downloaded()));
        }
        if (due(state().scrub(), schedule.scrubEvery())) {
            Run run = attempt("scrub", state().scrub(), this::scrub);
            update(state -> new State(run, state.collection(), state.month(), state.downloaded()));
        }
        return Stream.of(LONGEST_REST, schedule.scrubEvery(), schedule.collectEvery())
                .filter(Duration::isPositive)
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    private String collect() {
        double weight = jobs.rewritingWeight();
        Maintenance.CollectReport report = log.record(
                JobLog.SCHEDULE,
                ImmutableMap.of("kind", "gc"),
                job -> jobs.collect(
                        new Maintenance.CollectOptions(schedule.grace(), false),
                        (long) (allowance() / weight),
                        new Metered(job, weight)));
        return String.join(" ", report.problems());
    }

    private String scrub() {
        double wanted = Math.min(1, (double) schedule.scrubEvery().toMillis() / DEEP_CYCLE.toMillis());
        // A scrub that does not fit the window reads less until it does.
        double part = 1.0 / (1 << state().scrub().setbacks());
        // Half of the budget at most, so that collection has something left for the rest of the month.
        DeepReads deep = jobs.planScrub(wanted * part, allowance() / 2.0 * part);
        // Repair ignores the download budget: safety comes before cost.
        Maintenance.ScrubReport report = log.record(
                JobLog.SCHEDULE,
                ImmutableMap.of("kind", "scrub", "deep", wanted * part, "repair", true),
                job -> jobs.scrub(deep, true, lost -> job.add(JobLog.LOST, lost), new Metered(job, deep.weight())));
        return report.lostObjects() > 0
                ? Plurals.count(report.lostObjects(), "object") + " cannot be repaired: see `strew scrub`."
                : String.join(" ", report.uncheckedClouds());
    }

    private Run attempt(String name, Run last, Supplier<String> job) {
        long now = host.now().toEpochMilli();
        try {
            String finding = job.get();
            LOG.info("The scheduled {} has ended. {}", name, finding);
            return new Run(
                    now,
                    now,
                    finding.isEmpty() ? "" : "The last scheduled " + name + " says: " + finding,
                    Math.max(0, last.setbacks() - 1));
        } catch (StoreException e) {
            LOG.warn("The scheduled {} did not finish. {}", name, e.getMessage());
            return new Run(
                    last.succeeded(),
                    now,
                    "The last scheduled " + name + " did not finish. At that time: " + e.getMessage(),
                    Math.min(MOST_SETBACKS, last.setbacks() + 1));
        }
    }

    private boolean due(Run run, Duration every) {
        Duration retry = Comparators.min(every, RETRY);
        return every.isPositive() && inWindow() && passed(run.succeeded(), every) && passed(run.tried(), retry);
    }

    /// A time that is well in the future says nothing of when the job ran, so it does not hold the job back.
    private boolean passed(long since, Duration wait) {
        Duration age = Duration.ofMillis(host.now().toEpochMilli() - since);
        return age.compareTo(wait) >= 0 || age.negated().compareTo(Comparators.min(wait, RETRY)) > 0;
    }

    private boolean inWindow() {
        Schedule.Window window = schedule.window();
        return window == null || window.contains(host.now());
    }

    private long allowance() {
        return Math.max(0, schedule.monthlyDownloadBytes() - state().downloaded());
    }

    private State state() {
        return requireNonNull(ledger.local().read(KEY, State.class));
    }

    private void update(UnaryOperator<State> change) {
        Instant now = host.now();
        String month = YearMonth.from(now.atZone(ZoneOffset.UTC)).toString();
        Run never = new Run(now.toEpochMilli(), now.toEpochMilli(), "", 0);
        ledger.commitChangeLocally(transaction -> {
            State was =
                    Objects.requireNonNullElse(transaction.read(KEY, State.class), new State(never, never, month, 0));
            long downloaded = was.month().equals(month) ? was.downloaded() : 0;
            transaction.put(KEY, change.apply(new State(was.scrub(), was.collection(), month, downloaded)));
        });
    }

    /// Charges a job's estimates before it downloads, so that a crash cannot spend twice, and stops it with the window.
    private final class Metered implements Progress {
        private final Progress job;
        private final double weight;

        Metered(Progress job, double weight) {
            this.job = job;
            this.weight = weight;
        }

        @Override
        public void step(String step, long done, long total) {
            if (!inWindow()) {
                throw StoreException.refused("Its time window ended while it was %s.", step);
            }
            job.step(step, done, total);
        }

        @Override
        public void found(Object soFar) {
            job.found(soFar);
        }

        @Override
        public void estimate(long downloadBytes) {
            job.estimate(downloadBytes);
            long charge = (long) (downloadBytes * weight);
            update(state -> new State(state.scrub(), state.collection(), state.month(), state.downloaded() + charge));
        }
    }
}
