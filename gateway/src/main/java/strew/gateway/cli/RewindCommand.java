package strew.gateway.cli;

import static java.util.Objects.requireNonNull;
import static strew.gateway.config.Units.formatSize;
import static strew.gateway.terminal.Text.shellWord;
import static strew.store.Plurals.count;

import com.google.common.base.Strings;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import strew.gateway.admin.api.AdminClient;
import strew.gateway.admin.api.HistoryApi.Rewound;
import strew.gateway.admin.api.JobApi;
import strew.gateway.admin.api.JobRequest;
import strew.gateway.admin.api.JobStatus;
import strew.gateway.admin.api.ProblemException;
import strew.gateway.cli.options.TimeOption;
import strew.gateway.cli.output.HistoryTable;
import strew.gateway.config.Moments;
import strew.gateway.config.Moments.Moment;
import strew.store.History.Change;
import strew.store.History.RewindReport;

/// `strew rewind`.
@Command(name = "rewind", description = "Bring a bucket back as it was, even if it has been removed. No data moves.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RewindCommand extends JobCommand {
    private final ZoneId zone = ZoneId.systemDefault();

    @Parameters(paramLabel = "BUCKET", description = "The bucket's name.")
    private String bucket;

    @Option(
            names = "--at",
            required = true,
            paramLabel = "TIME",
            converter = TimeOption.class,
            description = "Undo all that happened at this time or later: " + Moments.FORMS + ".")
    private Moment at;

    @Option(names = "--prefix", paramLabel = "P", description = "Only the keys that begin with this.")
    private String prefix = "";

    @Option(names = "--into", paramLabel = "NEW", description = "Leave BUCKET as it is, and make this new bucket.")
    private @Nullable String into;

    @Option(names = "--dry-run", description = "List what would change, and change nothing.")
    private boolean dryRun;

    private @Nullable Instant resolved;

    @Override
    JobRequest request() {
        try {
            return new JobRequest.Rewind(bucket, at.text(), Strings.emptyToNull(prefix), into, dryRun);
        } catch (ProblemException e) {
            throw wrongUsage(e.problem().detail());
        }
    }

    @Override
    void started(JobStatus job) {
        Instant time = Instant.parse(((JobRequest.Rewind) job.request()).at());
        Instant now = at instanceof Moments.Ago(var age) ? time.plus(age) : job.started();
        resolved = time;
        say("Reading --at as %s.".formatted(Moments.describe(time, now, zone)));
    }

    @Override
    boolean report(JobStatus job, AdminClient server) throws IOException {
        Rewound result = job.resultAs(Rewound.class);
        RewindReport report = result.report();
        long changes = report.restored() + report.replaced() + report.removed();
        if (dryRun) {
            listChanges(job, server, changes);
        }
        String what = prefix.isEmpty() ? "bucket " + bucket : "%s in bucket %s".formatted(shellWord(prefix), bucket);
        say((dryRun ? "The plan for %s, of which nothing was done:" : "Rewound %s:").formatted(what));
        if (report.created()) {
            row("Create", "Created", "bucket " + report.bucket());
        }
        row("Restore", "Restored", count(report.restored(), "missing object"));
        row("Replace", "Replaced", count(report.replaced(), "changed object"));
        row("Remove", "Removed", count(report.removed(), "newer object"));
        row("Leave", "Left", count(report.unchanged(), "unchanged object"));
        if (report.olderVersions() > 0) {
            row("Put back", "Put back", count(report.olderVersions(), "older version"));
        }
        row("Bring back", "Brought back", formatSize(report.bytes()) + " in all");
        report.notes().forEach(ServerCommand::say);
        result.warnings().forEach(ServerCommand::warn);
        if (!dryRun && !report.created() && changes > 0) {
            say("To undo this: "
                    + HistoryTable.rewindCommand(report.bucket(), Moments.format(result.began(), zone), prefix, null));
        }
        return true;
    }

    @Override
    Map<String, String> lists() {
        return Map.of("changes", JobApi.CHANGES);
    }

    @Override
    String afterCancelling() {
        return dryRun
                ? "Nothing was changed."
                : "To finish it, run: "
                        + HistoryTable.rewindCommand(
                                bucket, Moments.format(requireNonNull(resolved), zone), prefix, into);
    }

    private static void listChanges(JobStatus job, AdminClient server, long changes) throws IOException {
        var listed = new AtomicLong();
        server.list(AdminClient.path(JobApi.CHANGES, job.id()), Long.MAX_VALUE, Change.class, change -> {
            listed.incrementAndGet();
            say("%-7s  %10s  %s"
                    .formatted(
                            change.action().name().toLowerCase(Locale.ROOT), formatSize(change.size()), change.key()));
        });
        if (listed.get() < changes) {
            say("And %,d more. To list those, give a longer --prefix.".formatted(changes - listed.get()));
        }
    }

    private void row(String planned, String done, String value) {
        say("  %-13s %s".formatted(dryRun ? planned : done, value));
    }
}
