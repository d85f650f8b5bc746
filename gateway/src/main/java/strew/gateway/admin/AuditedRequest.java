package strew.gateway.admin;

import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import strew.gateway.admin.api.JobRequest;
import strew.gateway.admin.api.Json;
import strew.gateway.admin.api.Problem;
import strew.gateway.admin.api.ProblemCode;
import strew.gateway.admin.api.ProblemException;
import strew.store.Actor;
import strew.store.admin.AuditLog;
import strew.store.admin.Goal;
import strew.store.admin.Outcome;
import strew.store.admin.Outcome.State;
import tools.jackson.databind.node.ObjectNode;

/// One change's entry in the audit log. It records the request and never the answer, which may hold secrets.
final class AuditedRequest {
    /// Left out of the log. An access key or a token's name is no secret, but a user may paste the secret in its place
    /// by mistake. Routes note them later, once the store has accepted them.
    private static final Set<String> UNRECORDED = Set.of("secret_key", "access_key", "token");

    private static final int CREATED = 201;

    private final AuditLog.Change entry;
    private Outcome success = Outcome.DONE;
    private boolean endsLater;

    private AuditedRequest(AuditLog.Change entry) {
        this.entry = entry;
    }

    /// Answers a route that changes something. Any problem but `pending` means that nothing has changed, or will.
    static @Nullable Object make(String actor, Route route, AdminCall call) {
        for (String name : call.query().keySet()) {
            if (!route.parameters().contains(name)) {
                throw new ProblemException(
                        ProblemCode.UNKNOWN_FIELD, "This route has no parameter " + name + ".", name);
            }
        }
        Goal goal = call.body() instanceof JobRequest job ? job.goal() : Goal.TRANSACTION;
        var change = new AuditedRequest(
                call.admin().audit().begin(actor, route.action(), detail(call).toString(), goal));
        Object answer;
        try {
            answer = Actor.as(
                    call.actor(), () -> change.entry.run(() -> route.answer().to(call.auditedAs(change))));
        } catch (IOException | RuntimeException e) {
            throw change.fail(ProblemException.of(e));
        }
        if (change.endsLater) {
            return answer;
        }
        Outcome outcome = change.entry.end(change.success);
        if (outcome.done()) {
            return answer;
        }
        // Only a creation's answer is passed on. Others are read from the store, which does not show the change yet.
        throw outcome.pending()
                ? change.pending(outcome, route.status() == CREATED ? answer : null)
                : new ProblemException(ProblemCode.UNAVAILABLE, outcome.detail());
    }

    /// The message for a pending change.
    static String describe(Outcome pending, String reference) {
        return "The change is pending, and may yet take effect: `strew audit --change %s` tells whether it has. %s"
                .formatted(reference, pending.detail())
                .strip();
    }

    /// Adds to the outcome what the request alone does not show.
    void note(String fact) {
        success = new Outcome(State.DONE, fact);
    }

    /// For work that outlasts its request, and ends the entry itself.
    AuditLog.Change endLater() {
        endsLater = true;
        return entry;
    }

    private ProblemException fail(ProblemException refusal) {
        Problem problem = refusal.problem();
        Outcome outcome =
                entry.end(new Outcome(problem.status() < 500 ? State.REFUSED : State.FAILED, problem.detail()));
        if (outcome.done()) {
            String detail = "The change was made, as `strew audit --change %s` shows, but its answer is lost. %s"
                    .formatted(entry.reference(), problem.detail());
            return new ProblemException(Problem.pending(detail, entry.reference(), null));
        }
        return outcome.pending() ? pending(outcome, null) : refusal;
    }

    private ProblemException pending(Outcome outcome, @Nullable Object result) {
        return new ProblemException(Problem.pending(
                describe(outcome, entry.reference()),
                entry.reference(),
                result == null ? null : Json.MAPPER.valueToTree(result)));
    }

    static ObjectNode detail(AdminCall call) {
        ObjectNode detail = Json.MAPPER.createObjectNode();
        call.variables().forEach(detail::put);
        call.query().forEach(detail::put);
        if (call.body() != null) {
            detail.setAll(Json.MAPPER.<ObjectNode>valueToTree(call.body()));
        }
        return detail.remove(UNRECORDED).removeNulls();
    }
}
