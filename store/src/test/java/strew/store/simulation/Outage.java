package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;
import strew.store.Draft;
import strew.store.Maintenance;
import strew.store.OpenObject;
import strew.store.Precondition;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.TestStore;

/// Writes while one cloud takes nothing, and then the loss of one more cloud, or of the gateways' disks.
///
/// It begins and ends in calm, with every gateway running and every pack whole.
final class Outage {
    private static final String BUCKET = "outage";
    private static final List<String> KEYS = List.of("one", "two", "three");
    private static final Duration NOTICE = Duration.ofSeconds(12);

    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final ObjLongConsumer<String> count;
    private final Map<String, byte[]> written = new TreeMap<>();

    Outage(World world, World.Machine narrator, Site site, ObjLongConsumer<String> count) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
        this.count = count;
    }

    void play() {
        List<Provider> clouds = new ArrayList<>(site.providers);
        Collections.shuffle(clouds, world.random);
        Provider absent = clouds.get(0);
        Site.Gateway first = anyGateway();
        site.on(first.machine(), () -> first.store().buckets().create(BUCKET, BUCKET, BUCKET));

        world.note("an outage of " + absent.name);
        absent.refusesPacks = true;
        absent.down = world.chance(0.5);
        absent.frozen = !absent.down && world.chance(0.5);
        KEYS.forEach(key -> put(key, TestStore.random(world.random.nextLong(), 1 + world.random.nextInt(5000))));
        count.accept("blobs spooled", site.spooled().size());
        // It returns for the journal's sake, and still takes no pack, so that repair cannot come first.
        absent.down = false;
        absent.frozen = false;
        lookAtClouds();
        strikeGateways();

        clouds.get(1).down = true;
        lookAtClouds();
        readAll();

        site.calm();
        lookAtClouds();
        awaitEmptySpools();
        Site.Gateway last = anyGateway();
        site.on(last.machine(), () -> {
            assertThat(last.store().maintenance().scrub(new Maintenance.ScrubOptions(0, true), _ -> {}, Progress.NONE))
                    .matches(Maintenance.ScrubReport::clean);
            KEYS.forEach(key -> last.store().objects().delete(BUCKET, key, Precondition.NONE));
            last.store().buckets().delete(BUCKET);
            return true;
        });
    }

    private void strikeGateways() {
        int choice = world.random.nextInt(5);
        if (choice == 0) {
            return;
        }
        site.killAll();
        switch (choice) {
            case 1 -> site.restart();
            case 2 -> {
                site.cutPower();
                narrator.sleep(Duration.ofSeconds(10));
                site.restart();
            }
            case 3 -> site.recoverInPlace();
            default -> {
                count.accept("spools lost", 1);
                site.recover();
                readAll();
                // That was their one more loss. Writing them again must not count on the packs that it has left bare.
                new TreeMap<>(written).forEach(this::put);
                Site.Gateway gateway = anyGateway();
                site.on(
                        gateway.machine(),
                        () -> gateway.store()
                                .maintenance()
                                .collect(new Maintenance.CollectOptions(Duration.ZERO, false), Progress.NONE));
            }
        }
    }

    /// Whatever was spooled in any weather is placed or dropped unasked, once the clouds are calm.
    private void awaitEmptySpools() {
        for (int minutes = 0; minutes < 12 && !site.spooled().isEmpty(); minutes++) {
            narrator.sleep(Duration.ofSeconds(minutes < 2 ? 5 : 70));
        }
        assertThat(site.spooled()).as("the spools").isEmpty();
    }

    private void lookAtClouds() {
        narrator.sleep(NOTICE);
        site.gateways.forEach(gateway -> site.on(gateway.machine(), gateway.store()::status));
    }

    private Site.Gateway anyGateway() {
        return world.pick(site.gateways);
    }

    private void put(String key, byte[] bytes) {
        Site.Gateway gateway = anyGateway();
        try {
            site.on(gateway.machine(), () -> {
                try (Draft draft = gateway.store()
                        .objects()
                        .write(BUCKET, BUCKET, new ByteArrayInputStream(bytes), bytes.length)) {
                    return gateway.store().objects().put(draft, key, TestStore.PLAIN, Precondition.NONE);
                }
            });
            written.put(key, bytes);
        } catch (StoreException e) {
            if (!site.spoolIsSmall() || !e.getMessage().contains("spool_size")) {
                throw e;
            }
            count.accept("writes refused by a full spool", 1);
            written.remove(key);
        }
    }

    private void readAll() {
        for (Site.Gateway gateway : site.gateways) {
            written.forEach((key, bytes) -> assertThat(site.on(gateway.machine(), () -> {
                        try (OpenObject object = gateway.store().objects().open(BUCKET, key)) {
                            return TestStore.read(object, 0, object.info().size());
                        }
                    }))
                    .as("%s, written in an outage", key)
                    .isEqualTo(bytes));
        }
    }
}
