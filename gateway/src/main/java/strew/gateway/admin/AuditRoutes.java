package strew.gateway.admin;

import static strew.gateway.admin.api.AuditApi.AUDIT;
import static strew.gateway.admin.api.AuditApi.AUDIT_ENTRY;

import com.google.common.base.Strings;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import strew.gateway.admin.api.Page;
import strew.store.admin.AuditLog;

/// The audit log, which [AuditedRequest] writes.
final class AuditRoutes {
    static final List<Route> ALL = List.of(
            Route.get(AUDIT, AuditRoutes::list),
            Route.get(AUDIT_ENTRY, call -> call.admin().audit().get(call.variable("reference"))));

    private AuditRoutes() {}

    private static Page<AuditLog.Entry> list(AdminCall call) throws IOException {
        return Paging.searched(
                call,
                (after, max) -> call.admin().audit().list(Paging.number(after, Long.MAX_VALUE), max),
                entry -> String.valueOf(entry.id()),
                entry ->
                        Stream.of(entry.actor(), entry.action(), entry.detail(), Strings.nullToEmpty(entry.outcome())));
    }
}
