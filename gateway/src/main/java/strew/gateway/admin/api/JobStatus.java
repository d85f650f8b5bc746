package strew.gateway.admin.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import strew.store.admin.JobLog;
import tools.jackson.databind.JsonNode;

/// A job as the API shows it.
///
/// @param estimatedDownloadBytes what the steps so far expect to fetch from remote clouds, or null if none has said
/// @param by the token that asked for it, or `schedule`, or `automatic` for the store's own repair
/// @param interrupted whether its gateway stopped while it ran
/// @param result the report of a job that is done, if its kind has one, or what a scrub that is not done has found
/// @param error why the job failed, or why it is or was pending
/// @param reference identifies the job's entry in the audit log, if someone asked for it
public record JobStatus(
        String id,
        JobRequest request,
        String by,
        State state,
        boolean interrupted,
        Instant started,
        @Nullable Instant ended,
        JobLog.Step step,
        @Nullable Long estimatedDownloadBytes,
        @Nullable JsonNode result,
        @Nullable String error,
        @Nullable String reference) {

    /// A job that is done has run to its end. Its result says what it found.
    public enum State {
        @JsonProperty("running")
        RUNNING,
        /// It could not finish, but what it began may yet take effect.
        @JsonProperty("pending")
        PENDING,
        @JsonProperty("done")
        DONE,
        @JsonProperty("failed")
        FAILED,
        @JsonProperty("cancelled")
        CANCELLED
    }

    public <T> T resultAs(Class<T> report) {
        return Json.MAPPER.treeToValue(Objects.requireNonNull(result), report);
    }
}
