package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import strew.store.Deletion;
import strew.store.Description;
import strew.store.Maintenance;
import strew.store.ObjectInfo;
import strew.store.OpenObject;
import strew.store.Precondition;
import strew.store.Progress;
import strew.store.engine.Engine;
import strew.store.objects.Internals;

/// Rekeys the clients' buckets, lazily and actively. The clients check that every object still reads.
final class Rekeys implements Workload {
    private final World world;
    private final Model model;
    private final Requests requests;
    /// By bucket, the key version of the last rekey that was acknowledged, and of the last active one.
    private final Map<String, Integer> wound = new HashMap<>();

    private final Map<String, Integer> rewrapped = new HashMap<>();
    private boolean checked;

    Rekeys(World world, Model model, Requests requests) {
        this.model = model;
        this.world = world;
        this.requests = requests;
    }

    @Override
    public void begin() {}

    @Override
    public void act() {
        rekey(world.pick(Story.BUCKETS), world.chance(0.5));
    }

    private void rekey(String bucket, boolean active) {
        requests.attempt("a rekey of " + bucket, () -> {
            Maintenance.RekeyReport report =
                    requests.ask(store -> store.maintenance().rekey(bucket, active, Progress.NONE));
            requests.noneInCalm("a rekey", report.warnings());
            assertThat(report.keyVersion())
                    .as("the new key of %s", bucket)
                    .isGreaterThan(wound.getOrDefault(bucket, 0));
            wound.put(bucket, report.keyVersion());
            if (active) {
                rewrapped.put(bucket, report.keyVersion());
                requests.count("roots rewrapped", report.rewrappedRoots());
            } else {
                requests.count("lazy rekeys", 1);
            }
        });
    }

    @Override
    public void check() {
        if (!checked) { // Amid faults, few succeed.
            checked = true;
            Story.BUCKETS.forEach(bucket -> rekey(bucket, true));
            rekey(world.pick(Story.BUCKETS), false);
        }
        byte[] bytes = new byte[1];
        Description description = model.describe(bytes);
        for (String bucket : Story.BUCKETS) {
            requests.await(
                    "a rekey that was cut short",
                    Duration.ofMinutes(3),
                    store -> !store.admin().buckets().get(bucket).rekeying());
            requests.run(store -> {
                ObjectInfo fresh = Contents.put(store, new Model.Name(bucket, "rekeyed"), bytes, description);
                assertKeyAtLeast(store, bucket, fresh, wound);
                store.objects().delete(bucket, new Deletion(fresh.key(), fresh.version(), false, Precondition.NONE));
                Contents.versions(store, bucket).stream()
                        .filter(version -> !version.marker())
                        .forEach(version -> assertKeyAtLeast(store, bucket, version, rewrapped));
            });
        }
    }

    private static void assertKeyAtLeast(Engine store, String bucket, ObjectInfo version, Map<String, Integer> least) {
        try (OpenObject object = store.objects().open(bucket, version.key(), version.version())) {
            assertThat(Internals.keyVersion(object))
                    .as("the key of %s in %s", version.key(), bucket)
                    .isGreaterThanOrEqualTo(least.getOrDefault(bucket, 0));
        }
    }
}
