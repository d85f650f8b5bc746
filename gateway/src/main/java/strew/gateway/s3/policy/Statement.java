package strew.gateway.s3.policy;

import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// One statement of a policy.
record Statement(
        boolean allows,
        Clause<Principal> principals,
        Clause<Template> actions,
        Clause<Template> resources,
        List<Condition> conditions) {

    /// An element or its `Not` form.
    record Clause<T>(List<T> entries, boolean negated) {
        boolean takes(Predicate<T> matches) {
            return negated != entries.stream().anyMatch(matches);
        }
    }

    /// A user, a tenant's users, or with neither, anyone at all.
    record Principal(@Nullable String tenant, @Nullable String user) {
        static final Principal ANYONE = new Principal(null, null);

        boolean takes(AccessRequest question) {
            return (tenant == null || tenant.equals(question.tenant()))
                    && (user == null || user.equals(question.user()));
        }
    }

    boolean appliesTo(AccessRequest question) {
        return principals.takes(principal -> principal.takes(question))
                && actions.takes(action -> action.matches(question.action(), true, question.facts()))
                && resources.takes(resource -> resource.matches(question.resource(), false, question.facts()))
                && conditions.stream().allMatch(condition -> condition.holds(question));
    }

    boolean names(String tenant) {
        return principals.entries().stream().anyMatch(principal -> tenant.equals(principal.tenant()))
                || conditions.stream().anyMatch(condition -> condition.names(tenant));
    }

    boolean isPublic() {
        return allows
                && principals.entries().contains(Principal.ANYONE)
                && conditions.stream().noneMatch(Condition::namesCallers);
    }
}
