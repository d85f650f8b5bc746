package strew.gateway.admin;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.gateway.admin.api.HistoryApi.Rewound;
import strew.gateway.admin.api.JobRequest;
import strew.gateway.admin.api.JobStatus;
import strew.gateway.admin.api.Json;
import strew.gateway.admin.api.ProblemCode;
import strew.gateway.admin.api.ProblemException;
import strew.store.History;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.admin.AuditLog;
import strew.store.admin.JobLog;
import strew.store.admin.Outcome;
import strew.store.config.CloudConfig;
import strew.store.engine.Store;

/// Starts the jobs that are asked of this gateway, and shows those of the whole store.
public final class JobRegistry implements AutoCloseable {
    static final int MOST_RUNNING = 16;
    private static final Duration UNWIND = Duration.ofSeconds(10);
    private static final String MAY_BE_LOST =
            "Some of the store's data is lost, so a version that is brought back may be unreadable: `strew scrub` names those.";
    private static final Logger log = LoggerFactory.getLogger(JobRegistry.class);

    /// Opens a cloud as the configuration now describes it, which may differ from what the server started with.
    public interface CloudOpener {
        CloudConfig open(String cloud) throws IOException;
    }

    /// Fails unless an export holds the store's present key and configuration.
    public interface ExportCheck {
        void run() throws IOException;
    }

    private final Store store;
    private final Maintenance maintenance;
    private final History history;
    private final Duration defaultGrace;
    private final CloudOpener cloudOpener;
    private final ExportCheck exportCheck;
    /// So that no key is made between the check of the export and the retirement.
    private final Lock keyJobs = new ReentrantLock();
    /// This gateway's, oldest first. Reading it takes no lock, since a start may be waiting for the catalog.
    private final Collection<Job> jobs = new ConcurrentLinkedQueue<>();
    private boolean closed;

    public JobRegistry(Store store, Duration defaultGrace, CloudOpener cloudOpener, ExportCheck exportCheck) {
        this.store = store;
        this.maintenance = store.maintenance();
        this.history = store.history();
        this.defaultGrace = defaultGrace;
        this.cloudOpener = cloudOpener;
        this.exportCheck = exportCheck;
    }

    /// Starts a job. Its outcome is recorded in the audit entry `outcome` before its status shows that it has ended.
    synchronized JobStatus start(JobRequest request, String actor, AuditLog.Change outcome) throws IOException {
        if (closed) {
            throw new ProblemException(ProblemCode.UNAVAILABLE, "The server is stopping.");
        }
        List<Job> ended = jobs.stream().filter(job -> !job.running()).toList();
        if (jobs.size() - ended.size() >= MOST_RUNNING) {
            throw new ProblemException(
                    ProblemCode.TOO_MANY_JOBS,
                    MOST_RUNNING + " jobs are running or waiting already: let one end, or cancel one.");
        }
        if (jobs.size() >= JobLog.MOST_KEPT) {
            jobs.remove(ended.getFirst());
        }
        if (request instanceof JobRequest.Import wanted) {
            Json.require(wanted.credentials(), "credentials");
            // Its command may have been killed, and this one goes on from where it has got to.
            jobs.stream()
                    .filter(job -> job.running()
                            && job.request() instanceof JobRequest.Import earlier
                            && earlier.copiesTheSameAs(wanted))
                    .forEach(job -> log().cancel(job.id()));
        }
        Job job = new Job(log(), withDefaults(request), actor, this::run, outcome);
        jobs.add(job);
        job.start();
        return status(job.id());
    }

    /// Whether a job runs, or has ended so lately that its command may yet ask for its report.
    public boolean anyInUse() {
        return jobs.stream().anyMatch(job -> job.running() || job.endedWithin(Duration.ofSeconds(3)));
    }

    JobLog log() {
        return store.admin().jobs();
    }

    JobStatus status(String id) {
        return show(log().get(id));
    }

    JobStatus show(JobLog.Entry entry) {
        return JobStatuses.of(entry, () -> audited(entry));
    }

    private @Nullable Outcome audited(JobLog.Entry entry) {
        Job job = jobs.stream()
                .filter(own -> own.id().equals(entry.id()))
                .findAny()
                .orElse(null);
        if (job != null || Outcome.DONE.equals(entry.outcome())) {
            return job == null ? null : job.audited();
        }
        try {
            String text = store.admin()
                    .audit()
                    .get(Objects.requireNonNull(entry.reference()))
                    .outcome();
            return text == null ? null : Outcome.parse(text);
        } catch (StoreException e) {
            log.debug("The audit log does not tell of job {}.", entry.id(), e);
            return null;
        }
    }

    /// Cancels every job, and waits a few seconds at most. Abandoning a job is as safe as a crash.
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        for (Job job : jobs) {
            if (job.running()) {
                job.abandon();
                log().cancel(job.id());
            }
        }
        long began = System.nanoTime();
        try {
            for (Job job : jobs) {
                if (!job.awaitEnd(UNWIND.minusNanos(System.nanoTime() - began))) {
                    log.warn("Job {} has not stopped, and ends with the server.", job.id());
                }
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    /// Fills in the defaults, so that a job's status shows the values that it runs with.
    private JobRequest withDefaults(JobRequest request) {
        if (request instanceof JobRequest.Rewind rewind) {
            return rewind.resolved(HistoryRoutes.now(history));
        }
        return request instanceof JobRequest.Collect(var grace, boolean dryRun, boolean purge) && grace == null
                ? new JobRequest.Collect(purge ? Duration.ZERO : defaultGrace, dryRun, purge)
                : request;
    }

    private @Nullable Object run(Job job) throws IOException {
        Progress progress = job.progress();
        return switch (job.request()) {
            case JobRequest.Scrub(double deep, boolean repair) ->
                maintenance.scrub(
                        new Maintenance.ScrubOptions(deep, repair), lost -> job.add(JobLog.LOST, lost), progress);
            case JobRequest.Collect(var grace, boolean dryRun, boolean purge) ->
                maintenance.collect(
                        new Maintenance.CollectOptions(Objects.requireNonNull(grace), dryRun, purge), progress);
            case JobRequest.Repair() -> maintenance.repair(progress);
            case JobRequest.ReplaceCloud(String cloud) -> maintenance.replaceCloud(cloudOpener.open(cloud), progress);
            case JobRequest.MoveBucket(String bucket, String pool, boolean breakKits) ->
                maintenance.moveBucket(bucket, pool, breakKits, progress);
            case JobRequest.Rekey(String bucket, boolean active) -> maintenance.rekey(bucket, active, progress);
            case JobRequest.Publish(String bucket) -> maintenance.publish(bucket, true, progress);
            case JobRequest.Unpublish(String bucket) -> maintenance.publish(bucket, false, progress);
            case JobRequest.Rewind rewind -> rewind(rewind, job);
            case JobRequest.Import wanted -> new ImportJob(store, wanted, job).run();
            case JobRequest.RemoveBucket(String bucket, boolean bypass) ->
                new BucketRemoval(store, bucket, bypass, progress).run();
            case JobRequest.ReplaceKey() -> changeKeys(false);
            case JobRequest.RetireKeys() -> changeKeys(true);
        };
    }

    private Rewound rewind(JobRequest.Rewind request, Job job) {
        Instant at = Instant.parse(request.at());
        Instant began = HistoryRoutes.now(history);
        var rewind = new History.Rewind(
                request.bucket(),
                at,
                Objects.requireNonNullElse(request.prefix(), ""),
                request.into(),
                request.dryRun());
        try {
            return new Rewound(
                    history.rewind(
                            rewind,
                            request.dryRun() ? change -> job.add(Job.CHANGES, change) : _ -> {},
                            job.progress()),
                    at,
                    began,
                    store.meters().anyPackLost() ? List.of(MAY_BE_LOST) : List.of());
        } catch (StoreException e) {
            if (request.dryRun() || Job.isRefusal(e)) {
                throw e;
            }
            throw new StoreException(
                    e.reason(),
                    "%s A part of the rewind may be done. To finish it, run it again to %s."
                            .formatted(e.getMessage(), at),
                    e);
        }
    }

    private Maintenance.@Nullable RetireReport changeKeys(boolean retiring) throws IOException {
        keyJobs.lock();
        try {
            if (retiring) {
                exportCheck.run();
                return maintenance.retireEarlierKeys();
            }
            maintenance.replaceRecoveryKey();
            return null;
        } finally {
            keyJobs.unlock();
        }
    }
}
