package strew.gateway.admin;

import java.util.List;
import java.util.function.Supplier;
import strew.gateway.monitor.JobSummary;
import tools.jackson.databind.JsonNode;

/// The jobs, as the monitor sees them.
public record JobSummaries(JobRegistry jobs) implements Supplier<List<JobSummary>> {
    @Override
    public List<JobSummary> get() {
        return jobs.newestFirst().stream().map(job -> summary(job.status())).toList();
    }

    private static JobSummary summary(JobStatus job) {
        JsonNode request = Json.MAPPER.valueToTree(job.request());
        String subject = request.path("cloud").asString(request.path("bucket").asString(""));
        return new JobSummary(
                (request.required("kind").asString() + " " + subject).strip(),
                job.ended(),
                job.state() == JobStatus.State.FAILED ? String.valueOf(job.error()) : null,
                job.state() == JobStatus.State.DONE);
    }
}
