package strew.gateway.admin.api;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.access.Reach;
import strew.store.admin.User;
import strew.store.admin.Users.KeyPair;

/// Users, with their access keys and their kits.
public final class UserApi {
    public static final String USERS = "/v1/users";
    public static final String USER = USERS + "/{user}";
    public static final String EMAIL = USER + "/email";
    public static final String ATTRIBUTES = USER + "/attributes";
    public static final String ATTRIBUTES_PREVIEW = ATTRIBUTES + "/preview";
    public static final String BUCKETS_OF = USER + "/buckets";
    public static final String DEPARTURE = USER + "/departure";
    public static final String KIT_FILES = USER + "/kit-files";
    public static final String KEYS = USER + "/keys";
    public static final String KEY = KEYS + "/{access_key}";
    public static final String KITS = USER + "/kits";
    public static final String KIT = KITS + "/{serial}";

    public record NewUser(
            String name,
            @Nullable String email,
            @Nullable String tenant,
            @Nullable Set<String> attributes,
            @Nullable String accessKey,
            @Nullable String secretKey) {
        public NewUser {
            Json.require(name, "name");
        }
    }

    public record AddedUser(User user, KeyPair keys) {}

    public record NewKey(
            @Nullable String accessKey, @Nullable String secretKey) {}

    public record NewKit(@Nullable Set<String> clouds) implements Json.MayBeEmpty {}

    public record Email(String email) {
        public Email {
            Json.require(email, "email");
        }
    }

    public record Attributes(
            @Nullable Set<String> give, @Nullable Set<String> take) {}

    /// The buckets on which a user would have less than now.
    public record AttributesPreview(List<String> losing) {}

    public record BucketRights(String bucket, Reach reach) {}

    /// What removing a user would do.
    ///
    /// @param toRekey the buckets whose present objects their kits would still open, until an active rekey
    /// @param warnings what stays open that they shared, and whether the heir would go over a quota
    public record Departure(List<String> owned, List<String> toRekey, List<String> warnings) {}

    /// A whole kit, with the clouds' read-only credentials.
    public record KitFile(int serial, String text, List<String> warnings) {
        @Override
        public String toString() {
            return "kit " + serial;
        }
    }

    private UserApi() {}
}
