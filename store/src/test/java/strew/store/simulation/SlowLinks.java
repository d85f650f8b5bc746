package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import strew.store.runtime.Task;

/// The clouds are behind a slow link, which several clients keep full. Writes, reads, a start and maintenance all end,
/// at
/// the first attempt. No cloud is called down, and little is sent in vain.
///
/// It begins and ends in calm, with every gateway running and every pack whole.
final class SlowLinks {
    private static final int OBJECT_BYTES = (2 << 20) / Link.PACK_SCALE;

    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final Scratch bucket;

    SlowLinks(World world, World.Machine narrator, Site site) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
        this.bucket = new Scratch(world, site, "slow");
    }

    /// Lasts until the next calm, beside whatever else goes wrong.
    void begin() {
        List<Provider> slow = world.chance(0.3) ? List.of(world.pick(site.providers)) : site.providers;
        begin(slow, world.pick(List.of(2, 10)), world.pick(List.of(16, 64)));
    }

    void begin(List<Provider> slow, int megabits, int queueKibibytes) {
        world.note("%d clouds share %d Mbit/s, in turns of %d KiB".formatted(slow.size(), megabits, queueKibibytes));
        site.link.slowDown(Set.copyOf(slow), megabits, queueKibibytes << 10);
    }

    void play(int megabits, int queueKibibytes, int clients, int objectsEach) {
        site.awaitReserves(); // A cloud takes no pack while its own is being refilled.
        int since = world.log().size();
        begin(site.providers, megabits, queueKibibytes);
        write(clients, objectsEach);
        assertThat(site.link.up.wasted).as("bytes sent in vain").isLessThan(site.link.up.carried / 20);

        site.killAll();
        site.restart();
        read();
        bucket.scrubAndRemove();
        assertThat(world.log().subList(since, world.log().size())).noneMatch(line -> line.contains(" is down"));
        site.calm();
    }

    void write(int clients, int objectsEach) {
        bucket.create();
        together(clients, client -> {
            narrator.sleep(world.upTo(5000));
            for (int i = 0; i < objectsEach; i++) {
                bucket.put(client + "-" + i, OBJECT_BYTES);
            }
        });
    }

    void read() {
        List<String> keys = bucket.keys();
        together(keys.size(), i -> bucket.read(keys.get(i)));
    }

    private void together(int count, IntConsumer work) {
        if (site.starved()) {
            IntStream.range(0, count).forEach(work);
            return;
        }
        List<Task<Integer>> tasks = IntStream.range(0, count)
                .mapToObj(i -> new Task<>(narrator, "client", () -> {
                    work.accept(i);
                    return i;
                }))
                .toList();
        tasks.forEach(task -> narrator.join(task.result(), Duration.ofHours(1), "a client on a slow link"));
    }
}
