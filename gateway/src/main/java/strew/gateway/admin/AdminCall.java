package strew.gateway.admin;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.gateway.admin.api.ProblemCode;
import strew.gateway.admin.api.ProblemException;
import strew.gateway.http.Exchange;
import strew.store.admin.Admin;
import strew.store.admin.Tokens.Token;

/// An admin request that has been authenticated and parsed.
///
/// @param serving empty while the server starts or stops
/// @param token the caller's, unless the route needs none
/// @param change the request's entry in the audit log, if it changes something
record AdminCall(
        Optional<Service> serving,
        Exchange exchange,
        @Nullable Token token,
        Map<String, String> variables,
        Map<String, String> query,
        @Nullable Object body,
        @Nullable AuditedRequest change) {

    static ProblemException notServing() {
        return new ProblemException(
                ProblemCode.UNAVAILABLE, "The server is starting or stopping, or cannot join its store.");
    }

    Service service() {
        return serving.orElseThrow(AdminCall::notServing);
    }

    /// What history calls the caller. The prefix tells a token from a user of the same name.
    String actor() {
        return "token:" + requireNonNull(token).name();
    }

    Admin admin() {
        return service().store().admin();
    }

    /// What stands in the path for `{name}`.
    String variable(String name) {
        return requireNonNull(variables.get(name));
    }

    String requiredParameter(String name) {
        String value = query.get(name);
        if (value == null) {
            throw new ProblemException(ProblemCode.MISSING_FIELD, "The query must give " + name + ".", name);
        }
        return value;
    }

    <T> T body(Class<T> type) {
        return type.cast(requireNonNull(body));
    }

    AuditedRequest audited() {
        return requireNonNull(change);
    }

    AdminCall auditedAs(AuditedRequest entry) {
        return new AdminCall(serving, exchange, token, variables, query, body, entry);
    }
}
