package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import strew.store.Draft;
import strew.store.Maintenance;
import strew.store.OpenObject;
import strew.store.Precondition;
import strew.store.Progress;
import strew.store.TestStore;
import strew.store.engine.Engine;

/// A bucket for one part of a story. Each request goes to any gateway, and gets one attempt.
final class Scratch {
    private interface Request<T> {
        T send(Engine store) throws IOException;
    }

    private final World world;
    private final Site site;
    private final String bucket;
    private final Map<String, byte[]> written = new TreeMap<>();

    Scratch(World world, Site site, String bucket) {
        this.world = world;
        this.site = site;
        this.bucket = bucket;
    }

    void create() {
        ask(store -> store.buckets().create(bucket, bucket, bucket));
    }

    List<String> keys() {
        return List.copyOf(written.keySet());
    }

    void put(String key, int length) {
        byte[] bytes = TestStore.random(world.random.nextLong(), length);
        ask(store -> {
            try (Draft draft = store.objects().write(bucket, bucket, new ByteArrayInputStream(bytes), bytes.length)) {
                return store.objects().put(draft, key, TestStore.PLAIN, Precondition.NONE);
            }
        });
        written.put(key, bytes);
    }

    void read(String key) {
        byte[] read = ask(store -> {
            try (OpenObject object = store.objects().open(bucket, key)) {
                return TestStore.read(object, 0, object.info().size());
            }
        });
        assertThat(read).as("%s in %s", key, bucket).isEqualTo(written.get(key));
    }

    void delete(String key) {
        ask(store -> {
            store.objects().delete(bucket, key, Precondition.NONE);
            return true;
        });
        written.remove(key);
    }

    void deleteAll() {
        keys().forEach(this::delete);
    }

    /// Finds no blob missing, and then leaves nothing of the bucket.
    void scrubAndRemove() {
        Maintenance.ScrubReport scrub =
                ask(store -> store.maintenance().scrub(new Maintenance.ScrubOptions(1, false), _ -> {}, Progress.NONE));
        assertThat(scrub).matches(Maintenance.ScrubReport::clean);
        ask(store -> {
            written.keySet().forEach(key -> store.objects().delete(bucket, key, Precondition.NONE));
            store.buckets().delete(bucket);
            return true;
        });
        written.clear();
        ask(store -> store.maintenance().collect(new Maintenance.CollectOptions(Duration.ZERO, false), Progress.NONE));
    }

    private <T> T ask(Request<T> request) {
        Site.Gateway gateway = world.pick(site.gateways);
        return site.on(gateway.machine(), () -> request.send(gateway.store()));
    }
}
