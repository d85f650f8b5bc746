package strew.gateway.admin;

import java.util.List;
import java.util.Map;
import strew.store.StoreException;
import tools.jackson.databind.node.ObjectNode;

/// How the server and the store are doing.
final class StatusRoutes {
    static final String STATUS = "/v1/status";

    static final List<Route> ALL = List.of(
            Route.open("/readyz", call -> ready(call.service())), Route.get(STATUS, call -> status(call.service())));

    private StatusRoutes() {}

    private static Map<String, Boolean> ready(Service service) {
        if (!service.store().reachesCatalog()) {
            throw new ProblemException(ProblemCode.UNAVAILABLE, "The catalog's database does not answer.");
        }
        if (service.store().catalogFault() != null) {
            throw new ProblemException(
                    ProblemCode.UNAVAILABLE, "The catalog takes no writes: `strew status` says why.");
        }
        if (service.store().stopped()) {
            throw new ProblemException(
                    ProblemCode.UNAVAILABLE, "This gateway has stopped serving: `strew status` says why.");
        }
        try {
            var _ = service.store().buckets().list("", "", 1); // Any read takes the lease.
        } catch (StoreException _) {
            throw new ProblemException(
                    ProblemCode.UNAVAILABLE, "This gateway cannot answer reads: `strew status` says why.");
        }
        return Map.of("ready", true);
    }

    private static ObjectNode status(Service service) {
        ObjectNode status = Json.MAPPER.valueToTree(service.status().get());
        return status.set("alerts", Json.MAPPER.valueToTree(service.monitor().alerts()));
    }
}
