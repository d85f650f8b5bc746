package strew.gateway.admin;

import static strew.gateway.admin.api.MonitorApi.PRICE;
import static strew.gateway.admin.api.MonitorApi.PRICES;

import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.admin.CloudPrices;

/// Prices that are entered for a cloud, and go before the price table's in the bill.
final class PriceRoutes {
    static final List<Route> ALL = List.of(
            Route.get(PRICES, call -> Paging.within(call, call.admin().prices().list(), CloudPrices.Entered::cloud)),
            Route.change("price.set", "PUT", PRICE, 200, PriceRoutes::set)
                    .reading(CloudPrices.Rates.class)
                    .conditional(),
            Route.change("price.clear", "DELETE", PRICE, 204, PriceRoutes::clear)
                    .conditional());

    private PriceRoutes() {}

    private static CloudPrices.Entered set(AdminCall call) {
        return call.admin().prices().set(call.variable("cloud"), call.body(CloudPrices.Rates.class));
    }

    private static @Nullable Object clear(AdminCall call) {
        call.admin().prices().clear(call.variable("cloud"));
        return null;
    }
}
