package strew.gateway.s3.access;

import com.google.common.collect.Iterables;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.access.Authorizer.Basis;
import strew.gateway.s3.access.Reach.Cause;
import strew.gateway.s3.policy.BucketPolicy;
import strew.gateway.s3.policy.Extent;
import strew.gateway.s3.policy.RequestKind;
import strew.gateway.s3.policy.Verdict;
import strew.store.Bucket;
import strew.store.admin.Policy;
import strew.store.admin.User;
import strew.store.engine.Store;

/// Tells who reaches a bucket. It puts the best and the worst case of each caller's requests to the [Authorizer]'s
/// rules.
public final class AccessSurvey {
    /// Whoever has one of these can destroy objects, or let themselves in.
    private static final List<Action> POWERS = List.of(
            Action.DELETE_OBJECT_VERSION,
            Action.PUT_LIFECYCLE_CONFIGURATION,
            Action.PUT_BUCKET_POLICY,
            Action.PUT_BUCKET_ACL,
            Action.SHARE_OBJECT);

    /// @param name null for a stranger
    /// @param formulas whether the formulas give a right
    private record Subject(@Nullable String name, @Nullable String tenant, Predicate<Policy.Right> formulas) {}

    private final Bucket bucket;
    private final Authorizer.Rules rules;

    /// Every grant that any object has.
    private final Acl widest;

    private final boolean complete;

    public AccessSurvey(Store store, String name) {
        bucket = store.buckets().get(name);
        rules = Authorizer.Rules.of(name, store.buckets().setting(name, BucketAccess.SETTING));
        List<Acl> acls = Acl.ofObjects(store.buckets(), name, rules.access());
        widest = new Acl(
                null,
                acls.stream().flatMap(acl -> acl.grants().stream()).distinct().toList());
        complete = acls.size() <= Acl.MOST_SURVEYED;
    }

    /// Whether every object's own ACL is counted.
    public boolean complete() {
        return complete;
    }

    public String owner() {
        return bucket.owner();
    }

    public Reach of(User user, Policy formulas) {
        return of(new Subject(user.name(), user.tenant(), right -> formulas.admits(user, bucket.owner(), right)));
    }

    public Reach ofRoot() {
        return of(new Subject(User.ROOT, User.ROOT, _ -> true));
    }

    /// For requests that are not signed.
    public Reach ofStranger() {
        return of(new Subject(null, null, _ -> false));
    }

    private Reach of(Subject subject) {
        Set<Cause> by = EnumSet.noneOf(Cause.class);
        Extent read = extent(subject, by, List.of(Action.GET_OBJECT, Action.GET_OBJECT_VERSION), List.of());
        Extent write = extent(subject, by, List.of(Action.PUT_OBJECT, Action.DELETE_OBJECT), POWERS);
        Extent list = extent(subject, by, List.of(Action.LIST_BUCKET, Action.LIST_BUCKET_VERSIONS), List.of());
        return new Reach(read, write, list, List.copyOf(by));
    }

    /// All of a right is its first action, with none of the `usual` denied. Any action is some of it. Adds the reasons
    /// to `by`.
    private Extent extent(Subject subject, Set<Cause> by, List<Action> usual, List<Action> others) {
        Action first = usual.getFirst();
        boolean always = basis(subject, first, verdict(subject, first, false), Acl.PRIVATE)
                .admits();
        boolean ever = false;
        for (Action action : Iterables.concat(usual, others)) {
            Acl object = action.readsObject() ? widest : Acl.PRIVATE;
            if (usual.contains(action)
                    && verdict(subject, action, false) == Verdict.DENY
                    && (always || basis(subject, action, Verdict.SILENT, object).admits())) {
                by.add(Cause.DENY);
                always = false;
            }
            Basis best = basis(subject, action, verdict(subject, action, true), object);
            ever |= best.admits();
            switch (best) {
                case OWNER -> by.add(Cause.OWNER);
                case FORMULA -> by.add(Cause.FORMULA);
                case POLICY -> by.add(Cause.S3_POLICY);
                case ACL -> by.add(action.readsObject() ? Cause.OBJECT_ACL : Cause.BUCKET_ACL);
                case NONE, DENIED -> {}
            }
        }
        return always ? Extent.ALL : ever ? Extent.SOME : Extent.NONE;
    }

    private Basis basis(Subject subject, Action action, Verdict verdict, Acl object) {
        Basis basis = Authorizer.byStanding(
                verdict, Authorizer.ownsBucket(subject.name(), bucket), () -> action.need.isMet(subject.formulas()));
        return basis != null ? basis : Authorizer.byGrant(rules, verdict, subject.name(), action, () -> object);
    }

    private Verdict verdict(Subject subject, Action action, boolean atBest) {
        BucketPolicy policy = rules.policy();
        if (policy == null || (action.managesPolicy() && Authorizer.ownsBucket(subject.name(), bucket))) {
            return Verdict.SILENT;
        }
        boolean onObjects = action.policyName.contains("Object");
        List<Verdict> verdicts = Stream.concat(
                        Stream.of(action),
                        action.alsoDeniedAs(bucket.versioning().versioned()).stream())
                .map(each ->
                        new RequestKind(subject.name(), subject.tenant(), each.policyName, bucket.name(), onObjects))
                .map(kind -> policy.evaluate(kind, atBest))
                .toList();
        return verdicts.contains(Verdict.DENY) ? Verdict.DENY : verdicts.getFirst();
    }
}
