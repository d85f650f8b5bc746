package strew.gateway.admin;

import java.io.IOException;
import strew.gateway.cost.Billing;
import strew.gateway.monitor.Monitor;
import strew.store.Store;

/// What the admin port acts on, while S3 requests are served.
///
/// @param rootAccessKey the one that no user may have
public record Service(
        Store store, JobRegistry jobs, String rootAccessKey, Reconnector clouds, Monitor monitor, Billing billing) {
    /// Has the store reach a cloud as the configuration now gives it, and makes no folder.
    public interface Reconnector {
        void reconnect(String cloud) throws IOException;
    }
}
