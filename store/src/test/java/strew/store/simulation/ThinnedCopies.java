package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import strew.store.Maintenance;
import strew.store.Precondition;
import strew.store.Progress;
import strew.store.TestStore;

/// One tenant's blocks are thinned, and another then stores them whole while a cloud is down. So the thinned copies are
/// on more clouds than the only ones that have every chunk.
///
/// It begins and ends in calm, with every gateway running.
final class ThinnedCopies {
    private static final Model.Name FIRST = new Model.Name("thinned", "whole");
    private static final Model.Name PART = new Model.Name("thinned", "part");
    private static final Model.Name SECOND = new Model.Name("unthinned", "whole");

    private final World world;
    private final Site site;
    private final Requests requests;

    ThinnedCopies(World world, Site site, Requests requests) {
        this.world = world;
        this.site = site;
        this.requests = requests;
    }

    void play() {
        List<String> buckets = List.of(FIRST.bucket(), SECOND.bucket());
        buckets.forEach(bucket -> requests.ask(store -> store.buckets().create(bucket, bucket, bucket)));
        byte[] whole = TestStore.random(world.random.nextLong(), 5000);
        byte[] part = Arrays.copyOf(whole, world.random.nextInt(500, 2500));
        put(FIRST, whole);
        put(PART, part);
        requests.run(store -> store.objects().delete(FIRST.bucket(), FIRST.key(), Precondition.NONE));
        long thinned = collect().thinnedBlocks();

        world.pick(site.providers).down = true;
        put(SECOND, whole);
        requests.count("thinned blocks stored whole again", thinned);
        collect();
        site.calm();
        site.gateways.forEach(gateway -> requests.ask(gateway, store -> store.status()));
        collect();

        assertThat(read(SECOND)).as("the object beside thinned copies").isEqualTo(whole);
        assertThat(read(PART)).isEqualTo(part);
        buckets.forEach(bucket -> requests.run(store -> Contents.deleteBucket(store, bucket)));
    }

    private void put(Model.Name name, byte[] bytes) {
        requests.ask(store -> Contents.put(store, name, bytes, TestStore.PLAIN));
    }

    private byte[] read(Model.Name name) {
        return requests.ask(store -> {
            try (var object = store.objects().open(name.bucket(), name.key())) {
                return TestStore.read(object, 0, object.info().size());
            }
        });
    }

    private Maintenance.CollectReport collect() {
        return requests.ask(store -> store.maintenance().collect(Jobs.AT_ONCE, Progress.NONE));
    }
}
