package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.config.DedupScope;
import strew.store.config.Layout;
import strew.store.config.PoolConfig;
import strew.store.config.StoreConfig;
import strew.store.keys.Escrow;

/// Recovers from a configuration that lacks a cloud and the store's pools, and has a pool and an escrow that are gone.
/// The store then runs without that cloud for a while, and gets it back.
final class OlderExport {
    private static final int REQUESTS = 3;

    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final List<Client> clients;

    OlderExport(World world, World.Machine narrator, Site site, List<Client> clients) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
        this.clients = clients;
    }

    /// Begins and ends in calm weather. What the cloud has missed is left to be repaired.
    void play() {
        Provider lacking = world.pick(site.providers);
        world.note("a recovery whose configuration lacks " + lacking.name);
        site.killAll();
        narrator.sleep(Duration.ofSeconds(61)); // Until every late write has landed.
        List<String> blobs = List.copyOf(lacking.names(""));
        recoverWithout(lacking.name);

        for (int i = 0; i < REQUESTS; i++) {
            clients.forEach(client -> client.act(() -> true));
        }
        Site.Gateway gateway = world.pick(site.gateways);
        site.on(
                gateway.machine(),
                () -> gateway.store()
                        .maintenance()
                        .collect(new Maintenance.CollectOptions(Duration.ZERO, false), Progress.NONE));
        assertThat(lacking.names("")).as("the blobs of %s", lacking.name).containsExactlyElementsOf(blobs);
        site.providers.forEach(
                provider -> assertThat(provider.names(Escrow.PREFIX)).isEmpty());

        site.killAll();
        site.forRecovery = UnaryOperator.identity();
        site.forStart = UnaryOperator.identity();
        site.restart();
    }

    private void recoverWithout(String cloud) {
        site.forRecovery = config -> older(config, cloud);
        site.forStart = config -> {
            Layout found = site.lastRecovery.layout();
            assertThat(found.clouds())
                    .containsExactlyInAnyOrderElementsOf(Layout.of(config).clouds());
            assertThat(found.pools()).isEqualTo(config.pools());
            return found.applyTo(older(config, cloud));
        };
        double crashRate = world.pick(List.of(0.0, 0.005));
        site.providers.forEach(provider -> provider.crashRate = crashRate);
        site.recover();
        site.calm();
        site.restart();
        assertThat(site.lastRecovery.complete())
                .as("%s is complete", site.lastRecovery)
                .isTrue();
    }

    private static StoreConfig older(StoreConfig config, String lacking) {
        List<String> clouds = Lists.newArrayList(Layout.of(config).clouds());
        clouds.remove(lacking);
        PoolConfig gone =
                new PoolConfig("gone", clouds, 2, PoolConfig.DEFAULT_SCHEME, 256, DedupScope.GLOBAL, "embedded", null);
        return new Layout(clouds, clouds, List.of(gone), true, config.lineage()).applyTo(config);
    }
}
