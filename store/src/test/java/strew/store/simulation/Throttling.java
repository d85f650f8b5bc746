package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import strew.store.Draft;
import strew.store.OpenObject;
import strew.store.Precondition;
import strew.store.Progress;
import strew.store.TestStore;
import strew.store.Upkeep;
import strew.store.engine.Engine;

/// Every cloud turns away three tries in ten. Writes, reads, a start, a recovery and upkeep all succeed at the first
/// attempt, no cloud is called down, and none misses a blob.
///
/// It begins and ends in calm, with every gateway running and every pack whole.
final class Throttling {
    private static final String BUCKET = "throttled";
    private static final double RATE = 0.3;

    private interface Request<T> {
        T send(Engine store) throws IOException;
    }

    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final Map<String, byte[]> written = new TreeMap<>();

    Throttling(World world, World.Machine narrator, Site site) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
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

        Upkeep.ScrubReport scrub =
                ask(store -> store.upkeep().scrub(new Upkeep.ScrubOptions(1, false), _ -> {}, Progress.NONE));
        assertThat(scrub).matches(Upkeep.ScrubReport::clean);
        deleteAll();
        ask(store -> store.upkeep().collect(new Upkeep.CollectOptions(Duration.ZERO, false), Progress.NONE));
        List<String> log = world.log().subList(since, world.log().size());
        assertThat(log.stream().filter(line -> line.contains(" is down") || line.contains("a start failed")))
                .isEmpty();
        site.calm();
    }

    void createBucket() {
        ask(store -> store.buckets().create(BUCKET, BUCKET, BUCKET));
    }

    void put(String key) {
        byte[] bytes = TestStore.random(world.random.nextLong(), 1 + world.random.nextInt(500));
        ask(store -> {
            try (Draft draft = store.objects().write(BUCKET, BUCKET, new ByteArrayInputStream(bytes), bytes.length)) {
                return store.objects().put(draft, key, TestStore.PLAIN, Precondition.NONE);
            }
        });
        written.put(key, bytes);
    }

    /// The pauses let the read lease end, so that most reads need a new one.
    void readAll() {
        written.forEach((key, bytes) -> {
            narrator.sleep(world.upTo(5000));
            assertThat(this.<byte[]>ask(store -> {
                        try (OpenObject object = store.objects().open(BUCKET, key)) {
                            return TestStore.read(object, 0, object.info().size());
                        }
                    }))
                    .as("%s, read while throttled", key)
                    .isEqualTo(bytes);
        });
    }

    private void deleteAll() {
        ask(store -> {
            written.keySet().forEach(key -> store.objects().delete(BUCKET, key, Precondition.NONE));
            store.buckets().delete(BUCKET);
            return true;
        });
        written.clear();
    }

    private <T> T ask(Request<T> request) {
        Site.Gateway gateway = world.pick(site.gateways);
        return site.on(gateway.machine(), () -> request.send(gateway.store()));
    }
}
