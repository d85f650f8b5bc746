package strew.gateway.s3.access;

import com.google.common.base.CaseFormat;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Errors;
import strew.gateway.s3.policy.BucketPolicy;
import strew.gateway.s3.protocol.S3Limits;
import strew.gateway.s3.protocol.StrictJson;
import strew.keyservice.formula.Formula;
import strew.store.Bucket;
import strew.store.Buckets;
import strew.store.StoreException;

/// A bucket's four S3 access settings. They are stored as one, so that each is checked against the others atomically.
///
/// @param policy its text, exactly as it was put
public record BucketAccess(
        @Nullable String policy,
        Acl acl,
        @Nullable Ownership ownership,
        @Nullable Block block) {
    public static final String SETTING = Buckets.ACCESS;
    public static final BucketAccess PRIVATE = new BucketAccess(null, Acl.PRIVATE, null, null);

    /// Who owns what others write.
    public enum Ownership {
        /// ACLs are off.
        BUCKET_OWNER_ENFORCED,
        BUCKET_OWNER_PREFERRED,
        OBJECT_WRITER;

        public static Ownership named(String word, S3Error refusal) {
            return Arrays.stream(values())
                    .filter(each -> each.word().equals(word))
                    .findFirst()
                    .orElseThrow(() ->
                            refusal.because("Ownership is BucketOwnerEnforced, BucketOwnerPreferred or ObjectWriter."));
        }

        public String word() {
            return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, name());
        }
    }

    /// The public access block.
    public record Block(boolean blockAcls, boolean ignoreAcls, boolean blockPolicy, boolean restrictPolicy) {}

    public static BucketAccess load(@Nullable String stored) {
        return stored == null ? PRIVATE : StrictJson.load(stored, BucketAccess.class);
    }

    /// Whether any bucket's policy names a tenant.
    public static boolean anyPolicyNames(Buckets buckets, String tenant) {
        String name = Formula.normalise(tenant);
        return Stream.iterate(
                        buckets.list("", "", S3Limits.PAGE),
                        page -> !page.isEmpty(),
                        page -> buckets.list("", page.getLast().name(), S3Limits.PAGE))
                .flatMap(List::stream)
                .map(Bucket::name)
                .anyMatch(bucket -> {
                    BucketPolicy policy = load(S3Errors.unless(
                                    StoreException.Reason.NO_SUCH_BUCKET, () -> buckets.setting(bucket, SETTING)))
                            .parsedPolicy(bucket);
                    return policy != null && policy.names(name);
                });
    }

    public @Nullable String store() {
        return equals(PRIVATE) ? null : StrictJson.store(this);
    }

    public boolean aclsOff() {
        return ownership == Ownership.BUCKET_OWNER_ENFORCED;
    }

    boolean ignoresPublicAcls() {
        return block != null && block.ignoreAcls();
    }

    public @Nullable BucketPolicy parsedPolicy(String bucket) {
        return policy == null ? null : BucketPolicy.parse(policy, bucket, Action.POLICY_NAMES);
    }

    public boolean opensToPublic(String bucket) {
        BucketPolicy parsed = parsedPolicy(bucket);
        return (parsed != null && parsed.isPublic()) || (acl.opensToPublic() && !ignoresPublicAcls());
    }

    public BucketAccess withPolicy(@Nullable String text, String bucket) {
        var changed = new BucketAccess(text, acl, ownership, block);
        BucketPolicy parsed = changed.parsedPolicy(bucket);
        if (parsed != null && parsed.isPublic() && block != null && block.blockPolicy()) {
            throw S3Error.ACCESS_DENIED.because(
                    "The policy is public, and the bucket's public access block forbids that.");
        }
        return changed;
    }

    public BucketAccess withAcl(Acl other) {
        checkAllowed(other);
        return new BucketAccess(policy, other, ownership, block);
    }

    public BucketAccess withOwnership(@Nullable Ownership other) {
        if (other == Ownership.BUCKET_OWNER_ENFORCED && acl.shares()) {
            throw S3Error.INVALID_BUCKET_ACL_WITH_OBJECT_OWNERSHIP.because(
                    "BucketOwnerEnforced turns ACLs off, so the bucket's must be private.");
        }
        return new BucketAccess(policy, acl, other, block);
    }

    public BucketAccess withBlock(@Nullable Block other) {
        return new BucketAccess(policy, acl, ownership, other);
    }

    /// Fails unless this ACL may be put on the bucket or an object in it.
    public void checkAllowed(Acl asked) {
        if (aclsOff()) {
            throw S3Error.ACCESS_CONTROL_LIST_NOT_SUPPORTED.because("The bucket's ownership controls turn ACLs off.");
        }
        if (asked.opensToPublic() && block != null && block.blockAcls()) {
            throw S3Error.ACCESS_DENIED.because(
                    "The ACL is public, and the bucket's public access block forbids that.");
        }
    }
}
