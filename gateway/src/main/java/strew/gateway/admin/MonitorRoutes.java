package strew.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Metrics, alerts, the store's size over time, and its bill.
final class MonitorRoutes {
    private static final String PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8";

    record Delivery(boolean delivered, @Nullable String problem) {}

    static final List<Route> ALL = List.of(
            Route.get(
                    "/metrics",
                    call -> new Route.Content(
                            PROMETHEUS, call.service().monitor().scrape().getBytes(UTF_8))),
            Route.get(
                    "/v1/alerts",
                    call -> Map.of(
                            "alerts",
                            call.service().monitor().alerts(),
                            "warnings",
                            call.service().monitor().warnings())),
            Route.change("alerts.test", "POST", "/v1/alerts/test", 200, MonitorRoutes::testWebhook),
            Route.get(
                    "/v1/history",
                    call -> Map.of("samples", call.service().store().meters().history())),
            Route.get(
                    "/v1/cost",
                    call -> call.service().billing().of(call.service().store())));

    private MonitorRoutes() {}

    private static Delivery testWebhook(AdminCall call) {
        Optional<String> problem = call.service().monitor().testWebhook();
        problem.ifPresent(call.audited()::note);
        return new Delivery(problem.isEmpty(), problem.orElse(null));
    }
}
