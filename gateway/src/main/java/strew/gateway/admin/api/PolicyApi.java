package strew.gateway.admin.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// A bucket's read and write formulas.
public final class PolicyApi {
    public static final String POLICY = BucketApi.BUCKET + "/policy";
    public static final String EXPLAIN = POLICY + "/explain";
    public static final String PREVIEW = POLICY + "/preview";

    /// A policy as text. A null formula admits only the owner.
    public record Formulas(@Nullable String read, @Nullable String write) {}

    public record Changed(
            Formulas policy, List<String> lostRead, List<String> lostWrite, List<String> unheldAttributes) {}

    public record Verdict(boolean allowed, String reason) {}

    public record Preview(
            Formulas policy,
            Totals totals,
            List<String> unheldAttributes,
            List<UserRights> items,
            @Nullable String next) {}

    /// What a draft lets a user do, and what the present policy does.
    public record UserRights(String user, boolean read, boolean write, boolean couldRead, boolean couldWrite) {}

    /// How many users a draft lets read and write, and how many gain or lose either right by it.
    public record Totals(int readers, int writers, int gaining, int losing) {}

    private PolicyApi() {}
}
