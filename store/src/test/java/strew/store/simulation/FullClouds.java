package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import strew.store.Deletion;
import strew.store.Draft;
import strew.store.History;
import strew.store.ListQuery;
import strew.store.Maintenance;
import strew.store.OpenObject;
import strew.store.Precondition;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.TestStore;
import strew.store.VersioningSettings;
import strew.store.engine.Engine;
import strew.store.pack.PackId;

/// Every cloud fills up, to its last byte. Writes are then refused as full, and reads, a start, a recovery, deletes and
/// collection all succeed at the first attempt, and free room for new writes.
///
/// It begins and ends in calm, with every gateway running and every pack whole.
final class FullClouds {
    private static final String BUCKET = "full";
    private static final String VERSIONED = "full-versioned";
    private static final int OBJECT_BYTES = 60_000;
    private static final int MOST_WRITES = 40;
    private static final int EMPTY_OBJECTS = 60;

    private interface Request<T> {
        T send(Engine store) throws IOException;
    }

    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final ObjLongConsumer<String> count;
    private final Map<String, byte[]> written = new TreeMap<>();
    private int keys;

    FullClouds(World world, World.Machine narrator, Site site, ObjLongConsumer<String> count) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
        this.count = count;
    }

    /// Leaves each cloud up to so many bytes until the next calm, beside whatever else goes wrong.
    void begin(int room) {
        world.note("the clouds are filling up");
        site.providers.forEach(
                provider -> provider.capacity = provider.bytes("") + world.random.nextInt(room * 3 / 4, room + 1));
    }

    void play() {
        ask(store -> store.buckets().create(BUCKET, BUCKET, BUCKET));
        ask(store -> store.buckets().create(VERSIONED, BUCKET, BUCKET, VersioningSettings.LOCKING, Map.of()));
        for (int i = 0; i < 4; i++) {
            assertThat(put(fresh())).isTrue();
        }
        putEmptyObjects(); // For a burst of deletes later.
        begin(120_000);
        leaveSparsePacks();
        count.accept(
                "packs rewritten as the clouds fill",
                collect(Duration.ofDays(1)).rewrittenPacks());
        fill();
        awaitSteadyReserves();
        begin(0);
        putEmptyObjects(); // They need no pack, and must not use up the journal's room either.
        addMarkers();
        count.accept("spells of full clouds", 1);

        site.killAll();
        if (world.chance(0.3)) {
            site.recoverInPlace();
        } else {
            site.restart();
        }
        readAll();
        fill(); // A checkpoint may have freed a little.

        long before = packBytes();
        long full = written.size();
        narrator.sleep(Duration.ofMillis(5));
        var undo = new History.Rewind(BUCKET, world.now(), "", null, true);
        narrator.sleep(Duration.ofMillis(5));
        for (String key : List.copyOf(written.keySet())) {
            if (!key.equals("key0")) {
                delete(key);
            }
        }
        assertThat(ask(store -> store.history().rewind(undo, _ -> {}, Progress.NONE))
                        .restored())
                .as("the deletes on full clouds that can be undone")
                .isEqualTo(full - 1);
        assertThat(collect(Duration.ZERO).deletedBytes()).isPositive();
        assertThat(packBytes()).isLessThan(before - 3L * OBJECT_BYTES);
        assertThat(put(TestStore.random(world.random.nextLong(), 2000)))
                .as("a write after collection")
                .isTrue();
        readAll();

        site.calm();
        List.copyOf(written.keySet()).forEach(this::delete);
        ask(store -> {
            store.buckets().delete(BUCKET);
            store.objects()
                    .deleteAll(
                            VERSIONED,
                            store
                                    .objects()
                                    .listVersions(VERSIONED, new ListQuery("", "", "", 1000), null)
                                    .entries()
                                    .stream()
                                    .map(each -> new Deletion(
                                            each.object().key(), each.object().version(), false, Precondition.NONE))
                                    .toList());
            store.buckets().delete(VERSIONED);
            return true;
        });
        collect(Duration.ZERO);
    }

    /// Or else filling the clouds would take from the reserves what a checkpoint has just borrowed. Repair may bring
    /// one on during the wait.
    private void awaitSteadyReserves() {
        for (int waits = 0, since = 0; waits < 5 && (waits == 0 || hasDrawnSince(since)); waits++) {
            since = world.log().size();
            site.awaitReserves();
        }
    }

    private boolean hasDrawnSince(int line) {
        return world.log().stream().skip(line).anyMatch(each -> each.contains(": delete reserve/"));
    }

    private byte[] fresh() {
        return TestStore.random(world.random.nextLong(), OBJECT_BYTES);
    }

    /// Replaces an object by one that has only some of its chunks.
    private void leaveSparsePacks() {
        byte[] edited = written.get("key1").clone();
        for (int at = 0; at < edited.length; at += 2500) {
            edited[at]++;
        }
        put(edited);
        delete("key1");
    }

    private void putEmptyObjects() {
        for (int i = 0; i < EMPTY_OBJECTS; i++) {
            put(new byte[0]);
        }
    }

    /// A delete in a versioned bucket adds to the catalog, and one request's segment can be larger than the reserve.
    private void addMarkers() {
        List<Deletion> keys = IntStream.range(0, world.pick(List.of(5, 400)))
                .mapToObj(i -> new Deletion("absent" + i, null, false, Precondition.NONE))
                .toList();
        try {
            ask(store -> store.objects().deleteAll(VERSIONED, keys));
        } catch (StoreException e) {
            assertThat(e.reason()).as(e.getMessage()).isEqualTo(StoreException.Reason.FULL);
        }
    }

    private void fill() {
        // A checkpoint frees the journal's room, and the reserve that was held for it.
        Provider cloud = site.providers.getFirst();
        long freeable = cloud.capacity - cloud.bytes(PackId.PREFIX);
        long most = MOST_WRITES + freeable * site.providers.size() / OBJECT_BYTES;
        for (long writes = 0, refusals = 0; refusals < 4; writes++) {
            assertThat(writes).as("writes to clouds that are filling up").isLessThan(most);
            refusals += put(fresh()) ? 0 : 1;
            narrator.sleep(world.upTo(1000));
        }
    }

    private boolean put(byte[] bytes) {
        String key = "key" + keys++;
        try {
            ask(store -> {
                try (Draft draft =
                        store.objects().write(BUCKET, BUCKET, new ByteArrayInputStream(bytes), bytes.length)) {
                    return store.objects().put(draft, key, TestStore.PLAIN, Precondition.NONE);
                }
            });
            written.put(key, bytes);
            return true;
        } catch (StoreException e) {
            assertThat(e.reason()).as(e.getMessage()).isEqualTo(StoreException.Reason.FULL);
            return false;
        }
    }

    private void delete(String key) {
        ask(store -> {
            store.objects().delete(BUCKET, key, Precondition.NONE);
            return true;
        });
        written.remove(key);
    }

    private Maintenance.CollectReport collect(Duration grace) {
        return ask(store -> store.maintenance().collect(new Maintenance.CollectOptions(grace, false), Progress.NONE));
    }

    private long packBytes() {
        return site.providers.stream()
                .mapToLong(provider -> provider.bytes(PackId.PREFIX))
                .sum();
    }

    private void readAll() {
        written.forEach((key, bytes) -> assertThat(this.<byte[]>ask(store -> {
                    try (OpenObject object = store.objects().open(BUCKET, key)) {
                        return TestStore.read(object, 0, bytes.length);
                    }
                }))
                .as("%s, on full clouds", key)
                .isEqualTo(bytes));
    }

    private <T> T ask(Request<T> request) {
        Site.Gateway gateway = world.pick(site.gateways);
        return site.on(gateway.machine(), () -> request.send(gateway.store()));
    }
}
