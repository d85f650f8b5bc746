package strew.gateway.cli;

import static strew.gateway.terminal.Columns.cell;
import static strew.gateway.terminal.Columns.time;

import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import strew.gateway.admin.AdminClient;
import strew.gateway.admin.JobStatus;
import tools.jackson.databind.JsonNode;

/// `strew job`, for jobs that another command or the API has started.
@Command(name = "job", description = "List and cancel long jobs.")
final class JobsCommand extends ServerCommand {
    private static final long PAUSE_MILLIS = 100;

    @Command(name = "list", description = "List the jobs that were asked for since the server started, newest first.")
    void list(@Mixin JsonOption json) throws IOException {
        printList(
                "/v1/jobs",
                Long.MAX_VALUE,
                json,
                "ID KIND STARTED STATE NOTE",
                job -> List.of(
                        cell(job, "id"),
                        cell(job.required("request"), "kind"),
                        time(job, "started"),
                        cell(job, "state"),
                        note(job)));
    }

    @Command(name = "cancel", description = "Cancel a job, and wait until it has stopped.")
    void cancel(@Parameters(paramLabel = "ID", description = "The job's id.") String id)
            throws IOException, InterruptedException {
        AdminClient server = server();
        server.cancel(id);
        JobStatus job = server.job(id);
        while (job.state() == JobStatus.State.RUNNING) {
            Thread.sleep(PAUSE_MILLIS);
            job = server.job(id);
        }
        say(job.state() == JobStatus.State.CANCELLED ? "The job is cancelled." : "The job had already ended.");
        if (job.error() != null
                && (job.state() == JobStatus.State.CANCELLED || job.state() == JobStatus.State.PENDING)) {
            warn(job.error());
        }
    }

    private static String note(JsonNode job) {
        if (!cell(job, "state").equals("running")) {
            return cell(job, "error");
        }
        JsonNode step = job.required("step");
        long total = step.required("total").asLong();
        return cell(step, "name")
                + (total == 0
                        ? ""
                        : ": %,d of %,d".formatted(step.required("done").asLong(), total));
    }
}
