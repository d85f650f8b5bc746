package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.catalog.Snapshot;
import strew.store.objects.BucketRecord;
import strew.store.objects.Internals;
import strew.store.objects.ObjectRecord;

/// Collects, moves and rekeys beside rewinds. Moves and rekeys must cover history, which only the catalog can show.
final class PastJobs {
    /// Tells a bucket from the others that have had its name.
    private record Identity(String name, Instant created) {}

    private final World world;
    private final Site site;
    private final Requests requests;
    private final Jobs jobs;
    /// The key version of each bucket's last active rekey that was acknowledged.
    private final Map<Identity, Integer> rewrapped = new HashMap<>();

    private CompletableFuture<?> running = CompletableFuture.completedFuture(null);
    private boolean moved;

    PastJobs(World world, Site site, Requests requests, Jobs jobs) {
        this.world = world;
        this.site = site;
        this.requests = requests;
        this.jobs = jobs;
    }

    boolean hasMoved() {
        return moved;
    }

    void start(Seen now) {
        int choice = now.buckets().isEmpty() ? 0 : world.random.nextInt(8);
        String bucket =
                choice == 0 ? null : world.pick(List.copyOf(now.buckets().keySet()));
        running = site.fork(() -> {
            switch (choice) {
                case 0, 1 -> requests.attempt("a collection", jobs::collect);
                case 2 -> requests.attempt("a move of " + bucket, () -> unlessRemoved(() -> move(bucket)));
                case 3 -> requests.attempt("a rekey of " + bucket, () -> unlessRemoved(() -> rekey(bucket)));
                default -> {}
            }
        });
        site.narrator.sleep(world.upTo(200));
    }

    void await() {
        site.narrator.await(running, Duration.ofDays(9));
    }

    private static void unlessRemoved(Runnable job) {
        try {
            job.run();
        } catch (StoreException e) {
            if (e.reason() != StoreException.Reason.NO_SUCH_BUCKET) {
                throw e;
            }
        }
    }

    private void move(String bucket) {
        moved = true;
        requests.run(store -> {
            String other = store.buckets().get(bucket).pool().equals("first") ? "second" : "first";
            store.maintenance().moveBucket(bucket, other, Progress.NONE);
        });
    }

    private void rekey(String bucket) {
        boolean active = world.chance(0.7);
        requests.run(store -> {
            var which = new Identity(bucket, store.buckets().get(bucket).created());
            int version =
                    store.maintenance().rekey(bucket, active, Progress.NONE).keyVersion();
            if (active) {
                rewrapped.put(which, version);
            }
        });
    }

    /// In calm.
    void check() {
        try (Catalog catalog = site.disks.seenFrom(world.new Machine()).open(site.catalogPlace());
                Snapshot rows = catalog.snapshot()) {
            for (BucketRecord bucket : BucketRecord.all(rows)) {
                Integer leastKey = rewrapped.get(new Identity(bucket.name(), Instant.ofEpochMilli(bucket.created())));
                for (ObjectRecord removed : Internals.removed(rows, bucket.name())) {
                    if (leastKey != null) {
                        assertThat(removed.keyVersion())
                                .as("a key in the history of %s", bucket.name())
                                .isGreaterThanOrEqualTo(leastKey);
                        requests.count("removed versions checked after a rekey", 1);
                    }
                    if (!bucket.moving()) {
                        assertThat(removed.pool())
                                .as("a pool in the history of %s", bucket.name())
                                .isEqualTo(bucket.pool());
                    }
                    if (moved && !bucket.moving() && bucket.name().startsWith(Seen.PREFIX)) {
                        requests.count("removed versions checked after a move", 1);
                    }
                }
            }
        }
    }
}
