package strew.gateway.admin;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import strew.gateway.admin.PolicyComparison.Standing;
import strew.gateway.admin.PolicyComparison.Totals;
import strew.keyservice.formula.Formula;
import strew.keyservice.formula.FormulaException;
import strew.store.admin.Policy;
import strew.store.admin.Policy.Right;
import strew.store.admin.User;

/// A bucket's policy: what it is, whom it admits, and why.
final class PolicyRoutes {
    private static final String POLICY = BucketRoutes.BUCKET + "/policy";

    static final List<Route> ALL = List.of(
            Route.get(POLICY, call -> Formulas.of(present(call))),
            Route.change(
                            "policy.set",
                            "PUT",
                            POLICY,
                            200,
                            call -> set(call, call.body(Formulas.class).parse()))
                    .reading(Formulas.class),
            Route.change("policy.clear", "DELETE", POLICY, 200, call -> set(call, Policy.OWNER_ONLY)),
            Route.get(POLICY + "/explain", PolicyRoutes::explain),
            Route.question(POLICY + "/preview", PolicyRoutes::preview).reading(Formulas.class));

    /// A policy as text. Null admits only the owner.
    record Formulas(@Nullable String read, @Nullable String write) {
        static Formulas of(Policy policy) {
            return new Formulas(Objects.toString(policy.read(), null), Objects.toString(policy.write(), null));
        }

        Policy parse() {
            return new Policy(parse("read", read), parse("write", write));
        }

        private static @Nullable Formula parse(String field, @Nullable String text) {
            try {
                return text == null ? null : Formula.parse(text);
            } catch (FormulaException e) {
                throw new ProblemException(
                        ProblemCode.BAD_FORMULA, String.valueOf(e.getMessage()), field, e.position());
            }
        }
    }

    record Changed(Formulas policy, List<String> lostRead, List<String> lostWrite, List<String> unheldAttributes) {}

    record Verdict(boolean allowed, String reason) {}

    record Preview(
            Formulas policy,
            Totals totals,
            List<String> unheldAttributes,
            List<Standing> items,
            @Nullable String next) {}

    private PolicyRoutes() {}

    private static Changed set(AdminCall call, Policy policy) {
        PolicyComparison comparison = compare(call, policy);
        List<String> lostWrite = comparison
                .standings("")
                .filter(user -> user.couldWrite() && !user.write())
                .map(Standing::user)
                .toList();
        List<String> unheld = comparison.unheldAttributes();
        List<String> lostRead = call.admin().buckets().setPolicy(call.variable("bucket"), policy);
        return new Changed(Formulas.of(policy), lostRead, lostWrite, unheld);
    }

    private static Verdict explain(AdminCall call) {
        String name = call.requiredParameter("user");
        Right right = switch (call.requiredParameter("right")) {
            case "read" -> Right.READ;
            case "write" -> Right.WRITE;
            case "own" -> Right.OWN;
            default -> throw new ProblemException(ProblemCode.BAD_VALUE, "right must be read, write or own.", "right");
        };
        String owner = BucketRoutes.get(call).owner();
        if (name.equals(User.ROOT)) {
            return new Verdict(true, "The root credentials may do anything.");
        }
        User user = call.admin().users().get(name);
        Policy policy = present(call);
        return new Verdict(policy.admits(user, owner, right), policy.explain(user, owner, right));
    }

    private static Preview preview(AdminCall call) throws IOException {
        Policy draft = call.body(Formulas.class).parse();
        PolicyComparison comparison = compare(call, draft);
        Page<Standing> page = Page.of(
                call, (after, max) -> comparison.standings(after).limit(max).toList(), Standing::user);
        return new Preview(
                Formulas.of(draft), comparison.totals(), comparison.unheldAttributes(), page.items(), page.next());
    }

    private static PolicyComparison compare(AdminCall call, Policy draft) {
        return new PolicyComparison(call.admin().users(), BucketRoutes.get(call).owner(), present(call), draft);
    }

    private static Policy present(AdminCall call) {
        return call.admin().buckets().policy(call.variable("bucket"));
    }
}
