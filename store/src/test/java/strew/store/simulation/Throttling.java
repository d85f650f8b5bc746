package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;

/// Every cloud turns away three tries in ten. Writes, reads, a start, a recovery and maintenance all succeed at the
/// first
/// attempt, no cloud is called down, and none misses a blob.
///
/// It begins and ends in calm, with every gateway running and every pack whole.
final class Throttling {
    private static final double RATE = 0.3;

    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final Scratch bucket;

    Throttling(World world, World.Machine narrator, Site site) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
        this.bucket = new Scratch(world, site, "throttled");
    }

    /// Lasts until the next calm, beside whatever else goes wrong.
    void begin() {
        world.note("throttling");
        for (Provider provider : site.providers) {
            provider.throttleRate = RATE;
            provider.retryAfter = Duration.ofSeconds(world.chance(0.25) ? 1 : 0);
        }
    }

    /// Makes one small write a second.
    void play(int writes) {
        int since = world.log().size();
        begin();
        createBucket();
        for (int i = 0; i < writes; i++) {
            put("key" + i);
            narrator.sleep(Duration.ofSeconds(1));
        }
        assertThat(site.spooled()).as("the spools").isEmpty();
        readAll();

        site.killAll();
        site.restart();
        readAll();

        site.killAll();
        site.recover();
        readAll();

        bucket.scrubAndRemove();
        List<String> log = world.log().subList(since, world.log().size());
        assertThat(log.stream().filter(line -> line.contains(" is down") || line.contains("a start failed")))
                .isEmpty();
        site.calm();
    }

    void createBucket() {
        bucket.create();
    }

    void put(String key) {
        bucket.put(key, 1 + world.random.nextInt(500));
    }

    /// The pauses let the read lease end, so that most reads need a new one.
    void readAll() {
        for (String key : bucket.keys()) {
            narrator.sleep(world.upTo(5000));
            bucket.read(key);
        }
    }
}
