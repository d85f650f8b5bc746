package strew.gateway.admin.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import strew.store.admin.Goal;
import strew.store.admin.Goal.Kind;

/// The work that a job is to do. In JSON, `kind` says which.
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
public sealed interface JobRequest {
    default String kind() {
        return getClass().getAnnotation(JsonTypeName.class).value();
    }

    /// How the store can tell the job's outcome, if it outlasts the job.
    default Goal goal() {
        return switch (this) {
            case Scrub _, Repair _, Collect _ -> Goal.of(Kind.MAINTENANCE, "");
            case Rewind job -> Goal.of(Kind.MAINTENANCE, job.bucket());
            case Import job -> Goal.of(Kind.MAINTENANCE, job.target());
            case RemoveBucket job -> Goal.of(Kind.MAINTENANCE, job.bucket());
            case ReplaceCloud job -> Goal.of(Kind.REPLACE_CLOUD, job.cloud());
            case MoveBucket job -> new Goal(Kind.MOVE, job.bucket(), job.pool());
            case Rekey job -> Goal.of(Kind.REKEY, job.bucket());
            case Publish job -> Goal.of(Kind.PUBLISH, job.bucket());
            case Unpublish job -> Goal.of(Kind.UNPUBLISH, job.bucket());
            case ReplaceKey _ -> Goal.of(Kind.REPLACE_KEY, "");
            case RetireKeys _ -> Goal.of(Kind.RETIRE_KEYS, "");
        };
    }

    /// `deep` is the part of the packs to read in full.
    @JsonTypeName("scrub")
    record Scrub(double deep, boolean repair) implements JobRequest {
        public Scrub {
            if (!(deep >= 0 && deep <= 1)) {
                throw Json.wrong(ProblemCode.BAD_VALUE, "deep must be from 0 to 1", "deep");
            }
        }
    }

    /// Writes the blobs that packs are known to lack.
    @JsonTypeName("repair")
    record Repair() implements JobRequest {}

    /// With `purge`, it keeps no history and erases all that was deleted. Otherwise, without a `grace`, the schedule's
    /// grace period applies.
    @JsonTypeName("gc")
    record Collect(@Nullable Duration grace, boolean dryRun, boolean purge) implements JobRequest {
        public static final Duration LONGEST_GRACE = Duration.ofDays(3650);

        public Collect {
            if (purge && grace != null && !grace.isZero()) {
                throw Json.wrong(ProblemCode.BAD_VALUE, "a purge keeps no history: leave out grace", "grace");
            }
            if (grace != null && (grace.isNegative() || grace.compareTo(LONGEST_GRACE) > 0)) {
                throw Json.wrong(
                        ProblemCode.BAD_VALUE, "grace must be from 0 to " + LONGEST_GRACE.toDays() + " days", "grace");
            }
        }
    }

    /// Brings `bucket` back as it was just before `at`, which is a time or an age.
    @JsonTypeName("rewind")
    record Rewind(
            String bucket,
            String at,
            @Nullable String prefix,
            @Nullable String into,
            boolean dryRun) implements JobRequest {
        public Rewind {
            Json.require(bucket, "bucket");
            Json.require(at, "at");
            HistoryApi.moment(at, "at");
            if (into != null) {
                BucketApi.checkName(into, "into");
            }
        }

        /// The same, with an age turned into a time.
        public Rewind resolved(Instant now) {
            return new Rewind(bucket, HistoryApi.moment(at, "at").resolve(now).toString(), prefix, into, dryRun);
        }
    }

    /// Copies `bucket` from another S3 server. Its `credentials` are never written as JSON.
    @JsonTypeName("import")
    record Import(
            String bucket,
            @Nullable String prefix,
            @Nullable String endpoint,
            @Nullable String region,
            @Nullable String caFile,
            @Nullable String into,
            boolean ignoreEtags,

            @JsonProperty(access = JsonProperty.Access.WRITE_ONLY) @Nullable
            Credentials credentials)
            implements JobRequest {
        public record Credentials(
                String accessKey,
                String secretKey,
                @Nullable String sessionToken) {
            public Credentials {
                Json.require(accessKey, "access_key");
                Json.require(secretKey, "secret_key");
            }

            @Override
            public String toString() {
                return "the source's credentials";
            }
        }

        public Import {
            Json.require(bucket, "bucket");
            BucketApi.checkName(into == null ? bucket : into, "into");
            if (endpoint != null && endpoint.contains("@")) {
                throw Json.wrong(ProblemCode.BAD_VALUE, "the endpoint must have no user name or password", "endpoint");
            }
        }

        /// The bucket that it writes to.
        public String target() {
            return into == null ? bucket : into;
        }

        public boolean copiesTheSameAs(Import other) {
            return target().equals(other.target())
                    && bucket.equals(other.bucket)
                    && Objects.equals(prefix, other.prefix)
                    && Objects.equals(endpoint, other.endpoint);
        }
    }

    /// Empties `bucket` and removes it, unless a lock forbids that.
    @JsonTypeName("bucket-remove")
    record RemoveBucket(String bucket, boolean bypassGovernance) implements JobRequest {
        public RemoveBucket {
            Json.require(bucket, "bucket");
        }
    }

    /// Moves `cloud` to the location that the configuration now gives for it.
    @JsonTypeName("cloud-replace")
    record ReplaceCloud(String cloud) implements JobRequest {
        public ReplaceCloud {
            Json.require(cloud, "cloud");
        }
    }

    /// Rewrites `bucket` into `pool`. With `breakKits`, does so even if some kits could then not restore it.
    @JsonTypeName("bucket-move")
    record MoveBucket(String bucket, String pool, boolean breakKits) implements JobRequest {
        public MoveBucket {
            Json.require(bucket, "bucket");
            Json.require(pool, "pool");
        }
    }

    /// Gives `bucket` a new key for later writes. With `active`, also rewraps its existing objects.
    @JsonTypeName("rekey")
    record Rekey(String bucket, boolean active) implements JobRequest {
        public Rekey {
            Json.require(bucket, "bucket");
        }
    }

    /// Lets kits restore `bucket`.
    @JsonTypeName("publish")
    record Publish(String bucket) implements JobRequest {
        public Publish {
            Json.require(bucket, "bucket");
        }
    }

    /// Takes what kits need of `bucket` off the clouds.
    @JsonTypeName("unpublish")
    record Unpublish(String bucket) implements JobRequest {
        public Unpublish {
            Json.require(bucket, "bucket");
        }
    }

    /// Makes a new recovery key.
    @JsonTypeName("key-replace")
    record ReplaceKey() implements JobRequest {}

    /// Stops the earlier recovery keys from working.
    @JsonTypeName("key-retire")
    record RetireKeys() implements JobRequest {}
}
