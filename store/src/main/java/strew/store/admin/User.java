package strew.store.admin;

import com.google.common.collect.ImmutableSet;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/// A user, without any secret. The name is also the S3 canonical id and display name.
public record User(
        String name,
        @Nullable String email,
        String tenant,
        SortedSet<String> attributes,
        Instant created,
        boolean createsBuckets,
        List<AccessKey> accessKeys,
        List<Kit> kits,
        String revision) {
    /// The name and the tenant of the root credentials, which are not a stored user.
    public static final String ROOT = "root";

    /// The public half of a pair of S3 keys.
    ///
    /// @param lastUsed to the minute, or null if it has signed nothing since the last recovery
    public record AccessKey(
            String id, Instant created, @Nullable Instant lastUsed) {}

    /// A restore kit that has not been revoked, with the attributes that the user had when it was made.
    public record Kit(int serial, Instant created, SortedSet<String> attributes) {}

    /// What formulas see: the attributes, and `user:NAME` and `tenant:NAME`.
    public Set<String> allAttributes() {
        return ImmutableSet.<String>builder()
                .addAll(attributes)
                .add(attributeOf(name), "tenant:" + tenant)
                .build();
    }

    public User withAttributes(SortedSet<String> others) {
        return new User(name, email, tenant, others, created, createsBuckets, accessKeys, kits, revision);
    }

    /// The attribute that only the user of this name has.
    public static String attributeOf(String name) {
        return "user:" + name;
    }
}
