package strew.gateway.admin.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.ObjectName;
import strew.store.admin.BucketSettings.Details;

/// Buckets, with their owners and watches.
public final class BucketApi {
    public static final String BUCKETS = "/v1/buckets";
    public static final String BUCKET = BUCKETS + "/{bucket}";
    public static final String OWNER = BUCKET + "/owner";
    public static final String WATCH = BUCKET + "/watch";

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

    public record CreatedBucket(@JsonUnwrapped Details bucket, List<String> warnings) {}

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
