package strew.gateway.admin;

import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.gateway.admin.api.JobRequest;
import strew.gateway.admin.api.JobStatus;
import strew.gateway.admin.api.JobStatus.State;
import strew.gateway.admin.api.Json;
import strew.store.admin.JobLog;
import strew.store.admin.Outcome;

/// Puts an entry of the job log as the API shows it.
final class JobStatuses {
    private JobStatuses() {}

    /// @param audited what the audit log says of the job. It follows work that goes on after the job has ended
    static JobStatus of(JobLog.Entry job, Supplier<@Nullable Outcome> audited) {
        Outcome own = job.outcome();
        State state = own == null ? State.RUNNING : stateOf(own);
        String error = own == null || own.detail().isEmpty() ? null : own.detail();
        boolean interrupted = own != null && own.state() == Outcome.State.INTERRUPTED;
        Outcome later = own == null || job.reference() == null ? null : audited.get();
        boolean open = state == State.PENDING || interrupted;
        if (later != null && later.pending()) {
            state = interrupted ? State.PENDING : state;
            error = AuditedRequest.describe(later, String.valueOf(job.reference()));
        } else if (later != null && open) {
            state = later.done() ? State.DONE : State.FAILED;
        }
        return new JobStatus(
                job.id(),
                Json.MAPPER.readValue(job.request(), JobRequest.class),
                job.by(),
                state,
                interrupted,
                Instant.ofEpochMilli(job.started()),
                state == State.PENDING || job.ended() == null ? null : Instant.ofEpochMilli(job.ended()),
                job.step(),
                job.estimate(),
                job.report() == null || (interrupted && state == State.DONE)
                        ? null
                        : Json.MAPPER.readTree(job.report()),
                error,
                job.reference());
    }

    private static State stateOf(Outcome outcome) {
        return switch (outcome.state()) {
            case DONE -> State.DONE;
            case PENDING -> State.PENDING;
            case CANCELLED -> State.CANCELLED;
            case FAILED, REFUSED, INTERRUPTED -> State.FAILED;
        };
    }
}
