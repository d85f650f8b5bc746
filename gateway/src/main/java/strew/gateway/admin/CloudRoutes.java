package strew.gateway.admin;

import static strew.gateway.admin.api.CloudApi.CLOUD;
import static strew.gateway.admin.api.CloudApi.CLOUDS;
import static strew.gateway.admin.api.CloudApi.POOL;
import static strew.gateway.admin.api.CloudApi.POOLS;
import static strew.gateway.admin.api.CloudApi.RECONNECT;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import strew.gateway.admin.api.ProblemCode;
import strew.gateway.admin.api.ProblemException;
import strew.store.StoreStatus;
import strew.store.StoreStatus.CloudStatus;
import strew.store.StoreStatus.PoolStatus;

/// Clouds and pools, which only the configuration adds and removes.
final class CloudRoutes {

    static final List<Route> ALL = List.of(
            Route.get(CLOUDS, call -> Paging.within(call, status(call).clouds(), CloudStatus::name)),
            Route.get(CLOUD, CloudRoutes::cloud),
            Route.change("cloud.reconnect", "POST", RECONNECT, 200, CloudRoutes::reconnect),
            Route.get(POOLS, call -> Paging.within(call, status(call).pools(), PoolStatus::name)),
            Route.get(POOL, call -> find(call, "pool", status(call).pools(), PoolStatus::name)));

    private CloudRoutes() {}

    private static CloudStatus cloud(AdminCall call) {
        return find(call, "cloud", status(call).clouds(), CloudStatus::name);
    }

    private static CloudStatus reconnect(AdminCall call) {
        try {
            call.service().clouds().reconnect(cloud(call).name());
        } catch (IOException e) {
            throw new ProblemException(
                    ProblemCode.BAD_CONFIGURATION, "The server cannot read its configuration: " + e.getMessage());
        }
        return cloud(call);
    }

    private static <T> T find(AdminCall call, String what, List<T> all, Function<T, String> nameOf) {
        String name = call.variable(what);
        return all.stream()
                .filter(item -> nameOf.apply(item).equals(name))
                .findAny()
                .orElseThrow(
                        () -> new ProblemException(ProblemCode.NOT_FOUND, "There is no %s %s.".formatted(what, name)));
    }

    private static StoreStatus status(AdminCall call) {
        return call.service().status().get();
    }
}
