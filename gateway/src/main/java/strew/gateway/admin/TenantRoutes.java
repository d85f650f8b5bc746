package strew.gateway.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.admin.Tenants.Tenant;

/// Tenants and their quotas.
final class TenantRoutes {
    private static final String TENANTS = "/v1/tenants";
    private static final String TENANT = TENANTS + "/{tenant}";

    static final List<Route> ALL = List.of(
            Route.get(TENANTS, call -> Page.of(call, call.admin().tenants()::list, Tenant::name)),
            Route.get(TENANT, TenantRoutes::get),
            Route.change("tenant.remove", "DELETE", TENANT, 204, TenantRoutes::remove),
            Route.change("tenant.quota.set", "PUT", TENANT + "/quota", 200, TenantRoutes::setQuota)
                    .reading(Quota.class),
            Route.change("tenant.quota.clear", "DELETE", TENANT + "/quota", 200, TenantRoutes::clearQuota));

    record Quota(Long quotaBytes) {
        Quota {
            Json.require(quotaBytes, "quota_bytes");
        }
    }

    private TenantRoutes() {}

    private static Tenant get(AdminCall call) {
        return call.admin().tenants().get(call.variable("tenant"));
    }

    private static @Nullable Object remove(AdminCall call) {
        call.admin().tenants().remove(call.variable("tenant"));
        return null;
    }

    private static Tenant setQuota(AdminCall call) {
        return call.admin()
                .tenants()
                .setQuota(call.variable("tenant"), call.body(Quota.class).quotaBytes());
    }

    /// Looks the tenant up first, since the store would create a misspelt one.
    private static Tenant clearQuota(AdminCall call) {
        return call.admin().tenants().setQuota(get(call).name(), null);
    }
}
