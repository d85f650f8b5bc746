package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Sets;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;
import strew.store.Deletion;
import strew.store.Description;
import strew.store.Draft;
import strew.store.ListQuery;
import strew.store.ObjectInfo;
import strew.store.Precondition;
import strew.store.Retention;
import strew.store.TestStore;
import strew.store.VersioningSettings;
import strew.store.config.Schedule;
import strew.store.config.StoreConfig;
import strew.store.engine.Engine;
import strew.store.pack.PackId;

/// Sets the gateways' clock wrong, and right again. The clouds keep the true time.
final class ClockJumps {
    /// The most by which the clock is out during a round.
    static final Duration LARGEST = Duration.ofDays(3);

    private static final String BUCKET = "clock";
    private static final String VAULT = "clock-vault";
    private static final Duration YEAR = Duration.ofDays(365);
    private static final Duration EVERY = Duration.ofSeconds(10);
    private static final Duration GRACE = Duration.ofSeconds(40);
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final ObjLongConsumer<String> count;

    ClockJumps(World world, World.Machine narrator, Site site, ObjLongConsumer<String> count) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
        this.count = count;
    }

    /// Jumps while requests and jobs run, by less than would expire an open upload, and ends with the right time.
    void disturb() {
        for (int jumps = world.pick(List.of(0, 0, 1, 3)); jumps > 0; jumps--) {
            narrator.sleep(world.upTo(3000));
            Duration size = world.pick(List.of(Duration.ofMinutes(10), Duration.ofHours(1), LARGEST));
            setError(world.chance(0.5) ? size : size.negated());
            narrator.sleep(world.upTo(3000));
        }
        world.clockError = Duration.ZERO;
    }

    /// As [#play(Duration, boolean, boolean)], in a way that the seed draws.
    void play() {
        boolean locked = site.providers.stream().anyMatch(provider -> provider.lock != null);
        play(world.chance(0.5) ? YEAR : YEAR.negated(), locked || world.chance(0.5), world.chance(0.5));
    }

    /// Runs the schedule under a wrong clock, which must raise the alert. No history, pack, upload or lock may end
    /// before its time has truly passed, and once the clock is right, scheduled work must end. It begins and ends
    /// in calm, with every gateway running.
    ///
    /// @param acrossRestart whether the clock goes wrong while no gateway runs
    void play(Duration error, boolean providersTellTime, boolean acrossRestart) {
        ask(store -> store.buckets().create(BUCKET, BUCKET, BUCKET));
        ask(store -> store.buckets().create(VAULT, VAULT, VAULT, VersioningSettings.LOCKING, Map.of()));
        site.forStart = ClockJumps::scheduled;
        site.killAll();
        site.providers.forEach(provider -> provider.tellsTime = providersTellTime);
        site.restart();
        // A move that the start resumes writes packs too, which would be taken for the garbage.
        await(
                "earlier moves to end",
                () -> ask(Engine::status).warnings().stream()
                        .noneMatch(warning -> warning.contains("is moving to pool")));
        Instant began = world.now();
        Set<String> garbage = makeGarbage();
        List<String> uploads = new ArrayList<>(List.of(beginUpload()));
        Deletion locked = lockUntil(began.plus(Duration.ofDays(1)));

        if (acrossRestart) {
            site.killAll();
        }
        setError(error);
        site.restart();
        assertThat(doubts()).as("what each gateway says of its clock").doesNotContainNull();
        assertThatThrownBy(() -> ask(store -> store.objects().delete(VAULT, locked)))
                .hasMessageContaining("is locked");
        Instant written = world.now();
        Instant date = ask(store -> store.history().now());
        if (providersTellTime || error.isNegative()) {
            assertThat(date).as("the store's time").isCloseTo(written, within(2, ChronoUnit.MINUTES));
        }
        awaitScheduledJobs();
        assertInGrace(began, garbage);
        uploads.add(beginUpload());

        boolean restarts = world.chance(0.5);
        if (restarts) {
            site.killAll();
        }
        setError(Duration.ZERO);
        site.restart();
        await("the packs of a deleted object to go", () -> {
            assertInGrace(began, garbage);
            return Sets.intersection(garbage, packs()).isEmpty();
        });
        assertThat(doubts()).as("what each gateway says of its clock").containsOnlyNulls();
        awaitScheduledJobs();
        count.accept("schedules resumed after a clock jump", 1);

        assertThat(this.<List<?>>ask(store -> store.uploads()
                        .list(BUCKET, new ListQuery("", "", "", 9), "")
                        .entries()))
                .as("the uploads that were begun before and under the wrong clock")
                .hasSize(2);
        ask(store -> {
            uploads.forEach(upload -> store.uploads().abort(BUCKET, "open", upload));
            store.objects().delete(VAULT, new Deletion(locked.key(), locked.version(), true, Precondition.NONE));
            store.buckets().delete(VAULT);
            store.buckets().delete(BUCKET);
            return true;
        });
        site.forStart = UnaryOperator.identity();
        site.providers.forEach(provider -> provider.tellsTime = true);
        site.killAll();
        site.restart();
    }

    /// A deleted object waits in history, and then its packs wait as long again.
    private void assertInGrace(Instant deleted, Set<String> garbage) {
        if (world.now().isBefore(deleted.plus(GRACE.multipliedBy(2)))) {
            assertThat(packs()).as("packs in their grace").containsAll(garbage);
        }
    }

    private List<String> doubts() {
        return site.gateways.stream()
                .map(gateway -> site.on(
                                gateway.machine(),
                                () -> gateway.store().meters().vitals())
                        .clockDoubt())
                .toList();
    }

    private String beginUpload() {
        return ask(store -> store.uploads().create(BUCKET, "open", new TreeMap<>()))
                .id();
    }

    /// Gives the deletion that the lock forbids.
    private Deletion lockUntil(Instant until) {
        Description description =
                TestStore.PLAIN.withRetention(new Retention(Retention.Mode.GOVERNANCE, until.toEpochMilli()));
        ObjectInfo version = ask(store ->
                TestStore.io(() -> Contents.put(store, new Model.Name(VAULT, "key"), new byte[0], description)));
        return new Deletion("key", version.version(), false, Precondition.NONE);
    }

    private void setError(Duration error) {
        world.note("the clock is out by " + error);
        world.clockError = error;
        count.accept("clock jumps", 1);
    }

    /// Gives the blobs that hold nothing else.
    private Set<String> makeGarbage() {
        Set<String> before = packs();
        byte[] bytes = TestStore.random(world.random.nextLong(), 3000);
        ask(store -> {
            try (Draft draft = TestStore.io(
                    () -> store.objects().write(BUCKET, BUCKET, new ByteArrayInputStream(bytes), bytes.length))) {
                store.objects().put(draft, "key", TestStore.PLAIN, Precondition.NONE);
            }
            return true;
        });
        Set<String> added = Sets.difference(packs(), before).immutableCopy();
        ask(store -> {
            store.objects().delete(BUCKET, "key", Precondition.NONE);
            return true;
        });
        assertThat(added).isNotEmpty();
        return added;
    }

    private Set<String> packs() {
        return new HashSet<>(site.providers.getFirst().names(PackId.PREFIX));
    }

    private void awaitScheduledJobs() {
        int from = world.log().size();
        for (String job : List.of("collection", "scrub")) {
            await(
                    "a scheduled " + job,
                    () -> world.log().subList(from, world.log().size()).stream()
                            .anyMatch(line -> line.contains("The scheduled " + job + " has ended")));
        }
    }

    private void await(String what, BooleanSupplier done) {
        Instant deadline = world.now().plus(PATIENCE);
        while (!done.getAsBoolean()) {
            assertThat(world.now()).as("the wait for %s", what).isBefore(deadline);
            narrator.sleep(Duration.ofSeconds(1));
        }
    }

    private <T> T ask(Function<Engine, T> call) {
        Site.Gateway gateway = world.pick(site.gateways);
        return site.on(gateway.machine(), () -> call.apply(gateway.store()));
    }

    /// With no download budget, collection only drops packs, and so writes none that could be taken for garbage.
    private static StoreConfig scheduled(StoreConfig config) {
        return with(config, new Schedule(EVERY, EVERY, GRACE, Duration.ofDays(7), 0, null));
    }

    static StoreConfig with(StoreConfig config, Schedule schedule) {
        return new StoreConfig(
                config.stateDirectory(),
                config.recoveryKeyFile(),
                config.clouds(),
                config.pools(),
                config.keySources(),
                config.tuning(),
                config.escrow(),
                schedule);
    }
}
