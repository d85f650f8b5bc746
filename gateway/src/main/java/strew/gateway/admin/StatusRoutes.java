package strew.gateway.admin;

import static strew.gateway.admin.api.MonitorApi.STATUS;

import java.util.List;
import java.util.Map;
import strew.gateway.admin.api.MonitorApi.Status;
import strew.gateway.admin.api.ProblemCode;
import strew.gateway.admin.api.ProblemException;
import strew.store.StoreException;

/// How the server and the store are doing.
final class StatusRoutes {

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

    private static Status status(Service service) {
        return new Status(
                service.status().get(),
                service.store().meters().olderVersions(),
                service.store().history().summary(),
                service.store().meters().lastScrub(),
                service.store().setup().lastExport(),
                service.monitor().alerts());
    }
}
