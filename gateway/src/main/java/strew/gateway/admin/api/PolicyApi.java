package strew.gateway.admin.api;

import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.access.Reach;

/// A bucket's read and write formulas.
public final class PolicyApi {
    public static final String POLICY = BucketApi.BUCKET + "/policy";
    public static final String EXPLAIN = POLICY + "/explain";
    public static final String PREVIEW = POLICY + "/preview";
    public static final String INCOMPLETE =
            "The bucket's objects have too many different ACLs to read them all, and those may still let someone read.";

    /// A policy as text. A null formula admits only the owner.
    public record Formulas(@Nullable String read, @Nullable String write) {}

    /// What a new policy has done.
    ///
    /// @param stillAdmitted those whom a formula no longer admits, and the S3 policy or an ACL does
    public record Changed(
            Formulas policy,
            List<String> lostRead,
            List<String> lostWrite,
            List<String> stillAdmitted,
            boolean complete,
            List<String> unheldAttributes) {}

    public record Verdict(boolean allowed, String reason) {}

    /// A page of the users under a draft, and what it means for all.
    ///
    /// @param losing the first of the users who lose a right
    /// @param complete whether every object's own ACL is counted
    public record Preview(
            Formulas policy,
            Totals totals,
            List<UserRights> losing,
            Reach stranger,
            boolean complete,
            List<String> unheldAttributes,
            List<UserRights> items,
            @Nullable String next) {}

    /// What a draft lets a user do, and what the present policy does.
    public record UserRights(
            String user,
            boolean read,
            boolean write,
            boolean couldRead,
            boolean couldWrite,
            Reach draft,
            Reach present) {
        public static UserRights of(String user, Reach draft, Reach present) {
            return new UserRights(
                    user, draft.reads(), draft.writes(), present.reads(), present.writes(), draft, present);
        }

        public boolean gains() {
            return present.lacksAnyOf(draft);
        }

        public boolean loses() {
            return draft.lacksAnyOf(present);
        }
    }

    /// How many users a draft lets read and write, and how many gain or lose either right by it.
    public record Totals(int readers, int writers, int gaining, int losing) {}

    private PolicyApi() {}
}
