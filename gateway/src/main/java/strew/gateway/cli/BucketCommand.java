package strew.gateway.cli;

import static strew.gateway.admin.AdminClient.path;
import static strew.gateway.config.Units.formatSize;
import static strew.gateway.terminal.Columns.cell;
import static strew.gateway.terminal.Columns.size;
import static strew.gateway.terminal.Columns.time;
import static strew.store.Words.count;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import strew.gateway.admin.AdminClient;
import strew.gateway.admin.JobRequest;
import strew.gateway.admin.JobStatus;
import strew.gateway.config.Units;
import strew.store.Upkeep.MoveReport;
import strew.store.Upkeep.PublishReport;
import tools.jackson.databind.JsonNode;

/// `strew bucket`.
@Command(
        name = "bucket",
        description = "List, create, hand over, watch, move and publish buckets.",
        subcommands = {BucketCommand.Move.class, BucketCommand.Publish.class, BucketCommand.Unpublish.class})
final class BucketCommand extends ServerCommand {
    private static final String BUCKETS = "/v1/buckets";

    record NewBucket(
            String name, @Nullable String owner, @Nullable String pool) {}

    record Watch(Duration watch, @Nullable String prefix, long minBytes) {}

    @Command(name = "list", description = "List every user's buckets.")
    void list(@Mixin JsonOption json) throws IOException {
        printList(
                BUCKETS,
                Long.MAX_VALUE,
                json,
                "NAME OWNER POOL OBJECTS SIZE WRITTEN NOTES",
                bucket -> List.of(
                        cell(bucket, "name"),
                        cell(bucket, "owner"),
                        cell(bucket, "pool"),
                        cell(bucket, "objects"),
                        size(bucket, "bytes"),
                        time(bucket, "last_write"),
                        notes(bucket)));
    }

    @Command(name = "create", description = "Create a bucket.")
    void create(
            @Parameters(paramLabel = "BUCKET", description = "The bucket's name.") String name,
            @Option(names = "--owner", paramLabel = "USER", description = "Who owns it (default: root).") @Nullable
                    String owner,
            @Option(names = "--pool", paramLabel = "POOL", description = "Where it lives (default: the first pool).")
                    @Nullable
                    String pool)
            throws IOException {
        JsonNode bucket = server().call("POST", BUCKETS, new NewBucket(name, owner, pool));
        say("Created bucket %s for %s, in pool %s.".formatted(name, cell(bucket, "owner"), cell(bucket, "pool")));
        bucket.path("warnings").forEach(warning -> warn(warning.asString()));
    }

    @Command(name = "owner", description = "Give a bucket to another owner, and its bytes to their tenant.")
    void owner(
            @Parameters(paramLabel = "BUCKET", description = "The bucket's name.") String name,
            @Parameters(paramLabel = "USER", description = "A user, or root.") String owner)
            throws IOException {
        server().call("PUT", path(BUCKETS + "/{}/owner", name), Map.of("owner", owner));
        say("Bucket %s belongs to %s.".formatted(name, owner));
    }

    @Command(name = "watch", description = "Say how long a bucket may go without a backup before someone is told.")
    void watch(
            @Parameters(paramLabel = "BUCKET", description = "The bucket's name.") String name,
            @Parameters(paramLabel = "DURATION", description = "A duration such as 26h or 8d, or off.") String duration,
            @Option(names = "--prefix", paramLabel = "P", description = "Count only keys that begin with this.")
                    @Nullable
                    String prefix,
            @Option(
                            names = "--min-size",
                            paramLabel = "SIZE",
                            description = "Count only objects of at least this size, such as 1MB.")
                    @Nullable
                    String minSize)
            throws IOException {
        String path = path(BUCKETS + "/{}/watch", name);
        if (duration.equals("off")) {
            if (prefix != null || minSize != null) {
                throw wrongUsage("--prefix and --min-size do not go with off.");
            }
            server().call("DELETE", path, null);
            say("Bucket %s is not watched.".formatted(name));
            return;
        }
        Duration watch = Units.parseDuration(duration)
                .orElseThrow(() -> wrongUsage("DURATION must be a duration such as 26h or 8d, or off."));
        long minBytes = minSize == null
                ? 0
                : Units.parseSize(minSize).orElseThrow(() -> wrongUsage("--min-size must be a size such as 1MB."));
        JsonNode bucket = server().call("PUT", path, new Watch(watch, prefix, minBytes));
        say("Bucket %s is overdue after %s without a new object%s.".formatted(name, duration, filter(bucket)));
    }

    /// Which objects a bucket's watch counts, or nothing if all.
    private static String filter(JsonNode bucket) {
        long minBytes = bucket.required("watch_min_bytes").asLong();
        String prefix = bucket.required("watch_prefix").asString();
        return (minBytes == 0 ? "" : " of at least " + formatSize(minBytes))
                + (prefix.isEmpty() ? "" : " under " + prefix);
    }

    private static String notes(JsonNode bucket) {
        Stream<String> states = Stream.of("moving", "rekeying", "published")
                .filter(state -> bucket.required(state).asBoolean());
        // PT26H reads as 26h.
        Stream<String> watch = bucket.required("watch").stringValueOpt().stream()
                .map(iso -> "watch " + iso.substring(2).toLowerCase(Locale.ROOT) + filter(bucket));
        return Stream.concat(states, watch).collect(Collectors.joining(", "));
    }

    @SuppressWarnings("NullAway.Init") // picocli sets the fields.
    abstract static class Publication extends JobCommand {
        @Parameters(paramLabel = "BUCKET", description = "The bucket's name.")
        String bucket;

        /// Gives whether no work is left.
        final boolean conclude(JobStatus job, String state) {
            List<String> warnings = job.resultAs(PublishReport.class).warnings();
            say("Bucket %s is %s.".formatted(bucket, state));
            warnings.forEach(ServerCommand::warn);
            return warnings.isEmpty();
        }

        @Override
        final String afterCancelling() {
            return "The server finishes a begun change by itself: \"strew bucket list\" shows whether it began.";
        }
    }

    @Command(name = "publish", description = "Let kits restore a bucket straight from the clouds.")
    static final class Publish extends Publication {
        @Override
        JobRequest request() {
            return new JobRequest.Publish(bucket);
        }

        @Override
        boolean report(JobStatus job, AdminClient server) {
            conclude(job, "published");
            return true;
        }
    }

    @Command(name = "unpublish", description = "Take what kits need of a bucket off the clouds.")
    static final class Unpublish extends Publication {
        @Override
        JobRequest request() {
            return new JobRequest.Unpublish(bucket);
        }

        @Override
        boolean report(JobStatus job, AdminClient server) {
            return conclude(job, "not published");
        }
    }

    @Command(name = "move", description = "Rewrite a bucket into another pool, while it stays in use.")
    @SuppressWarnings("NullAway.Init") // picocli sets the fields.
    static final class Move extends JobCommand {
        @Parameters(index = "0", paramLabel = "BUCKET", description = "The bucket's name.")
        private String bucket;

        @Parameters(index = "1", paramLabel = "POOL", description = "A pool that the server was started with.")
        private String pool;

        @Option(names = "--break-kits", description = "Go on even if some kits have too few of the pool's clouds.")
        private boolean breakKits;

        @Override
        JobRequest request() {
            return new JobRequest.MoveBucket(bucket, pool, breakKits);
        }

        @Override
        boolean report(JobStatus job, AdminClient server) {
            MoveReport report = job.resultAs(MoveReport.class);
            say("Bucket %s is in pool %s: moved %s, holding %s."
                    .formatted(bucket, pool, count(report.objects(), "object"), formatSize(report.bytes())));
            if (report.objects() > 0) {
                say("\"strew gc\" frees the space in the old pool.");
            }
            return true;
        }

        @Override
        String afterCancelling() {
            return "The server takes a begun move up again by itself; to undo it, move the bucket back.";
        }
    }
}
