package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.StoreException;
import strew.store.admin.Tokens;
import strew.store.engine.Engine;
import strew.store.journal.Forger;
import strew.store.keys.RecoveryKey;
import strew.store.keys.Sealer;

/// Replaces and retires the recovery key amid a round's faults, and afterwards forges blobs with the retired one.
final class KeyChanges {
    /// Longer than the longest rest between two tries at finishing a retirement.
    private static final int PATIENCE_SECONDS = 700;
    /// The simulated clouds let no name have a second content, and the store will use the next segment's.
    private static final List<Forger.Kind> FORGERIES =
            List.of(Forger.Kind.SEGMENT_OF_A_LATER_EPOCH, Forger.Kind.LATER_CHECKPOINT, Forger.Kind.EPOCH_MARKER);

    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final Requests requests;
    private boolean everAsked;
    private boolean begun;

    KeyChanges(World world, World.Machine narrator, Site site, Requests requests) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
        this.requests = requests;
        RecoveryKey.create(narrator).write(site.keyFile); // In place of whatever the last seed left.
    }

    /// An epoch's marker is written again under the new key, with the same meaning.
    @SuppressWarnings("ByteBufferBackingArray") // Both wrap whole arrays.
    static boolean isResealedEpoch(String blob, ByteBuffer first, ByteBuffer bytes) {
        return blob.contains("epochs/")
                && first != null
                && Sealer.keyIdOf(bytes.array()) > Sealer.keyIdOf(first.array());
    }

    boolean everAsked() {
        return everAsked;
    }

    void play() {
        if (!world.chance(0.2)) {
            return;
        }
        narrator.sleep(world.upTo(2000));
        everAsked = true;
        Site.Gateway maker = attempt(3, store -> store.maintenance().replaceRecoveryKey());
        if (maker == null) {
            return;
        }
        begun = true;
        requests.count("keys replaced", 1);
        // The others must start again to run with the new key.
        site.gateways.stream()
                .filter(gateway -> !gateway.equals(maker))
                .forEach(gateway -> gateway.machine().kill());
        Site.Gateway finisher = attempt(world.random.nextInt(1, 4), store -> {
            if (world.chance(0.4)) {
                List<Site.Gateway> victims = site.gateways;
                world.after(
                        world.upTo(1200), () -> world.pick(victims).machine().kill());
            }
            world.note("retiring keys");
            store.maintenance().retireEarlierKeys();
        });
        requests.count(finisher == null ? "retirements left unfinished" : "retirements finished amid faults", 1);
    }

    /// Gives the gateway on which it succeeded, or null.
    private Site.Gateway attempt(int mostTries, Consumer<Engine> job) {
        for (int tries = 0; tries < mostTries; tries++) {
            Site.Gateway gateway = world.pick(site.gateways);
            try {
                return requests.ask(gateway, store -> {
                    job.accept(store);
                    return gateway;
                });
            } catch (StoreException e) {
                if (site.shared() && world.disturbed && e.reason() == StoreException.Reason.REFUSED) {
                    world.note("refused while a killed gateway is still a member: " + e.getMessage());
                } else {
                    requests.excuse("a change of keys", e);
                }
                narrator.sleep(world.upTo(4000));
            }
        }
        return null;
    }

    /// In calm, with every cloud healed. `regroup` starts the gateways that have been expelled.
    void settle(Runnable regroup) {
        if (!begun) {
            return;
        }
        begun = false;
        for (int seconds = 0; warnings().contains("being retired"); seconds += 10) {
            assertThat(seconds).as("the seconds that a retirement has gone on").isLessThan(PATIENCE_SECONDS);
            narrator.sleep(Duration.ofSeconds(10));
        }
        if (warnings().contains("recovery key")) { // It never took effect.
            restartAll();
            if (warnings().contains("has been replaced")) { // A recovery has put the earlier key back in the file.
                return;
            }
            requests.ask(world.pick(site.gateways), store -> store.maintenance().retireEarlierKeys());
            regroup.run();
        }
        requests.count("keys retired", 1);
        resistForgery();
        regroup.run();
    }

    private void resistForgery() {
        Cloud cloud = world.pick(site.providers).seenFrom(narrator);
        Forger.Kind kind = world.pick(FORGERIES);
        try {
            List<String> planted = plant(cloud, kind);
            requests.count("forgeries", 1);
            switch (world.random.nextInt(4)) {
                case 0 -> restartAll();
                case 1 -> {
                    site.killAll();
                    site.recover();
                }
                case 2 -> {
                    Site.Gateway reader = site.open(site.recoverOnce(true));
                    assertNoToken(reader, kind);
                    reader.machine().kill();
                }
                default -> narrator.sleep(Duration.ofSeconds(5)); // Until the lease must be renewed.
            }
            String bucket = "unforged" + world.random.nextInt(1 << 30);
            requests.ask(world.pick(site.gateways), store -> store.buckets().create(bucket, "", ""));
            site.gateways.forEach(gateway -> assertNoToken(gateway, kind));
            // Or that cloud would be one traitor more than the next round may have.
            for (String name : planted) {
                cloud.delete(name);
            }
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private List<String> plant(Cloud cloud, Forger.Kind kind) throws IOException {
        try {
            return new Forger(narrator, cloud, RecoveryKey.read(site.keyFile)).plant(kind);
        } catch (CloudException e) {
            narrator.sleep(Duration.ofSeconds(5)); // A checkpoint has deleted what the forger was reading.
            return new Forger(narrator, cloud, RecoveryKey.read(site.keyFile)).plant(kind);
        }
    }

    private void assertNoToken(Site.Gateway gateway, Forger.Kind kind) {
        List<Tokens.Token> tokens =
                requests.ask(gateway, store -> store.admin().tokens().list("", 1000));
        assertThat(tokens)
                .as("tokens after a forged %s", kind)
                .allMatch(token -> token.name().startsWith(Seen.PREFIX));
    }

    private void restartAll() {
        site.killAll();
        site.restart();
    }

    private String warnings() {
        return String.join(
                " ", requests.ask(site.gateways.getFirst(), Engine::status).warnings());
    }
}
