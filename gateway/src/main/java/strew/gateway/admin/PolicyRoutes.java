package strew.gateway.admin;

import static strew.gateway.admin.api.PolicyApi.EXPLAIN;
import static strew.gateway.admin.api.PolicyApi.POLICY;
import static strew.gateway.admin.api.PolicyApi.PREVIEW;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import strew.gateway.admin.api.Page;
import strew.gateway.admin.api.PolicyApi;
import strew.gateway.admin.api.PolicyApi.Changed;
import strew.gateway.admin.api.PolicyApi.Formulas;
import strew.gateway.admin.api.PolicyApi.Preview;
import strew.gateway.admin.api.PolicyApi.UserRights;
import strew.gateway.admin.api.PolicyApi.Verdict;
import strew.gateway.admin.api.ProblemCode;
import strew.gateway.admin.api.ProblemException;
import strew.gateway.s3.access.AccessSurvey;
import strew.gateway.s3.access.Reach;
import strew.gateway.s3.policy.Extent;
import strew.keyservice.formula.Formula;
import strew.keyservice.formula.FormulaException;
import strew.store.admin.Policy;
import strew.store.admin.Policy.Right;
import strew.store.admin.User;

/// A bucket's policy: what it is, whom it admits, and why.
final class PolicyRoutes {
    private static final int MOST_NAMED = 20;

    static final List<Route> ALL = List.of(
            Route.get(POLICY, call -> formulas(present(call))),
            Route.change("policy.set", "PUT", POLICY, 200, call -> set(call, requested(call)))
                    .reading(Formulas.class)
                    .conditional(),
            Route.change("policy.clear", "DELETE", POLICY, 200, call -> set(call, Policy.OWNER_ONLY))
                    .conditional(),
            Route.get(EXPLAIN, PolicyRoutes::explain),
            Route.query(PREVIEW, PolicyRoutes::preview).reading(Formulas.class));

    private PolicyRoutes() {}

    private static Changed set(AdminCall call, Policy policy) {
        AccessSurvey survey = survey(call);
        var comparison = new PolicyComparison(call.admin().users(), survey, present(call), policy);
        call.admin().buckets().setPolicy(call.variable("bucket"), policy);
        return new Changed(
                formulas(policy),
                comparison.names(user -> user.couldRead() && !user.read()),
                comparison.names(user -> user.couldWrite() && !user.write()),
                comparison.stillAdmitted(),
                survey.complete(),
                comparison.unheldAttributes());
    }

    private static Verdict explain(AdminCall call) {
        String name = call.requiredParameter("user");
        Right right = switch (call.requiredParameter("right")) {
            case "read" -> Right.READ;
            case "write" -> Right.WRITE;
            case "own" -> Right.OWN;
            default -> throw new ProblemException(ProblemCode.BAD_VALUE, "right must be read, write or own.", "right");
        };
        String owner = BucketRoutes.get(call).bucket().owner();
        if (name.equals(User.ROOT)) {
            return amended(
                    new Verdict(true, "The root credentials may do anything."),
                    survey(call).ofRoot(),
                    right);
        }
        User user = call.admin().users().get(name);
        Policy policy = present(call);
        var byFormula = new Verdict(policy.admits(user, owner, right), policy.explain(user, owner, right));
        AccessSurvey survey = survey(call);
        Verdict verdict = amended(byFormula, survey.of(user, policy), right);
        return verdict.allowed() || right != Right.READ || survey.complete()
                ? verdict
                : new Verdict(false, verdict.reason() + " " + PolicyApi.INCOMPLETE);
    }

    /// Adds what the S3 policy and the ACLs change.
    private static Verdict amended(Verdict byFormula, Reach reach, Right right) {
        Extent extent = right == Right.READ ? reach.read() : reach.write();
        if (right == Right.OWN || extent == (byFormula.allowed() ? Extent.ALL : Extent.NONE)) {
            return byFormula;
        }
        String change = byFormula.allowed()
                ? "But a Deny in the S3 policy refuses %s such requests."
                : "But the S3 policy or an ACL admits %s such requests.";
        return new Verdict(
                extent != Extent.NONE,
                byFormula.reason() + " " + change.formatted(extent == Extent.SOME ? "some" : "all"));
    }

    private static AccessSurvey survey(AdminCall call) {
        return new AccessSurvey(call.service().store(), call.variable("bucket"));
    }

    private static Preview preview(AdminCall call) throws IOException {
        Policy draft = requested(call);
        AccessSurvey survey = survey(call);
        var comparison = new PolicyComparison(call.admin().users(), survey, present(call), draft);
        Page<UserRights> page = Paging.of(
                call, (after, max) -> comparison.rightsAfter(after).limit(max).toList(), UserRights::user);
        return new Preview(
                formulas(draft),
                comparison.totals(),
                comparison
                        .rightsAfter("")
                        .filter(UserRights::loses)
                        .limit(MOST_NAMED)
                        .toList(),
                survey.ofStranger(),
                survey.complete(),
                comparison.unheldAttributes(),
                page.items(),
                page.next());
    }

    private static Formulas formulas(Policy policy) {
        return new Formulas(Objects.toString(policy.read(), null), Objects.toString(policy.write(), null));
    }

    private static Policy requested(AdminCall call) {
        Formulas formulas = call.body(Formulas.class);
        return new Policy(parse("read", formulas.read()), parse("write", formulas.write()));
    }

    private static @Nullable Formula parse(String field, @Nullable String text) {
        try {
            return text == null ? null : Formula.parse(text);
        } catch (FormulaException e) {
            throw new ProblemException(ProblemCode.BAD_FORMULA, String.valueOf(e.getMessage()), field, e.position());
        }
    }

    private static Policy present(AdminCall call) {
        return call.admin().buckets().policy(call.variable("bucket"));
    }
}
