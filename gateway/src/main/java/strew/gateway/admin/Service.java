package strew.gateway.admin;

import java.io.IOException;
import java.util.function.Supplier;
import strew.gateway.cost.Billing;
import strew.gateway.monitor.Monitor;
import strew.store.StoreStatus;
import strew.store.engine.Store;

/// What the admin port acts on, while S3 requests are served.
///
/// @param status the store's, with warnings about the gateway's own files
/// @param rootAccessKey the one that no user may have
public record Service(
        Store store,
        Supplier<StoreStatus> status,
        JobRegistry jobs,
        String rootAccessKey,
        Reconnector clouds,
        Monitor monitor,
        Billing billing) {
    /// Has the store reach a cloud as the configuration now gives it, and makes no folder.
    public interface Reconnector {
        void reconnect(String cloud) throws IOException;
    }
}
