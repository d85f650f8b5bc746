package strew.gateway.s3.access;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.protocol.StrictJson;
import strew.store.Bucket;
import strew.store.Buckets;
import strew.store.Description;

/// An access control list, of a bucket or of one version of an object.
///
/// The bucket's owner never appears in it by name, so that a former owner keeps no rights when the bucket is
/// transferred.
///
/// @param owner null for the bucket's owner
public record Acl(@Nullable String owner, List<Grant> grants) {
    /// The attribute that an object keeps its list in, unless that is [#PRIVATE].
    public static final String ATTRIBUTE = Description.ACL;

    public static final Acl PRIVATE = new Acl(null, List.of(Grant.toUser(null, Permission.FULL_CONTROL)));

    static final int MOST_SURVEYED = 10_000;

    /// What is granted.
    public enum Permission {
        READ,
        WRITE,
        READ_ACP,
        WRITE_ACP,
        FULL_CONTROL
    }

    /// S3's groups. Authenticated users are all the users of this store.
    public enum Group {
        ALL_USERS("global/AllUsers"),
        AUTHENTICATED_USERS("global/AuthenticatedUsers"),
        LOG_DELIVERY("s3/LogDelivery");

        private final String path;

        Group(String path) {
            this.path = path;
        }

        public String uri() {
            return "http://acs.amazonaws.com/groups/" + path;
        }
    }

    /// To a group, to a user, or with neither, to the bucket's owner.
    public record Grant(@Nullable Group group, @Nullable String user, Permission permission) {
        static Grant toUser(@Nullable String user, Permission permission) {
            return new Grant(null, user, permission);
        }

        boolean open() {
            return group == Group.ALL_USERS || group == Group.AUTHENTICATED_USERS;
        }
    }

    public static Acl within(Map<String, String> attributes) {
        String stored = attributes.get(ATTRIBUTE);
        return stored == null ? PRIVATE : StrictJson.load(stored, Acl.class);
    }

    /// The distinct lists of a bucket's versions, and one more than [#MOST_SURVEYED] if there are more.
    static List<Acl> ofObjects(Buckets buckets, String bucket, BucketAccess access) {
        return access.aclsOff()
                ? List.of()
                : buckets.objectAcls(bucket, MOST_SURVEYED + 1).stream()
                        .map(stored -> StrictJson.load(stored, Acl.class))
                        .toList();
    }

    public void addTo(Map<String, String> attributes) {
        attributes.compute(ATTRIBUTE, (_, _) -> equals(PRIVATE) ? null : StrictJson.store(this));
    }

    public String ownerIn(Bucket bucket) {
        return requireNonNullElse(owner, bucket.owner());
    }

    public boolean opensToPublic() {
        return grants.stream().anyMatch(Grant::open);
    }

    /// Whether it names anyone but the two owners.
    boolean shares() {
        return sharesMoreThan(PRIVATE);
    }

    /// Whether it grants anyone but the two owners something that `earlier` did not.
    boolean sharesMoreThan(Acl earlier) {
        return grants.stream()
                .filter(grant -> !earlier.grants.contains(grant))
                .anyMatch(grant -> grant.group() != null
                        || (grant.user() != null && !grant.user().equals(owner)));
    }

    /// @param user null if the request is not signed
    boolean gives(@Nullable String user, Permission wanted, boolean ignorePublic) {
        boolean onList = wanted == Permission.READ_ACP || wanted == Permission.WRITE_ACP;
        return (onList && user != null && user.equals(owner))
                || grants.stream()
                        .filter(grant -> grant.permission() == wanted || grant.permission() == Permission.FULL_CONTROL)
                        .anyMatch(grant -> grant.open()
                                ? !ignorePublic && (user != null || grant.group() == Group.ALL_USERS)
                                : user != null && user.equals(grant.user()));
    }
}
