package strew.store.simulation;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import strew.cloud.BlobContent;
import strew.cloud.CloudException;
import strew.store.LockingCloud;
import strew.store.TestStore;
import strew.store.catalog.Records;
import strew.store.clouds.StoreMarker;
import strew.store.config.Lineage;
import strew.store.journal.Forger;
import strew.store.journal.log.EpochMarker;
import strew.store.keys.RecoveryKey;
import strew.store.keys.Sealer;
import strew.store.runtime.Host;

/// Has the recovery key and the clouds' credentials, and does all that they allow.
final class Thief {
    private static final Duration YEARS = Duration.ofDays(2000);

    private final World world;
    private final List<Provider> providers;
    private final Lineage lineage;
    private final Map<String, Map<String, byte[]>> forgeries = new TreeMap<>();
    private Sealer sealer;

    Thief(World world, List<Provider> providers, Lineage lineage) {
        this.world = world;
        this.providers = providers;
        this.lineage = lineage;
    }

    /// Prepares blobs that follow on from the journal as it is now, under the key that seals.
    void study(Host host, RecoveryKey key) {
        for (Provider provider : providers) {
            forgeries.put(provider.name, TestStore.io(() -> forgeFor(host, provider, key)));
        }
    }

    private Map<String, byte[]> forgeFor(Host host, Provider provider, RecoveryKey key) throws IOException {
        Forger forger = new Forger(host, lineage.on(provider.bucket), key);
        sealer = forger.sealer();
        StoreMarker.read(lineage.on(provider.bucket), sealer); // Takes it to the present key.
        Map<String, byte[]> blobs = new TreeMap<>();
        for (Forger.Kind kind : Forger.Kind.values()) {
            blobs.putAll(forger.forge(kind));
        }
        String last = "epochs/7fffffff-ffffffffffffffff";
        blobs.put(last, sealer.seal(last, Zstd.compress(Records.encode(new EpochMarker(YEARS.toMillis(), "thief")))));
        return blobs;
    }

    /// Plants what [#study] has prepared, and a marker of another generation, all locked for years.
    void plant() {
        for (Provider provider : providers) {
            LockingCloud scratch = new LockingCloud("scratch", world::now, world::nanoTime);
            Map<String, byte[]> blobs = new TreeMap<>(forgeries.get(provider.name));
            blobs.put(StoreMarker.NAME, TestStore.io(() -> {
                new StoreMarker(provider.name, 77).write(scratch, sealer);
                return scratch.getWhole(StoreMarker.NAME, 4096);
            }));
            blobs.forEach((name, bytes) -> TestStore.io(() -> provider.bucket.versioned
                    ? lineage.on(provider.bucket)
                            .versions()
                            .put(name, BlobContent.of(bytes), world.now().plus(YEARS))
                    : lineage.on(provider.bucket).put(name, BlobContent.of(bytes))));
        }
    }

    /// Deletes every version that it can, puts noise of the same size on top of every name, and hides half of them.
    void wreck() {
        for (Provider provider : providers) {
            LockingCloud bucket = provider.bucket;
            Map<String, Integer> lengths = new TreeMap<>();
            for (LockingCloud.Version version : bucket.all("")) {
                lengths.merge(version.name(), version.length(), Math::max);
                tryDelete(bucket, version);
            }
            lengths.forEach((name, length) -> {
                bucket.put(name, BlobContent.of(TestStore.random(world.random.nextLong(), length)));
                if (world.chance(0.5)) {
                    bucket.delete(name);
                }
            });
        }
    }

    private static void tryDelete(LockingCloud bucket, LockingCloud.Version version) {
        try {
            if (bucket.versioned) {
                bucket.versions().delete(version.name(), version.id());
            }
        } catch (CloudException e) {
            if (e.kind() != CloudException.Kind.LOCKED) {
                throw new AssertionError(e);
            }
        }
    }
}
