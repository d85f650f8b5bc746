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
        boolean matches(Predicate<T> matches) {
            return negated != entries.stream().anyMatch(matches);
        }
    }

    /// A user, a tenant's users, or with neither, anyone at all.
    record Principal(@Nullable String tenant, @Nullable String user) {
        static final Principal ANYONE = new Principal(null, null);

        boolean matches(AccessRequest request) {
            return (tenant == null || tenant.equals(request.tenant())) && (user == null || user.equals(request.user()));
        }
    }

    boolean appliesTo(AccessRequest request) {
        return principals.matches(principal -> principal.matches(request))
                && actions.matches(action -> action.matches(request.action(), true, request.values()))
                && resources.matches(resource -> resource.matches(request.resource(), false, request.values()))
                && conditions.stream().allMatch(condition -> condition.holds(request));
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
