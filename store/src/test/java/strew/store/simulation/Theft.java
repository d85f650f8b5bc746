package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import strew.store.Progress;
import strew.store.TestStore;
import strew.store.config.Lineage;
import strew.store.keys.RecoveryKey;

/// A thief takes a gateway on locked clouds, and the store is rescued amid faults. The model hears nothing of the
/// theft, so the rescued store must agree with it.
record Theft(World world, Site site, Requests requests, List<Client> clients) {
    private static final int REQUESTS = 2;

    /// Begins and ends in calm weather.
    void play() {
        Instant before = writeUntilTheTheft();
        RecoveryKey key = RecoveryKey.read(site.keyFile);
        world.note("the gateway is stolen at " + before);
        steal(key);

        Lineage stolen = site.lineage;
        site.forRecovery = config -> {
            key.write(site.keyFile); // A try that was killed at its end has left the new key there.
            return config.in(stolen);
        };
        site.recoverAt = before;
        double crashRate = world.pick(List.of(0.0, 0.005));
        site.providers.forEach(provider -> provider.crashRate = crashRate);
        world.disturbed = true;
        site.recover();
        site.recoverAt = null;
        site.forRecovery = UnaryOperator.identity();
        site.calm();
        site.restart();

        assertThat(site.lastRecovery.complete())
                .as("%s is complete", site.lastRecovery)
                .isTrue();
        assertThat(site.lineage).isNotEqualTo(stolen);
        requests.count("rescues", 1);
    }

    /// The last writes may miss a cloud. Gives the time just after them.
    private Instant writeUntilTheTheft() {
        world.disturbed = true;
        world.pick(site.providers).down = world.chance(0.5);
        for (int i = 0; i < REQUESTS; i++) {
            clients.forEach(client -> client.act(() -> false));
        }
        requests.run(store -> store.buckets().create("before-the-theft", "", ""));
        site.narrator.sleep(Duration.ofMillis(2));
        Instant before = world.now();
        site.narrator.sleep(Duration.ofMillis(2));
        site.calm();
        return before;
    }

    private void steal(RecoveryKey key) {
        Site.Gateway gateway = world.pick(site.gateways);
        requests.attempt(
                "the thief's work",
                () -> requests.ask(gateway, store -> {
                    store.status();
                    for (Client client : clients) {
                        for (Model.Name name : client.own) {
                            Contents.put(store, name, new byte[100], TestStore.PLAIN);
                        }
                    }
                    return store.maintenance().collect(Jobs.AT_ONCE, Progress.NONE);
                }));
        Thief thief = new Thief(world, site.providers, site.lineage);
        thief.study(site.narrator, key);
        if (!site.shared() && world.chance(0.5)) {
            requests.attempt(
                    "the thief's change of keys",
                    () -> requests.ask(gateway, store -> {
                        store.maintenance().replaceRecoveryKey();
                        return store.maintenance().retireEarlierKeys();
                    }));
        }
        site.killAll();
        site.awaitQuiet();
        world.skipDays(world.random.nextInt((int) site.providers.getFirst().lock.toDays()));
        thief.wreck();
        thief.plant();
    }
}
