package strew.gateway.admin;

import java.io.IOException;
import java.util.List;
import strew.store.admin.AuditLog;

/// The audit log, which [AuditedRequest] writes.
final class AuditRoutes {
    static final List<Route> ALL = List.of(
            Route.get("/v1/audit", AuditRoutes::list),
            Route.get("/v1/audit/{reference}", call -> call.admin().audit().get(call.variable("reference"))));

    private AuditRoutes() {}

    private static Page<AuditLog.Entry> list(AdminCall call) throws IOException {
        return Page.of(
                call,
                (after, max) -> call.admin().audit().list(Page.number(after, Long.MAX_VALUE), max),
                entry -> String.valueOf(entry.id()));
    }
}
