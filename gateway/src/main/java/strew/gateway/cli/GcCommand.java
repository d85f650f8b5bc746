package strew.gateway.cli;

import static strew.gateway.config.Units.formatSize;
import static strew.store.Plurals.count;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;
import strew.gateway.admin.api.AdminClient;
import strew.gateway.admin.api.JobRequest;
import strew.gateway.admin.api.JobStatus;
import strew.gateway.cli.options.Confirmation;
import strew.gateway.config.Units;
import strew.gateway.terminal.Columns;
import strew.store.History.Summary;
import strew.store.Maintenance.CollectReport;

/// `strew gc`.
@Command(name = "gc", description = "Expire old history, free the space that nothing needs, and merge small packs.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class GcCommand extends JobCommand {
    @Spec
    private CommandSpec spec;

    @Option(
            names = "--grace",
            paramLabel = "DURATION",
            converter = Grace.class,
            description =
                    "How much history to keep, such as 12h (default: the schedule's, 7d unless set). What was deleted earlier can no longer be brought back, so 0s ends all history.")
    private @Nullable Duration grace;

    @Option(
            names = "--purge",
            description =
                    "Erase from the clouds every byte and name that has been deleted. This ends all history, and cannot be undone.")
    private boolean purge;

    @Option(names = "--dry-run", description = "Print the plan, and change nothing.")
    private boolean dryRun;

    @Mixin
    private Confirmation confirmation;

    @Override
    JobRequest request() {
        if (purge && grace != null && !grace.isZero()) {
            throw new ParameterException(spec.commandLine(), "A purge keeps no history: leave out --grace.");
        }
        if (!dryRun && (purge || grace != null)) {
            confirmation.require(
                    grace == null || grace.isZero()
                            ? "This ends all history: nothing that has been deleted or overwritten can be brought back."
                            : "What was deleted or overwritten over %s ago can no longer be brought back."
                                    .formatted(Columns.duration(grace)));
        }
        return new JobRequest.Collect(grace, dryRun, purge);
    }

    @Override
    boolean report(JobStatus job, AdminClient server) throws IOException {
        CollectReport report = job.resultAs(CollectReport.class);
        say(
                dryRun
                        ? "The plan, of which nothing was done (sizes are over all clouds):"
                        : "Done (sizes are over all clouds):");
        // A collection that could not mark does not know.
        if (report.liveBytes() > 0 || report.problems().isEmpty()) {
            row("Live", "Live", formatSize(report.liveBytes()) + ", with history");
        }
        row(
                "Expire",
                "Expired",
                "%s of history, holding %s"
                        .formatted(count(report.expiredVersions(), "version"), formatSize(report.expiredBytes())));
        row("Drop", "Dropped", count(report.droppedPacks(), "unused pack"));
        row("Rewrite", "Rewrote", count(report.rewrittenPacks(), "sparse or small pack"));
        row("Spare", "Spared", count(report.sparedPacks(), "pack"));
        row("Download", "Downloaded", formatSize(report.downloadBytes()));
        row("Reclaim", "Reclaimed", formatSize(Math.max(0, report.reclaimedBytes())));
        row("Delete", "Deleted", formatSize(report.deletedBytes()) + (dryRun ? " that earlier runs let go of" : ""));
        if (report.waitingBytes() > 0) {
            row("Waiting", "Waiting", formatSize(report.waitingBytes()) + waitsFor(report));
        }
        Instant lockedUntil = report.lockedUntil();
        if (lockedUntil != null) {
            row(
                    "Locked",
                    "Locked",
                    "%s, which provider locks hold until %s at the latest"
                            .formatted(formatSize(report.lockedBytes()), Columns.time(lockedUntil)));
        }
        if (report.expiredUploads() > 0) {
            row("Abort", "Aborted", count(report.expiredUploads(), "abandoned upload"));
        }
        Summary history = server.status().history();
        long kept = history.versions() - (dryRun ? report.expiredVersions() : 0);
        if (kept > 0 && !purge) {
            say(
                    "History %s %s, so that `strew rewind` can bring %s back. A shorter --grace gives that up for the space."
                            .formatted(
                                    dryRun ? "would keep" : "keeps",
                                    count(kept, "version"),
                                    kept == 1 ? "it" : "them"));
        }
        report.problems().forEach(problem -> say((purge ? "Not erased: " : "Left undone: ") + problem));
        if (purge && !dryRun && report.problems().isEmpty()) {
            say(
                    "All that was deleted before this began is erased. That leaves out any cloud which the store no longer has, and old catalogs and free space on the gateway's disk.");
        } else if (purge && !dryRun && report.problems().size() > (lockedUntil == null ? 0 : 1)) {
            say("Run `strew gc --purge` again once that has changed.");
        }
        return report.problems().isEmpty();
    }

    @Override
    String afterCancelling() {
        return purge ? "Not all is erased: run it again." : "The next collection does the rest.";
    }

    private String waitsFor(CollectReport report) {
        Instant until = report.waitingUntil();
        return until == null
                ? (purge ? "" : ", for a cloud to return")
                : ", for a collection after %s, and for any cloud that is down".formatted(Columns.time(until));
    }

    private void row(String planned, String done, String value) {
        say("  %-11s %s".formatted(dryRun ? planned : done, value));
    }

    static final class Grace implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            Duration longest = JobRequest.Collect.LONGEST_GRACE;
            return Units.parseDuration(text)
                    .filter(duration -> duration.compareTo(longest) <= 0)
                    .orElseThrow(() -> new TypeConversionException(
                            "give a duration such as 0s, 30m, 12h or 7d, up to %dd, not '%s'"
                                    .formatted(longest.toDays(), text)));
        }
    }
}
