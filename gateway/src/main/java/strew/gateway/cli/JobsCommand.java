package strew.gateway.cli;

import static strew.gateway.admin.api.JobApi.JOBS;
import static strew.gateway.terminal.Columns.cell;
import static strew.gateway.terminal.Columns.time;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import strew.gateway.admin.api.AdminClient;
import strew.gateway.admin.api.JobStatus;
import strew.gateway.cli.options.JsonOption;
import strew.store.admin.JobLog;

/// `strew job`, for jobs that another command or the API has started.
@Command(name = "job", description = "List and cancel long jobs.")
final class JobsCommand extends ServerCommand {
    private static final long PAUSE_MILLIS = 100;

    @Command(name = "list", description = "List the store's last 100 jobs, newest first.")
    void list(@Mixin JsonOption json) throws IOException {
        printList(
                JOBS,
                Long.MAX_VALUE,
                JobStatus.class,
                json,
                "ID KIND BY STARTED STATE NOTE",
                job -> List.of(
                        job.id(),
                        job.request().kind(),
                        job.by(),
                        time(job.started()),
                        job.state().name().toLowerCase(Locale.ROOT),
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

    private static String note(JobStatus job) {
        if (job.state() != JobStatus.State.RUNNING) {
            return cell(job.error());
        }
        JobLog.Step step = job.step();
        return step.name() + (step.total() == 0 ? "" : ": %,d of %,d".formatted(step.done(), step.total()));
    }
}
