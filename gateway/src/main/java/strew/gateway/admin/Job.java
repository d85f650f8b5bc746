package strew.gateway.admin;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.gateway.admin.api.JobRequest;
import strew.gateway.admin.api.Json;
import strew.gateway.admin.api.ProblemException;
import strew.gateway.config.ConfigException;
import strew.store.Actor;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.admin.AuditLog;
import strew.store.admin.JobLog;
import strew.store.admin.Outcome;
import tools.jackson.databind.JsonNode;

/// One long job that was asked of this gateway, on a thread of its own.
final class Job {
    /// The lists that a job may keep, besides that of lost objects.
    static final String CHANGES = "changes";

    static final String NOTES = "notes";

    private static final Logger log = LoggerFactory.getLogger(Job.class);

    /// Gives the job's report, if it has one.
    interface Work {
        @Nullable
        Object run(Job job) throws IOException;
    }

    private final JobRequest request;
    private final AuditLog.Change audit;
    private final Thread thread;
    private final JobLog.Run run;
    private volatile boolean abandoned;
    private volatile long endedAt;
    private volatile boolean ended;

    Job(JobLog jobs, JobRequest request, String actor, Work work, AuditLog.Change audit) {
        this.request = request;
        this.audit = audit;
        this.thread = Thread.ofVirtual().name("job").unstarted(() -> run(actor, work));
        this.run = jobs.begin(actor, Json.MAPPER.writeValueAsString(request), audit.reference(), this::interrupt);
    }

    String id() {
        return run.id();
    }

    JobRequest request() {
        return request;
    }

    Progress progress() {
        return run;
    }

    void add(String list, Object item) {
        run.add(list, Json.MAPPER.valueToTree(item));
    }

    /// That of its entry in the audit log, also while the catalog cannot record it.
    @Nullable
    Outcome audited() {
        return audit.outcome();
    }

    static boolean isRefusal(StoreException failure) {
        return ProblemException.of(failure).problem().status() < 500;
    }

    void start() {
        thread.start();
    }

    boolean running() {
        return !ended;
    }

    boolean endedWithin(Duration time) {
        return ended && System.nanoTime() - endedAt < time.toNanos();
    }

    /// Has its cancellation recorded as an interruption, since the server is stopping.
    void abandon() {
        abandoned = true;
    }

    boolean awaitEnd(Duration limit) throws InterruptedException {
        return thread.join(limit);
    }

    /// Never once it is recording its outcome.
    private synchronized void interrupt() {
        if (!ended) {
            thread.interrupt();
        }
    }

    private void run(String actor, Work work) {
        log.info("Job {} begins: {}", id(), Json.MAPPER.writeValueAsString(request));
        try {
            Object report = Actor.as(actor, () -> audit.run(() -> work.run(this)));
            JsonNode json = report == null ? null : Json.MAPPER.valueToTree(report);
            end(new Outcome(Outcome.State.DONE, json == null ? "" : json.toString()), json);
        } catch (IOException | RuntimeException | Error e) {
            if (run.cancelled()) {
                end(new Outcome(Outcome.State.CANCELLED, ""), null);
            } else {
                end(new Outcome(asksTheImpossible(e) ? Outcome.State.REFUSED : Outcome.State.FAILED, explain(e)), null);
            }
        }
    }

    /// Such as a time before history begins. That is no cause for an alert.
    private boolean asksTheImpossible(Throwable failure) {
        boolean namesItsOwnInput = request instanceof JobRequest.Rewind
                || request instanceof JobRequest.Import
                || request instanceof JobRequest.Publish
                || request instanceof JobRequest.RemoveBucket;
        return failure instanceof StoreException cause && namesItsOwnInput && isRefusal(cause);
    }

    private String explain(Throwable failure) {
        return switch (failure) {
            case FileSystemException e ->
                "The server cannot use " + e.getMessage()
                        + (e.getReason() == null ? ": check that it is there, and its permissions." : ".");
            case StoreException _, ConfigException _, IOException _, UncheckedIOException _ ->
                String.valueOf(failure.getMessage());
            default -> {
                log.error("Job {} failed.", id(), failure);
                yield "The job failed; the server's log says why.";
            }
        };
    }

    private void end(Outcome seen, @Nullable JsonNode report) {
        synchronized (this) {
            endedAt = System.nanoTime();
            ended = true;
            Thread.interrupted(); // A cancellation must not stop the outcome from being recorded.
        }
        boolean pending = audit.end(seen).pending() && seen.state() == Outcome.State.FAILED;
        switch (seen.state()) {
            case DONE -> log.info("Job {} is done. {}", id(), seen.detail());
            case CANCELLED -> log.info("Job {} is cancelled.", id());
            default -> log.warn("Job {} {}. {}", id(), pending ? "is pending" : "failed", seen.detail());
        }
        Outcome shown = switch (seen.state()) {
            case DONE -> Outcome.DONE;
            case CANCELLED -> abandoned ? JobLog.INTERRUPTED : seen;
            default -> pending ? new Outcome(Outcome.State.PENDING, seen.detail()) : seen;
        };
        run.end(shown, report);
    }
}
