package strew.gateway.s3.access;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.gateway.http.Exchange;
import strew.gateway.s3.auth.Caller;
import strew.gateway.s3.auth.Principal;
import strew.gateway.s3.policy.AccessRequest;
import strew.gateway.s3.policy.BucketPolicy;
import strew.gateway.s3.policy.Verdict;
import strew.gateway.s3.protocol.Ceilings;
import strew.gateway.s3.protocol.Operation;
import strew.gateway.s3.protocol.S3Request;
import strew.store.Bucket;
import strew.store.ObjectInfo;
import strew.store.admin.Policy;
import strew.store.engine.Store;

/// The one place that decides whether a caller may do something. It goes by the store's present state, so a change
/// counts from the next request.
///
/// A Deny in the bucket's policy wins. Otherwise any one of these is enough: being root or the bucket's owner, the
/// bucket's formulas, an Allow in its policy, or an ACL.
public final class Authorizer {
    private static final int CACHED_CHARACTERS = 1 << 20;

    /// Why an action is allowed or refused.
    enum Ground {
        OWNER,
        FORMULA,
        POLICY,
        ACL,
        NONE,
        DENIED;

        boolean admits() {
            return this != NONE && this != DENIED;
        }
    }

    /// @param anyVersion whether the decision holds for any version of the object, because it did not consult one
    record Decision(Ground ground, boolean firm) {}

    private record Stored(String bucket, String text) {}

    private record Rules(BucketAccess access, @Nullable BucketPolicy policy, boolean policyAdmits) {
        static final Rules NONE = new Rules(BucketAccess.PRIVATE, null, false);

        static Rules of(Stored stored) {
            BucketAccess access = BucketAccess.load(stored.text());
            BucketPolicy policy = access.parsedPolicy(stored.bucket());
            boolean restricted = access.block() != null && access.block().restrictPolicy();
            return new Rules(access, policy, policy != null && !(restricted && policy.isPublic()));
        }
    }

    private final Store store;
    private final Ceilings ceilings;
    private final LoadingCache<Stored, Rules> parsed = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(CACHED_CHARACTERS)
            .<Stored, Rules>weigher((stored, _) -> stored.text().length())
            .build(Rules::of);

    public Authorizer(Store store, Ceilings ceilings) {
        this.store = store;
        this.ceilings = ceilings;
    }

    /// Fails unless the operation may go ahead, on buckets that exist.
    public Permit authorize(
            Exchange exchange, S3Request request, @Nullable Caller caller, Operation.Authorised operation) {
        return new Permit(this, store, exchange, request, caller, operation);
    }

    /// Whether the bucket's policy or its own ACL opens anything to the public.
    public boolean isPublic(Bucket bucket) {
        return access(bucket).opensToPublic(bucket.name());
    }

    Ceilings ceilings() {
        return ceilings;
    }

    BucketAccess access(Bucket bucket) {
        return rules(bucket).access();
    }

    /// @param object supplies the version that the action is on, and is called only if the decision depends on it
    Decision decide(ConditionValues facts, RequestedAction claim, Supplier<@Nullable ObjectInfo> object) {
        var asked = new AtomicBoolean();
        Ground ground = ground(facts, claim, () -> {
            asked.set(true);
            return object.get();
        });
        return new Decision(ground, !asked.get());
    }

    private Ground ground(ConditionValues facts, RequestedAction claim, Supplier<@Nullable ObjectInfo> object) {
        Rules rules = rules(claim.bucket());
        Caller caller = facts.caller();
        boolean owns = caller != null
                && (caller.isRoot() || caller.name().equals(claim.bucket().owner()));
        Verdict verdict = rules.policy() == null || (owns && claim.action().managesPolicy())
                ? Verdict.SILENT
                : judge(rules.policy(), facts, claim, object);
        if (verdict == Verdict.DENY) {
            return Ground.DENIED;
        }
        if (owns) {
            return Ground.OWNER;
        }
        if (formulaAdmits(caller, claim.bucket(), claim.action().need)) {
            return Ground.FORMULA;
        }
        // As in S3, only a caller who may list a key is told that it is absent.
        if (claim.action().readsObject() && object.get() == null) {
            return ground(facts, new RequestedAction(Action.LIST_BUCKET, claim.bucket(), claim.object()), object);
        }
        if (verdict == Verdict.ALLOW && rules.policyAdmits()) {
            return Ground.POLICY;
        }
        return aclAdmits(rules.access(), caller == null ? null : caller.name(), claim.action(), object)
                ? Ground.ACL
                : Ground.NONE;
    }

    private static Verdict judge(
            BucketPolicy policy, ConditionValues facts, RequestedAction claim, Supplier<@Nullable ObjectInfo> object) {
        boolean denied = claim.action().alsoDeniedAs(claim.bucket().versioning().versioned()).stream()
                .map(other -> question(facts, new RequestedAction(other, claim.bucket(), claim.object()), object))
                .anyMatch(question -> policy.judge(question) == Verdict.DENY);
        return denied ? Verdict.DENY : policy.judge(question(facts, claim, object));
    }

    private static AccessRequest question(
            ConditionValues facts, RequestedAction claim, Supplier<@Nullable ObjectInfo> object) {
        Caller caller = facts.caller();
        return new AccessRequest(
                caller == null ? null : caller.name(),
                caller == null ? null : caller.tenant(),
                claim.action().policyName,
                claim.action() == Action.LIST_BUCKET ? claim.bucket().name() : claim.resource(),
                key -> facts.of(key, claim, object));
    }

    boolean formulaAdmits(@Nullable Caller caller, Bucket bucket, Action.Need need) {
        if (caller == null) {
            return false;
        }
        return switch (caller.principal()) {
            case Principal.Root _ -> true;
            case Principal.UserKey(var account) -> {
                Policy policy = store.admin().buckets().policy(bucket.name());
                yield need.isMet(right -> policy.admits(account.user(), bucket.owner(), right));
            }
        };
    }

    private static boolean aclAdmits(
            BucketAccess access, @Nullable String user, Action action, Supplier<@Nullable ObjectInfo> object) {
        if (access.aclsOff()) {
            return false;
        }
        boolean ignore = access.ignoresPublicAcls();
        return switch (action.grant) {
            case NONE -> false;
            case BUCKET_READ -> access.acl().gives(user, Acl.Permission.READ, ignore);
            case BUCKET_WRITE -> access.acl().gives(user, Acl.Permission.WRITE, ignore);
            case BUCKET_READ_ACP -> access.acl().gives(user, Acl.Permission.READ_ACP, ignore);
            case BUCKET_WRITE_ACP -> access.acl().gives(user, Acl.Permission.WRITE_ACP, ignore);
            case OBJECT_READ -> aclOf(object).gives(user, Acl.Permission.READ, ignore);
            case OBJECT_READ_ACP -> aclOf(object).gives(user, Acl.Permission.READ_ACP, ignore);
            case OBJECT_WRITE_ACP -> aclOf(object).gives(user, Acl.Permission.WRITE_ACP, ignore);
            case OBJECT_OWNER -> owns(user, object);
            case SHARING ->
                access.acl().gives(user, Acl.Permission.WRITE_ACP, ignore)
                        || (!owns(user, object) && aclOf(object).gives(user, Acl.Permission.WRITE_ACP, ignore));
        };
    }

    private static boolean owns(@Nullable String user, Supplier<@Nullable ObjectInfo> object) {
        return user != null && user.equals(aclOf(object).owner());
    }

    private static Acl aclOf(Supplier<@Nullable ObjectInfo> object) {
        ObjectInfo found = object.get();
        return found == null ? Acl.PRIVATE : Acl.within(found.description().attributes());
    }

    private Rules rules(Bucket bucket) {
        String text = store.buckets().setting(bucket.name(), BucketAccess.SETTING);
        return text == null ? Rules.NONE : parsed.get(new Stored(bucket.name(), text));
    }
}
