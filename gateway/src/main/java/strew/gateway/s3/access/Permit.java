package strew.gateway.s3.access;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.gateway.http.Exchange;
import strew.gateway.s3.auth.Caller;
import strew.gateway.s3.auth.Principal;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Errors;
import strew.gateway.s3.protocol.Conditions;
import strew.gateway.s3.protocol.LockHeaders;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.protocol.Operation;
import strew.gateway.s3.protocol.S3Request;
import strew.store.Bucket;
import strew.store.ObjectInfo;
import strew.store.Precondition;
import strew.store.RequestStart;
import strew.store.StoreException;
import strew.store.Upload;
import strew.store.admin.Users;
import strew.store.engine.Store;

/// One request's permissions: what it has been granted so far, and the methods to request more or to check again.
public final class Permit {
    /// The tenant of anonymous writers. No user's tenant can have this name, so their uploads' timing reveals nothing
    /// of what users have stored.
    private static final String NO_TENANT = "\0anonymous";

    private final Authorizer authorizer;
    private final Store store;
    private final @Nullable Bucket bucket;
    /// The first entry is the operation's own action, unless its check waits for the body.
    private final Map<RequestedAction, Authorizer.Decision> granted = new LinkedHashMap<>();

    private final List<RequestedAction> pending = new ArrayList<>();
    /// The right to share the new object. Checked without the object that it replaces, whose ACL must not count.
    private @Nullable RequestedAction sharing;

    private ConditionValues context;

    Permit(
            Authorizer authorizer,
            Store store,
            Exchange exchange,
            S3Request request,
            @Nullable Caller caller,
            Operation operation) {
        this.authorizer = authorizer;
        this.store = store;
        this.context = new ConditionValues(
                exchange, request, caller, operation, Suppliers.memoize(() -> headers(store, request, operation)));
        this.bucket =
                operation instanceof Operation.OnBucket on ? store.buckets().get(on.bucket()) : null;
        if (operation instanceof Operation.OnBucket on) {
            begin(on, request);
        } else if (caller == null) {
            throw S3Error.ACCESS_DENIED.because("The request is not signed.");
        }
    }

    private void begin(Operation.OnBucket operation, S3Request request) {
        RequestedAction own = RequestedAction.of(operation, bucket());
        // A policy may depend on what the body holds: a batch's keys, or the new tags or retention.
        boolean waits = access().policy() != null
                && (operation instanceof Operation.DeleteObjects
                        || (operation instanceof Operation.OnObjectSetting on && on.method() == Operation.Method.PUT));
        if (!waits) {
            require(own);
        } else if (own.object() != null) {
            pending.add(own);
        }
        expectOwner(bucket(), request.header("x-amz-expected-bucket-owner"));
        if (operation instanceof Operation.Copying copy) {
            Bucket source = store.buckets().get(copy.source().bucket());
            require(RequestedAction.reading(source, copy.source()));
            expectOwner(source, request.header("x-amz-source-expected-bucket-owner"));
        }
        if (own.object() != null && !own.action().readsObject()) {
            requireReadIfProbing(Conditions.of(request.headers()), own.object());
        }
    }

    private static Map<String, String> headers(Store store, S3Request request, Operation operation) {
        if (!(operation instanceof Operation.OnUpload on)) {
            return request.headers();
        }
        Upload upload = S3Errors.unless(
                StoreException.Reason.NO_SUCH_UPLOAD,
                () -> store.uploads().get(on.bucket(), on.name().key(), on.uploadId()));
        return upload == null ? Map.of() : upload.attributes();
    }

    private static void expectOwner(Bucket bucket, @Nullable String expected) {
        if (expected != null && !expected.equals(bucket.owner())) {
            throw S3Error.ACCESS_DENIED.because(
                    "The bucket " + bucket.name() + " has another owner than the one expected.");
        }
    }

    public @Nullable Caller caller() {
        return context.caller();
    }

    public boolean createsBuckets() {
        Caller caller = caller();
        return caller != null
                && switch (caller.principal()) {
                    case Principal.Root _ -> true;
                    case Principal.UserKey(var account) -> account.user().createsBuckets();
                };
    }

    /// The tenant whose data a write is deduplicated against.
    public String tenant() {
        Caller caller = caller();
        return caller == null ? NO_TENANT : caller.tenant();
    }

    /// The bucket that the request names, as it was when the request was admitted.
    public Bucket bucket() {
        return requireNonNull(bucket);
    }

    public BucketAccess access() {
        return authorizer.access(bucket());
    }

    /// Gives policy conditions these headers, such as tags read from a body, in place of the request's own.
    public void useConditionHeaders(Map<String, String> headers) {
        context = new ConditionValues(
                context.exchange(), context.request(), caller(), context.operation(), () -> headers);
    }

    /// Requires one more action, for the rest of the request.
    public void require(Action action, ObjectName name) {
        require(new RequestedAction(action, bucket(), name));
    }

    /// Fails only on an explicit Deny. For what a writer may set on a new object without a grant, such as tags.
    public void requireNotDenied(Action action, ObjectName name) {
        RequestedAction requested = new RequestedAction(action, bucket(), name);
        if (authorizer.decide(context, requested, () -> null).basis() == Authorizer.Basis.DENIED) {
            check(requested, () -> null);
        }
    }

    /// Requires the right to read an object of any bucket, for the rest of the request.
    public void requireToRead(ObjectName name) {
        require(RequestedAction.reading(bucketOf(name), name));
    }

    /// Requires the right to read if a conditional write's outcome would reveal something of the existing object.
    public void requireReadIfProbing(Conditions conditions, ObjectName name) {
        if (conditions.probes()) {
            require(RequestedAction.reading(bucket(), name));
        }
    }

    /// Whether the caller may do `action` on the object, for deciding what a response shows.
    public boolean may(Action action, ObjectName name, ObjectInfo object) {
        return authorizer
                .decide(context, new RequestedAction(action, bucketOf(name), name), () -> object)
                .basis()
                .admits();
    }

    /// Whether the caller may read this version, of any bucket.
    public boolean mayRead(ObjectName name, ObjectInfo object) {
        return authorizer
                .decide(context, RequestedAction.reading(bucketOf(name), name), () -> object)
                .basis()
                .admits();
    }

    /// Whether the caller may do `action` on the bucket.
    boolean may(Action action) {
        return authorizer
                .decide(context, new RequestedAction(action, bucket(), null), () -> null)
                .basis()
                .admits();
    }

    /// Authorizes one key of a batch delete, as part of the commit.
    public void requireToDelete(ObjectName name, Conditions conditions, @Nullable ObjectInfo found) {
        check(RequestedAction.deleting(reload(bucket()), name), () -> found);
        if (conditions.probes()) {
            check(RequestedAction.reading(bucket(), name), () -> found);
        }
    }

    /// Whether the request asks to bypass governance, and may. If it may not, the lock still applies.
    public boolean bypasses(ObjectName name) {
        RequestedAction requested = new RequestedAction(Action.BYPASS_GOVERNANCE_RETENTION, bucket(), name);
        return LockHeaders.bypasses(context.request())
                && authorizer
                        .decide(context, requested, lookUp(requested))
                        .basis()
                        .admits();
    }

    /// Authorizes again. A request that has read a body or waited calls this before it acts, so that it neither
    /// outlasts a revocation nor reaches a new bucket of the same name.
    public void confirm() {
        RequestStart.renew();
        context = new ConditionValues(
                context.exchange(), context.request(), callerNow(), context.operation(), context.headers());
        pending.forEach(this::require);
        pending.clear();
        if (granted.isEmpty() && bucket != null) {
            reload(bucket);
        }
        for (RequestedAction requested : granted.keySet()) {
            check(requested.on(reload(requested.bucket())), lookUp(requested));
        }
        if (sharing != null) {
            check(sharing.on(reload(sharing.bucket())), () -> null);
        }
    }

    /// Authorizes again as part of the commit itself, after the data has reached the clouds.
    public Precondition confirming(Precondition precondition) {
        return current -> {
            confirm();
            precondition.check(current);
        };
    }

    /// Authorizes again where the decision depended on the version, since the one opened may not be the one checked.
    public void confirm(ObjectName name, ObjectInfo opened) {
        granted.forEach((requested, decision) -> {
            if (!decision.anyVersion() && name.equals(requested.object())) {
                check(requested, () -> opened);
            }
        });
    }

    /// The ACL of the object that this request writes.
    ///
    /// A writer admitted by the formulas does not own the object, or its ACL would keep their access after a
    /// revocation.
    public Acl aclOfNew(ObjectName name) {
        Map<String, String> headers = context.request().headers();
        Authorizer.Basis basis = granted.values().iterator().next().basis();
        BucketAccess access = access();
        boolean given = AclReader.FOR_BUCKET_OWNER.equals(headers.get(AclReader.CANNED));
        if (given && (access.aclsOff() || access.ownership() == BucketAccess.Ownership.BUCKET_OWNER_PREFERRED)) {
            return Acl.PRIVATE;
        }
        Caller caller = caller();
        boolean guest = basis == Authorizer.Basis.POLICY || basis == Authorizer.Basis.ACL;
        Acl acl = acls(guest && caller != null && !access.aclsOff() ? caller.name() : null)
                .ofHeaders(headers);
        // Many clients send `private` by default. For an owner's object that changes nothing, so it is not refused.
        if (AclReader.asks(headers) && (guest || !acl.equals(Acl.PRIVATE))) {
            access.checkAllowed(acl);
        }
        requireToSetAcl(acl, name);
        return acl;
    }

    /// Requires the right to give a new object this ACL, for the rest of the request.
    public void requireToSetAcl(Acl acl, ObjectName name) {
        if (acl.shares()) {
            sharing = new RequestedAction(Action.SHARE_OBJECT, bucket(), name);
            check(sharing, () -> null);
        }
    }

    /// Requires the right to replace a version's ACL with this one.
    public void requireToReplaceAcl(Acl acl, ObjectName name, ObjectInfo object) {
        if (acl.sharesMoreThan(Acl.within(object.description().attributes()))) {
            Action action = name.version() == null ? Action.SHARE_OBJECT : Action.SHARE_OBJECT_VERSION;
            check(new RequestedAction(action, bucket(), name), () -> object);
        }
    }

    public LockRules locks() {
        return new LockRules(this, store.objects(), authorizer.ceilings().complianceLock());
    }

    /// A reader of ACLs for something that `owner` owns. Null means the bucket's owner.
    public AclReader acls(@Nullable String owner) {
        String bucketOwner = bucket == null ? requireNonNull(caller()).name() : bucket.owner();
        return new AclReader(store.admin().users(), bucketOwner, owner);
    }

    /// Whether the caller's list of buckets shows this one.
    public boolean shows(Bucket listed) {
        return Boolean.TRUE.equals(S3Errors.unless(
                StoreException.Reason.NO_SUCH_BUCKET,
                () -> authorizer.formulaAdmits(caller(), listed, Action.Need.EITHER)));
    }

    private void require(RequestedAction requested) {
        granted.put(requested, check(requested, lookUp(requested)));
    }

    private Authorizer.Decision check(RequestedAction requested, Supplier<@Nullable ObjectInfo> object) {
        Authorizer.Decision decision = authorizer.decide(context, requested, object);
        if (decision.basis().admits()) {
            return decision;
        }
        String action = "s3:" + requested.action().policyName;
        String name = requested.bucket().name();
        throw S3Error.ACCESS_DENIED.because(
                decision.basis() == Authorizer.Basis.DENIED
                        ? "The policy of the bucket " + name + " denies this request."
                        : caller() == null
                                ? "The request is not signed, and " + action + " is not open to everyone here."
                                : "This request takes " + requested.action().need.words + " the bucket " + name
                                        + ", or a grant of " + action + ".");
    }

    /// Looks up the action's object, lazily and once. A delete marker counts as no object.
    private Supplier<@Nullable ObjectInfo> lookUp(RequestedAction requested) {
        Supplier<Optional<ObjectInfo>> once = Suppliers.memoize(() -> Optional.ofNullable(requested.object())
                .map(name -> store.objects().find(name.bucket(), name.key(), name.version()))
                .filter(found -> !found.marker()));
        return () -> once.get().orElse(null);
    }

    private Bucket bucketOf(ObjectName name) {
        return name.bucket().equals(bucket().name())
                ? bucket()
                : store.buckets().get(name.bucket());
    }

    private Bucket reload(Bucket then) {
        Bucket now = store.buckets().get(then.name());
        if (!now.created().equals(then.created())) {
            throw S3Error.NO_SUCH_BUCKET.because("The bucket " + now.name() + " was deleted during the request.");
        }
        return now;
    }

    private @Nullable Caller callerNow() {
        Caller caller = caller();
        if (caller == null) {
            return null;
        }
        Principal now = switch (caller.principal()) {
            case Principal.Root root -> root;
            case Principal.UserKey(var account) -> new Principal.UserKey(accountNow(account));
        };
        return new Caller(now, caller.signer(), caller.signatureVersion(), caller.authType());
    }

    private Users.KeyOwner accountNow(Users.KeyOwner then) {
        Users.KeyOwner now = store.admin().users().findSigner(then.keys().accessKey());
        if (now == null
                || !now.keys().equals(then.keys())
                || !now.user().name().equals(then.user().name())) {
            throw S3Error.INVALID_ACCESS_KEY_ID.because("The access key was removed during the request.");
        }
        return now;
    }
}
