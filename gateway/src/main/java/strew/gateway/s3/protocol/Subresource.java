package strew.gateway.s3.protocol;

import com.google.common.base.CaseFormat;
import java.util.List;
/// A setting of a bucket or an object, which a request names in its query.

public sealed interface Subresource {
    String parameter();

    /// The methods that strew answers, besides GET.
    List<String> writes();

    /// Of a bucket.
    @SuppressWarnings("ImmutableEnumChecker")
    enum OfBucket implements Subresource {
        ACCELERATE("accelerate", "PUT"),
        ACL("acl", "PUT"),
        ANALYTICS("analytics"),
        CORS("cors", "PUT", "DELETE"),
        ENCRYPTION("encryption", "PUT", "DELETE"),
        INTELLIGENT_TIERING("intelligent-tiering"),
        INVENTORY("inventory"),
        LIFECYCLE("lifecycle", "PUT", "DELETE"),
        LOCATION("location"),
        LOGGING("logging", "PUT"),
        METRICS("metrics"),
        NOTIFICATION("notification", "PUT"),
        OBJECT_LOCK("object-lock", "PUT"),
        OWNERSHIP_CONTROLS("ownershipControls", "PUT", "DELETE"),
        POLICY("policy", "PUT", "DELETE"),
        POLICY_STATUS("policyStatus"),
        PUBLIC_ACCESS_BLOCK("publicAccessBlock", "PUT", "DELETE"),
        REPLICATION("replication"),
        REQUEST_PAYMENT("requestPayment", "PUT"),
        TAGGING("tagging", "PUT", "DELETE"),
        VERSIONING("versioning", "PUT"),
        WEBSITE("website");

        private final String parameter;
        private final List<String> writes;

        OfBucket(String parameter, String... writes) {
            this.parameter = parameter;
            this.writes = List.of(writes);
        }

        @Override
        public String parameter() {
            return parameter;
        }

        @Override
        public List<String> writes() {
            return writes;
        }
    }

    /// Of one version of an object.
    enum OfObject implements Subresource {
        ACL,
        LEGAL_HOLD,
        RETENTION,
        TAGGING;

        @Override
        public String parameter() {
            return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_HYPHEN, name());
        }

        @Override
        public List<String> writes() {
            return this == TAGGING ? List.of("PUT", "DELETE") : List.of("PUT");
        }
    }
}
