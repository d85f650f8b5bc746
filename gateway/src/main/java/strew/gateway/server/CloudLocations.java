package strew.gateway.server;

import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import strew.cloud.CloudSpec;
import strew.gateway.admin.JobRegistry;
import strew.gateway.config.Configuration;
import strew.gateway.datadir.DataDirectory;
import strew.store.Maintenance;
import strew.store.config.CloudConfig;

/// The current locations of a running server's clouds. Replacing a cloud moves it, and billing and disk checks must
/// follow.
final class CloudLocations implements JobRegistry.CloudOpener {
    private final DataDirectory directory;
    private final Map<String, String> environment;
    private final Map<String, CloudSpec> specs = new ConcurrentHashMap<>();

    CloudLocations(DataDirectory directory, Map<String, String> environment, Configuration configuration) {
        this.directory = directory;
        this.environment = environment;
        configuration.cloudNames().forEach(name -> specs.put(name, configuration.spec(name)));
    }

    /// A live view.
    Map<String, CloudSpec> specs() {
        return Collections.unmodifiableMap(specs);
    }

    /// Credentials that the store refuses change nothing, so the alert for the old ones stays.
    void reconnect(String cloud, Maintenance maintenance) throws IOException {
        Configuration configuration = Configuration.read(directory.config(), environment);
        maintenance.reconnectCloud(configuration.openCloud(cloud));
        specs.replace(cloud, configuration.spec(cloud));
    }

    @Override
    public CloudConfig open(String cloud) throws IOException {
        CloudSpec spec = Configuration.read(directory.config(), environment).spec(cloud);
        CloudConfig place = directory.openReplacementCloud(cloud, environment);
        specs.replace(cloud, spec);
        return place;
    }
}
