package strew.gateway.admin;

import java.util.List;

/// Every route of the admin port.
final class Routes {
    /// Routes that belong together. The resource `openapi/NAME.yaml` describes them.
    record Family(String name, List<Route> routes) {}

    static final List<Family> FAMILIES = List.of(
            new Family("status", StatusRoutes.ALL),
            new Family("monitor", MonitorRoutes.ALL),
            new Family("prices", PriceRoutes.ALL),
            new Family("users", UserRoutes.ALL),
            new Family("tenants", TenantRoutes.ALL),
            new Family("buckets", BucketRoutes.ALL),
            new Family("files", FileRoutes.ALL),
            new Family("machines", MachineRoutes.ALL),
            new Family("reload", ReloadRoutes.ALL),
            new Family("history", HistoryRoutes.ALL),
            new Family("policies", PolicyRoutes.ALL),
            new Family("clouds", CloudRoutes.ALL),
            new Family("tokens", TokenRoutes.ALL),
            new Family("audit", AuditRoutes.ALL),
            new Family("jobs", JobRoutes.ALL),
            new Family("openapi", OpenApi.ROUTES));

    static final List<Route> ALL =
            FAMILIES.stream().flatMap(family -> family.routes().stream()).toList();

    private Routes() {}
}
