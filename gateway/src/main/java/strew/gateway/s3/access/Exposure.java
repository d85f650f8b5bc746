package strew.gateway.s3.access;

import com.google.common.base.Strings;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.policy.BucketPolicy;
import strew.store.Buckets;

/// Whom a bucket's S3 policy, its ACL and its objects' ACLs let in, besides those whom its formulas do.
///
/// @param isPublic whether any of them opens anything to everyone, or the objects have too many ACLs to tell
/// @param policy its text, as it was put
/// @param grants those of the ACL that count, such as "READ to everyone"
/// @param sharers those who own an object whose ACL lets others in, where "" is the bucket's owner
public record Exposure(boolean isPublic, @Nullable String policy, List<String> grants, Set<String> sharers) {
    public static Exposure of(Buckets buckets, String bucket) {
        BucketAccess access = BucketAccess.load(buckets.setting(bucket, BucketAccess.SETTING));
        BucketPolicy policy = access.parsedPolicy(bucket);
        boolean byPolicy = policy != null
                && policy.isPublic()
                && (access.block() == null || !access.block().restrictPolicy());
        List<Acl.Grant> grants = access.acl().grants().stream()
                .filter(grant -> !access.aclsOff()
                        && (grant.group() != null ? !access.ignoresPublicAcls() : grant.user() != null))
                .toList();
        List<Acl> objects = Acl.ofObjects(buckets, bucket, access);
        boolean byAcl = access.acl().opensToPublic()
                || objects.size() > Acl.MOST_SURVEYED
                || objects.stream().anyMatch(Acl::opensToPublic);
        return new Exposure(
                byPolicy || (byAcl && !access.aclsOff() && !access.ignoresPublicAcls()),
                access.policy(),
                grants.stream()
                        .map(grant -> grant.permission() + " to " + whom(grant))
                        .toList(),
                objects.stream()
                        .filter(Acl::shares)
                        .map(acl -> Strings.nullToEmpty(acl.owner()))
                        .collect(Collectors.toSet()));
    }

    public boolean sharesAnything() {
        return policy != null || !grants.isEmpty() || !sharers.isEmpty();
    }

    private static String whom(Acl.Grant grant) {
        Acl.Group group = grant.group();
        return group == null
                ? "user " + grant.user()
                : "the group " + group.uri().substring(group.uri().lastIndexOf('/') + 1);
    }
}
