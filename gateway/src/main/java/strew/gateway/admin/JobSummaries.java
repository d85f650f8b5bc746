package strew.gateway.admin;

import java.util.List;
import java.util.function.Supplier;
import strew.gateway.admin.api.JobRequest;
import strew.gateway.admin.api.JobStatus;
import strew.gateway.monitor.JobSummary;
import strew.store.admin.JobLog;
import strew.store.admin.Outcome;

/// The jobs, as the monitor sees them.
public record JobSummaries(JobRegistry jobs) implements Supplier<List<JobSummary>> {
    @Override
    public List<JobSummary> get() {
        return jobs.log().list().stream().map(this::summary).toList();
    }

    /// The store has alerts of its own for the work that it starts.
    private JobSummary summary(JobLog.Entry entry) {
        JobStatus job = jobs.show(entry);
        Outcome own = entry.outcome();
        boolean alarming = job.state() == JobStatus.State.FAILED
                && job.reference() != null
                && !job.interrupted()
                && own != null
                && own.state() != Outcome.State.REFUSED;
        return new JobSummary(
                (job.request().kind() + " " + job.request().goal().subject()).strip() + manner(job.request()),
                job.ended(),
                alarming ? String.valueOf(job.error()) : null,
                job.state() == JobStatus.State.DONE);
    }

    /// What makes it other work than the plain job of its kind.
    private static String manner(JobRequest request) {
        return switch (request) {
            case JobRequest.Collect collect when collect.dryRun() -> " as a dry run";
            case JobRequest.Collect collect when collect.purge() -> " as a purge";
            case JobRequest.Rewind rewind when rewind.dryRun() -> " as a dry run";
            case JobRequest.Scrub scrub when scrub.repair() -> " with repair";
            case JobRequest.Rekey rekey when rekey.active() -> " of every object";
            default -> "";
        };
    }
}
