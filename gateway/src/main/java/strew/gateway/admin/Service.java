package strew.gateway.admin;

import java.io.IOException;
import java.util.function.Supplier;
import strew.gateway.cost.Billing;
import strew.gateway.monitor.Monitor;
import strew.store.StoreStatus;
import strew.store.engine.Store;

/// What the admin port acts on, while S3 requests are served.
///
/// @param status the store's status, with warnings about the gateway's own files
/// @param rootAccessKey the root's access key, which no user may have
public record Service(
        Store store,
        Supplier<StoreStatus> status,
        JobRegistry jobs,
        String rootAccessKey,
        Reconnector clouds,
        Monitor monitor,
        Billing billing) {
    /// Reconnects the store to a cloud with the present configuration. Creates no directory.
    public interface Reconnector {
        void reconnect(String cloud) throws IOException;
    }
}
