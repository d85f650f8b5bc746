package strew.gateway.admin;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import strew.store.StoreStatus;
import strew.store.StoreStatus.CloudStatus;
import strew.store.StoreStatus.PoolStatus;

/// Clouds and pools, which only the configuration adds and removes.
final class CloudRoutes {
    private static final String CLOUDS = "/v1/clouds";
    private static final String POOLS = "/v1/pools";

    static final List<Route> ALL = List.of(
            Route.get(CLOUDS, call -> Page.within(call, status(call).clouds(), CloudStatus::name)),
            Route.get(CLOUDS + "/{cloud}", CloudRoutes::cloud),
            Route.change("cloud.reconnect", "POST", CLOUDS + "/{cloud}/reconnect", 200, CloudRoutes::reconnect),
            Route.get(POOLS, call -> Page.within(call, status(call).pools(), PoolStatus::name)),
            Route.get(POOLS + "/{pool}", call -> find(call, "pool", status(call).pools(), PoolStatus::name)));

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
