package strew.gateway.admin;

import java.io.IOException;
import java.net.URI;
import java.util.function.Supplier;
import strew.gateway.admin.api.ReloadApi.Reload;
import strew.gateway.config.KitClouds;
import strew.gateway.cost.Billing;
import strew.gateway.monitor.Monitor;
import strew.store.StoreStatus;
import strew.store.engine.Store;

/// What the admin port acts on, while S3 requests are served.
///
/// @param status the store's status, with warnings about the gateway's own files
/// @param rootAccessKey the root's access key, which no user may have
/// @param endpoint where clients reach S3
public record Service(
        Store store,
        Supplier<StoreStatus> status,
        JobRegistry jobs,
        String rootAccessKey,
        Reconnector clouds,
        KitSource kits,
        Monitor monitor,
        Billing billing,
        Settings settings,
        URI endpoint) {
    /// The gateway's files, and what of them is in force.
    public interface Settings {
        /// Checks the files, and begins to put their edits in force.
        Reload reload();

        /// Fails as a reload would, and applies nothing.
        Reload check();

        Reload state();
    }

    /// Gives the clouds for a kit from the present configuration, once their credentials are known to be read-only.
    public interface KitSource {
        KitClouds checked() throws IOException;
    }

    /// Reconnects the store to a cloud with the present configuration. Creates no directory.
    public interface Reconnector {
        void reconnect(String cloud) throws IOException;
    }
}
