package strew.store.simulation;

import java.time.Duration;
import java.util.List;
import strew.store.Actor;
import strew.store.Deletion;
import strew.store.Description;
import strew.store.History;
import strew.store.ObjectInfo;
import strew.store.TestStore;
import strew.store.engine.Engine;

/// What befalls a rewind just as it has planned a change to a key, and has yet to commit it.
final class Interruption {
    static final String ACTOR = "client";

    enum Kind {
        NONE,
        CRASH,
        /// A client replaces the key with a private object, or deletes it.
        WRITE
    }

    private final World world;
    private final Site site;
    private final Kind kind;
    private int changesLeft;
    private String key;
    private List<ObjectInfo> afterWrite;

    Interruption(World world, Site site, Kind kind) {
        this.world = world;
        this.site = site;
        this.kind = kind;
        this.changesLeft = world.random.nextInt(1, kind == Kind.CRASH ? 4 : 3);
    }

    void at(Engine store, String bucket, History.Change change) {
        if (--changesLeft == 0 && kind == Kind.CRASH) {
            crash(store);
        } else if (changesLeft == 0 && kind == Kind.WRITE) {
            key = change.key();
            Actor.as(ACTOR, () -> write(store, bucket));
            afterWrite = Seen.keysIn(store, bucket).getOrDefault(key, List.of());
        }
    }

    /// The pause lets the steps so far reach the clouds, or not.
    private void crash(Engine store) {
        site.gateways.stream().filter(gateway -> gateway.store() == store).forEach(gateway -> {
            gateway.machine().sleep(world.upTo(100));
            gateway.machine().kill();
            gateway.machine().sleep(Duration.ofMillis(1));
        });
    }

    private Object write(Engine store, String bucket) {
        if (world.chance(0.3)) {
            return store.objects().delete(bucket, Deletion.of(key));
        }
        byte[] bytes = site.model.someBytes();
        Description description = site.model.describe(bytes);
        return TestStore.io(() -> Contents.put(store, new Model.Name(bucket, key), bytes, description));
    }

    boolean wrote() {
        return key != null;
    }

    /// What the rewind had to start from. If the write's outcome is unknown, nothing is asked of its key.
    Seen startOf(Past.Step step, String bucket) {
        if (key == null) {
            return step.before();
        }
        return step.before()
                .with(
                        bucket,
                        key,
                        afterWrite != null
                                ? afterWrite
                                : step.after().buckets().get(bucket).versions(key));
    }
}
