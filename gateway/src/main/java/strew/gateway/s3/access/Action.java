package strew.gateway.s3.access;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CaseFormat;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.store.admin.Policy.Right;

/// What a request may need permission for: its name in a bucket policy, the rights that give it under the bucket's
/// formulas, and the grant that gives it under an ACL.
public enum Action {
    HEAD_BUCKET("ListBucket", Need.EITHER, Grant.BUCKET_READ),
    LIST_BUCKET(Need.READ, Grant.BUCKET_READ),
    LIST_BUCKET_VERSIONS(Need.READ, Grant.BUCKET_READ),
    // An upload's id cannot be guessed, so a writer who may not list them reaches only their own.
    LIST_BUCKET_MULTIPART_UPLOADS(Need.BOTH, Grant.BUCKET_READ),
    LIST_MULTIPART_UPLOAD_PARTS(Need.WRITE, Grant.BUCKET_WRITE),
    ABORT_MULTIPART_UPLOAD(Need.WRITE, Grant.BUCKET_WRITE),
    DELETE_BUCKET(Need.OWN),

    GET_OBJECT(Need.READ, Grant.OBJECT_READ),
    GET_OBJECT_VERSION(Need.READ, Grant.OBJECT_READ),
    GET_OBJECT_ATTRIBUTES(Need.READ, Grant.OBJECT_READ),
    GET_OBJECT_VERSION_ATTRIBUTES(Need.READ, Grant.OBJECT_READ),
    PUT_OBJECT(Need.WRITE, Grant.BUCKET_WRITE),
    DELETE_OBJECT(Need.WRITE, Grant.BUCKET_WRITE),
    // So versions protect against a writer's stolen key, even without a lock.
    DELETE_OBJECT_VERSION(Need.OWN),
    GET_OBJECT_ACL(Need.READ, Grant.OBJECT_READ_ACP),
    GET_OBJECT_VERSION_ACL(Need.READ, Grant.OBJECT_READ_ACP),
    PUT_OBJECT_ACL(Need.OWN, Grant.OBJECT_WRITE_ACP),
    PUT_OBJECT_VERSION_ACL(Need.OWN, Grant.OBJECT_WRITE_ACP),
    // An ACL that grants access to others also needs one of these. Owning the object is not enough, since any writer
    // can become an owner.
    SHARE_OBJECT("PutObjectAcl", Need.OWN, Grant.SHARING),
    SHARE_OBJECT_VERSION("PutObjectVersionAcl", Need.OWN, Grant.SHARING),
    GET_OBJECT_TAGGING(Need.READ, Grant.OBJECT_OWNER),
    GET_OBJECT_VERSION_TAGGING(Need.READ, Grant.OBJECT_OWNER),
    PUT_OBJECT_TAGGING(Need.WRITE, Grant.OBJECT_OWNER),
    DELETE_OBJECT_TAGGING(Need.WRITE, Grant.OBJECT_OWNER),
    PUT_OBJECT_VERSION_TAGGING(Need.WRITE, Grant.OBJECT_OWNER),
    DELETE_OBJECT_VERSION_TAGGING(Need.WRITE, Grant.OBJECT_OWNER),
    GET_OBJECT_RETENTION(Need.READ),
    PUT_OBJECT_RETENTION(Need.WRITE),
    LOCK_OTHERS_OBJECT("PutObjectRetention", Need.OWN, Grant.NONE),
    GET_OBJECT_LEGAL_HOLD(Need.READ),
    PUT_OBJECT_LEGAL_HOLD(Need.OWN),
    BYPASS_GOVERNANCE_RETENTION(Need.OWN),

    GET_BUCKET_ACL(Need.READ, Grant.BUCKET_READ_ACP),
    PUT_BUCKET_ACL(Need.OWN, Grant.BUCKET_WRITE_ACP),
    GET_BUCKET_CORS(Need.EITHER),
    PUT_BUCKET_CORS(Need.OWN),
    GET_ENCRYPTION_CONFIGURATION(Need.EITHER),
    PUT_ENCRYPTION_CONFIGURATION(Need.OWN),
    GET_LIFECYCLE_CONFIGURATION(Need.EITHER),
    PUT_LIFECYCLE_CONFIGURATION(Need.OWN),
    GET_BUCKET_LOCATION(Need.EITHER),
    GET_BUCKET_OBJECT_LOCK_CONFIGURATION(Need.EITHER),
    PUT_BUCKET_OBJECT_LOCK_CONFIGURATION(Need.OWN),
    GET_BUCKET_OWNERSHIP_CONTROLS(Need.EITHER),
    PUT_BUCKET_OWNERSHIP_CONTROLS(Need.OWN),
    GET_BUCKET_POLICY(Need.OWN),
    PUT_BUCKET_POLICY(Need.OWN),
    DELETE_BUCKET_POLICY(Need.OWN),
    GET_BUCKET_POLICY_STATUS(Need.OWN),
    GET_BUCKET_PUBLIC_ACCESS_BLOCK(Need.EITHER),
    PUT_BUCKET_PUBLIC_ACCESS_BLOCK(Need.OWN),
    GET_REPLICATION_CONFIGURATION(Need.EITHER),
    GET_BUCKET_TAGGING(Need.EITHER),
    PUT_BUCKET_TAGGING(Need.OWN),
    GET_BUCKET_VERSIONING(Need.EITHER),
    PUT_BUCKET_VERSIONING(Need.OWN),
    GET_BUCKET_WEBSITE(Need.EITHER),
    GET_ACCELERATE_CONFIGURATION(Need.EITHER),
    PUT_ACCELERATE_CONFIGURATION(Need.OWN),
    GET_BUCKET_LOGGING(Need.EITHER),
    PUT_BUCKET_LOGGING(Need.OWN),
    GET_BUCKET_NOTIFICATION(Need.EITHER),
    PUT_BUCKET_NOTIFICATION(Need.OWN),
    GET_BUCKET_REQUEST_PAYMENT(Need.EITHER),
    PUT_BUCKET_REQUEST_PAYMENT(Need.OWN),
    GET_ANALYTICS_CONFIGURATION(Need.EITHER),
    GET_INTELLIGENT_TIERING_CONFIGURATION(Need.EITHER),
    GET_INVENTORY_CONFIGURATION(Need.EITHER),
    GET_METRICS_CONFIGURATION(Need.EITHER);

    static final Set<String> POLICY_NAMES =
            Arrays.stream(values()).map(action -> action.policyName).collect(Collectors.toUnmodifiableSet());

    /// The rights that an action needs under a bucket's formulas.
    enum Need {
        EITHER("the right to read or to write"),
        READ("the right to read"),
        WRITE("the right to write"),
        BOTH("the rights to read and to write"),
        OWN("being the owner of");

        final String words;

        Need(String words) {
            this.words = words;
        }

        boolean isMet(Predicate<Right> has) {
            return switch (this) {
                case EITHER -> has.test(Right.READ) || has.test(Right.WRITE);
                case READ -> has.test(Right.READ);
                case WRITE -> has.test(Right.WRITE);
                case BOTH -> has.test(Right.READ) && has.test(Right.WRITE);
                case OWN -> has.test(Right.OWN);
            };
        }
    }

    /// The ACL grant that permits an action.
    enum Grant {
        NONE,
        BUCKET_READ,
        BUCKET_WRITE,
        BUCKET_READ_ACP,
        BUCKET_WRITE_ACP,
        OBJECT_READ,
        OBJECT_READ_ACP,
        OBJECT_WRITE_ACP,
        OBJECT_OWNER,
        /// `WRITE_ACP` on the bucket, or on an object of someone else's.
        SHARING
    }

    final String policyName;
    final Need need;
    final Grant grant;

    Action(Need need) {
        this(need, Grant.NONE);
    }

    Action(Need need, Grant grant) {
        this(null, need, grant);
    }

    Action(@Nullable String policyName, Need need, Grant grant) {
        this.policyName =
                requireNonNullElse(policyName, CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, name()));
        this.need = need;
        this.grant = grant;
    }

    /// Whether the action reads an object, and so reveals whether it exists.
    boolean readsObject() {
        return name().startsWith("GET_OBJECT");
    }

    /// The other actions whose Deny refuses this one too. As in S3, reading attributes needs permission to read the
    /// object. Without versioning, the null version is the object itself.
    List<Action> alsoDeniedAs(boolean versioned) {
        return switch (this) {
            case GET_OBJECT_ATTRIBUTES -> List.of(GET_OBJECT);
            case GET_OBJECT_VERSION_ATTRIBUTES ->
                versioned
                        ? List.of(GET_OBJECT_VERSION)
                        : List.of(GET_OBJECT_VERSION, GET_OBJECT_ATTRIBUTES, GET_OBJECT);
            case GET_OBJECT_VERSION -> versioned ? List.of() : List.of(GET_OBJECT);
            case GET_OBJECT_VERSION_ACL -> versioned ? List.of() : List.of(GET_OBJECT_ACL);
            case PUT_OBJECT_VERSION_ACL -> versioned ? List.of() : List.of(PUT_OBJECT_ACL);
            case GET_OBJECT_VERSION_TAGGING -> versioned ? List.of() : List.of(GET_OBJECT_TAGGING);
            case PUT_OBJECT_VERSION_TAGGING -> versioned ? List.of() : List.of(PUT_OBJECT_TAGGING);
            case DELETE_OBJECT_VERSION_TAGGING -> versioned ? List.of() : List.of(DELETE_OBJECT_TAGGING);
            default -> List.of();
        };
    }

    /// No policy can deny these to the bucket's owner, so that a bad policy can always be fixed.
    boolean managesPolicy() {
        return this == GET_BUCKET_POLICY || this == PUT_BUCKET_POLICY || this == DELETE_BUCKET_POLICY;
    }
}
