package strew.store.jobs;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.admin.JobLog;
import strew.store.admin.Outcome;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.cluster.Cluster;
import strew.store.recipe.Entry;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;

/// The job log, in the catalog. No job waits for it, or fails because of it, unless it has a long list to keep.
public final class CatalogJobLog implements JobLog, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogJobLog.class);
    private static final Duration BUSY_REST = Duration.ofSeconds(1);
    private static final Duration IDLE_REST = Duration.ofDays(1);
    private static final long MOST_LIST_BYTES = 256 << 20;
    /// An outage can bring many repairs, which must not push out the rest.
    private static final int MOST_AUTOMATIC = 10;

    private final Host host;
    private final Cluster cluster;
    private final Catalog catalog;
    private final List<LoggedJob> own = new CopyOnWriteArrayList<>();
    private final AtomicLong lastStart = new AtomicLong();
    private final Loop loop;

    public CatalogJobLog(Host host, Cluster cluster) {
        this.host = host;
        this.cluster = cluster;
        this.catalog = cluster.catalog();
        this.loop = new Loop(host, "job log", this::saveAll);
    }

    public void start() {
        loop.start();
    }

    @Override
    public Run begin(String by, String request, @Nullable String reference, Runnable cancel) {
        long now = host.now().toEpochMilli();
        long started = lastStart.updateAndGet(last -> last >= now && last - now < MOST_KEPT ? last + 1 : now);
        var job = new LoggedJob(host, cluster, by, request, reference, started, cancel);
        own.add(job);
        attempt(job::save);
        attempt(this::prune);
        loop.wake();
        return job;
    }

    /// Runs work that the store has started by itself, and that gives its report.
    public <T> T record(String by, Map<String, Object> request, Function<Run, T> work) {
        Run job = begin(by, LoggedJob.JSON.writeValueAsString(request), null, () -> {});
        try {
            T report = work.apply(job);
            job.end(Outcome.DONE, report);
            return report;
        } catch (RuntimeException | Error e) {
            if (job.cancelled()) {
                job.end(new Outcome(Outcome.State.CANCELLED, ""), null);
                throw StoreException.refused("It was cancelled.");
            }
            String why = e instanceof StoreException ? requireNonNull(e.getMessage()) : "The server's log says why.";
            job.end(
                    Thread.currentThread().isInterrupted() ? INTERRUPTED : new Outcome(Outcome.State.FAILED, why),
                    null);
            throw e;
        }
    }

    @Override
    public List<Entry> list() {
        Map<String, Entry> all = new LinkedHashMap<>();
        try {
            JobRows.all(catalog).forEach(job -> all.put(job.entry().id(), show(job)));
        } catch (StoreException e) {
            LOG.debug("The other jobs cannot be read.", e);
        }
        own.forEach(job -> all.put(job.id(), job.entry()));
        return all.values().stream()
                .sorted(Comparator.comparingLong(Entry::started).reversed())
                .toList();
    }

    @Override
    public Entry get(String id) {
        LoggedJob job = findOwn(id);
        return job != null ? job.entry() : show(require(id));
    }

    private JobRows.Stored require(String id) {
        JobRows.Stored job = JobRows.find(catalog, id);
        if (job == null) {
            throw new StoreException(
                    StoreException.Reason.NOT_FOUND,
                    "There is no such job. The store keeps the last %d.".formatted(MOST_KEPT));
        }
        return job;
    }

    private @Nullable LoggedJob findOwn(String id) {
        return own.stream().filter(job -> job.id().equals(id)).findAny().orElse(null);
    }

    private Entry show(JobRows.Stored job) {
        Entry entry = job.entry();
        if (entry.outcome() != null || findOwn(entry.id()) != null || cluster.hasOther(job.gateway())) {
            return entry;
        }
        // It may have ended, and its gateway have left, since the row was read.
        JobRows.Stored last = JobRows.find(catalog, entry.id());
        return last != null && last.entry().outcome() != null ? last.entry() : entry.endedAs(INTERRUPTED, null);
    }

    @Override
    public void cancel(String id) {
        Entry entry = get(id);
        if (entry.outcome() != null) {
            return;
        }
        if (entry.by().equals(AUTOMATIC)) {
            throw new StoreException(StoreException.Reason.CONFLICT, "Automatic repair cannot be cancelled.");
        }
        LoggedJob job = findOwn(id);
        if (job != null) {
            job.cancel();
        } else {
            catalog.apply(new Batch().write(JobRows.cancellation(id), new byte[0]));
        }
    }

    @Override
    public List<String> items(String id, String list, long from, int max) {
        LoggedJob job = findOwn(id);
        if (job != null && !job.settled()) {
            job.save();
        }
        long end = Math.min(require(id).lists().getOrDefault(list, 0L), from + max);
        List<String> found = new ArrayList<>();
        for (long next = from; next < end; next = from + found.size()) {
            JobRows.Items row = catalog.read(JobRows.itemsAt(id, list, next), JobRows.Items.class);
            if (row == null) {
                break; // The job has just been dropped.
            }
            row.items().stream()
                    .skip(next % JobRows.ITEMS_A_ROW)
                    .limit(end - next)
                    .forEach(found::add);
        }
        return found;
    }

    /// As its jobs are dated.
    long now() {
        return Math.max(lastStart.get(), host.now().toEpochMilli());
    }

    /// Drops the jobs that have ended, since they may name what has been deleted.
    ///
    /// @param purge the id of the job that asks, which began at `began`
    /// @return a sentence for each earlier job that cannot be dropped yet
    List<String> erase(long began, @Nullable String purge) {
        own.removeIf(job -> !job.running());
        List<String> left = new ArrayList<>();
        for (JobRows.Stored job : JobRows.all(catalog)) {
            Entry entry = show(job);
            if (entry.outcome() != null) {
                drop(entry.id());
            } else if (entry.started() <= began
                    && !entry.id().equals(purge)
                    && !entry.by().equals(AUTOMATIC)) {
                left.add("Job %s still runs, and its record may hold deleted names.".formatted(entry.id()));
            }
        }
        return left;
    }

    private void prune() {
        int kept = 0;
        int automatic = 0;
        long bytes = 0;
        for (JobRows.Stored job : JobRows.all(catalog)) {
            boolean repair = job.entry().by().equals(AUTOMATIC);
            bytes += job.listBytes();
            boolean surplus = kept >= MOST_KEPT
                    || (repair && automatic >= MOST_AUTOMATIC)
                    || (bytes > MOST_LIST_BYTES && job.listBytes() > 0);
            if (surplus && show(job).outcome() != null) {
                drop(job.entry().id());
            } else {
                kept++;
                automatic += repair ? 1 : 0;
            }
        }
    }

    private void drop(String id) {
        own.removeIf(each -> each.id().equals(id));
        JobRows.Stored last = JobRows.find(catalog, id); // Its lists may have grown just before it ended.
        if (last != null) {
            catalog.apply(JobRows.removal(last));
        }
    }

    private Duration saveAll() {
        for (LoggedJob job : own) {
            if (!job.settled()) {
                attempt(job::save);
            }
            if (job.running() && cluster.shared()) {
                attempt(() -> cancelIfAsked(job));
            }
        }
        own.removeIf(LoggedJob::settled);
        // While the catalog takes no writes, nothing else bounds these.
        own.stream()
                .filter(job -> !job.running())
                .limit(Math.max(0, own.size() - MOST_KEPT))
                .toList()
                .forEach(own::remove);
        return own.isEmpty() ? IDLE_REST : BUSY_REST;
    }

    private void cancelIfAsked(LoggedJob job) {
        if (catalog.get(JobRows.cancellation(job.id())) != null) {
            job.cancel();
        }
    }

    private static void attempt(Runnable step) {
        try {
            step.run();
        } catch (StoreException e) {
            LOG.debug("The job log is not up to date.", e);
        }
    }

    @Override
    public void close() {
        loop.close();
        own.stream().filter(job -> !job.settled()).forEach(job -> attempt(job::save));
    }
}
