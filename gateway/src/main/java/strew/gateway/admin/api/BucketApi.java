package strew.gateway.admin.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.access.Reach;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.ObjectName;
import strew.store.admin.BucketSettings.Details;

/// Buckets, with their owners and watches.
public final class BucketApi {
    public static final String BUCKETS = "/v1/buckets";
    public static final String BUCKET = BUCKETS + "/{bucket}";
    public static final String OWNER = BUCKET + "/owner";
    public static final String WATCH = BUCKET + "/watch";
    public static final String LIMITS = BUCKET + "/limits";
    public static final String SETTINGS = BUCKET + "/settings";

    /// A bucket in a list. It is public if its S3 policy, its ACL or an object's ACL opens anything to everyone.
    public record Listed(
            @JsonUnwrapped Details bucket,
            @JsonProperty("public") boolean isPublic) {}

    /// All that decides what a bucket keeps, and who reaches it.
    ///
    /// @param versioning `off`, `enabled` or `suspended`
    /// @param defaultRetention in words
    /// @param lifecycle each rule, in words
    /// @param read the formula for reading, as `write` is that for writing
    /// @param readers the users who may read at least some objects, as `writers` are those who may write
    /// @param grants those of its ACL, in words
    /// @param complete whether every object's own ACL is counted
    public record Settings(
            @JsonUnwrapped Details bucket,
            @JsonProperty("public") boolean isPublic,
            String versioning,
            boolean objectLock,
            @Nullable String defaultRetention,
            List<String> lifecycle,
            @Nullable String read,
            @Nullable String write,
            List<String> readers,
            List<String> writers,
            @Nullable String s3Policy,
            List<String> grants,
            Reach stranger,
            boolean complete) {}

    /// What went with a bucket.
    ///
    /// @param began the time to rewind to, to bring it back
    public record Removed(long versions, long bytes, Instant began) {}

    public record NewBucket(
            String name, @Nullable String owner, @Nullable String pool) {
        public NewBucket {
            Json.require(name, "name");
        }
    }

    public record Owner(String owner) {
        public Owner {
            Json.require(owner, "owner");
        }
    }

    public record Watch(Duration watch, @Nullable String prefix, long minBytes) {
        public Watch {
            Json.require(watch, "watch");
        }
    }

    public record CreatedBucket(
            @JsonUnwrapped Details bucket,
            @JsonProperty("public") boolean isPublic,
            List<String> warnings) {}

    private BucketApi() {}

    /// Refuses a name for a new bucket that S3 does not allow.
    public static void checkName(String name, String field) {
        try {
            ObjectName.checkBucket(name);
        } catch (S3Exception e) {
            throw new ProblemException(ProblemCode.BAD_VALUE, String.valueOf(e.getMessage()), field);
        }
    }
}
