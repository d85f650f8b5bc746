package strew.gateway.cli;

import static strew.gateway.config.Units.formatSize;
import static strew.store.Plurals.count;

import java.io.IOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;
import strew.gateway.admin.api.AdminClient;
import strew.gateway.admin.api.JobApi;
import strew.gateway.admin.api.JobRequest;
import strew.gateway.admin.api.JobStatus;
import strew.store.Maintenance.LostObject;
import strew.store.Maintenance.ScrubReport;

/// `strew scrub`.
@Command(
        name = "scrub",
        description = "Check that the clouds hold what they should, and name the objects that are lost.")
final class ScrubCommand extends JobCommand {
    @Option(
            names = "--deep",
            paramLabel = "FRACTION",
            arity = "0..1",
            fallbackValue = "1",
            converter = Fraction.class,
            description = "Also download and verify the packs: all, or a part such as 0.1 or 10%%. "
                    + "Each run goes on from the last.")
    private double deep;

    @Option(names = "--repair", description = "Repair what is found.")
    private boolean repair;

    @Override
    JobRequest request() {
        return new JobRequest.Scrub(deep, repair);
    }

    @Override
    boolean report(JobStatus job, AdminClient server) throws IOException {
        ScrubReport report = job.resultAs(ScrubReport.class);
        server.lostObjects(job.id(), lost -> say("Lost: " + name(lost)));
        say("Checked %s and read %s.".formatted(count(report.packs(), "pack"), formatSize(report.bytesRead())));
        report.uncheckedClouds().forEach(reason -> say("Not checked: " + reason));
        if (report.damagedBlobs() > 0 || report.unrepairedBlobs() > 0) {
            say("Found %s missing or wrong. %s".formatted(count(report.damagedBlobs(), "blob"), outcome(report)));
        }
        if (report.lostObjects() > 0) {
            say("%s cannot be repaired. Upload each again, or delete it."
                    .formatted(count(report.lostObjects(), "object")));
        }
        if (report.clean() && report.damagedBlobs() == 0) {
            say("No damage found.");
        }
        return report.clean();
    }

    @Override
    Map<String, String> lists() {
        return Map.of("lost", JobApi.LOST);
    }

    @Override
    String afterCancelling() {
        return "What it repaired stays repaired.";
    }

    private String outcome(ScrubReport report) {
        if (!repair) {
            return "The gateway now rebuilds packs' blobs by itself. \"strew scrub --repair\" waits for that, and mends the rest too.";
        }
        if (report.unrepairedBlobs() > 0) {
            return "%,d could not be repaired.".formatted(report.unrepairedBlobs());
        }
        return report.lostObjects() > 0 ? "Repaired those that enough is left of." : "All are repaired.";
    }

    private static String name(LostObject lost) {
        if (lost.removed()) {
            return "s3://" + lost.bucket() + "/" + lost.key() + " (deleted or overwritten, and only in history)";
        }
        return "s3://" + lost.bucket() + "/" + lost.key()
                + (lost.versionId() == null ? "" : " (older version " + lost.versionId() + ")")
                + (lost.uploadId() == null ? "" : " (open upload " + lost.uploadId() + ")");
    }

    static final class Fraction implements ITypeConverter<Double> {
        private static final Pattern FORM = Pattern.compile("(\\d*\\.?\\d+)\\h*(%?)");

        @Override
        public Double convert(String text) {
            Matcher number = FORM.matcher(text.strip());
            if (number.matches()) {
                double fraction =
                        Double.parseDouble(number.group(1)) / (number.group(2).isEmpty() ? 1 : 100);
                if (fraction <= 1) {
                    return fraction;
                }
            }
            throw new TypeConversionException(
                    "give a fraction up to 1, such as 0.1, or a percentage, such as 10%, not '" + text + "'");
        }
    }
}
