package strew.gateway.admin;

import static strew.gateway.admin.api.TenantApi.QUOTA;
import static strew.gateway.admin.api.TenantApi.TENANT;
import static strew.gateway.admin.api.TenantApi.TENANTS;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.gateway.admin.api.TenantApi.Quota;
import strew.store.admin.Tenants.Tenant;

/// Tenants and their quotas.
final class TenantRoutes {

    static final List<Route> ALL = List.of(
            Route.get(
                    TENANTS,
                    call -> Paging.searched(
                            call, call.admin().tenants()::list, Tenant::name, tenant -> Stream.of(tenant.name()))),
            Route.get(TENANT, TenantRoutes::get),
            Route.change("tenant.remove", "DELETE", TENANT, 204, TenantRoutes::remove),
            Route.change("tenant.quota.set", "PUT", QUOTA, 200, TenantRoutes::setQuota)
                    .reading(Quota.class)
                    .conditional(),
            Route.change("tenant.quota.clear", "DELETE", QUOTA, 200, TenantRoutes::clearQuota)
                    .conditional());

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
