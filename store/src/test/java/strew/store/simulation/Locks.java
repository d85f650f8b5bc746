package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSortedMap;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import strew.store.Deletion;
import strew.store.Description;
import strew.store.LifecycleRule;
import strew.store.ObjectInfo;
import strew.store.Precondition;
import strew.store.Retention;
import strew.store.StoreException;
import strew.store.VersioningSettings;
import strew.store.engine.Engine;

/// Versions under retention and legal holds, which deletes, amends and a rule that expires everything try to get past.
final class Locks implements Workload {
    private static final String BUCKET = "locked";
    private static final int MOST_DAYS = 9;
    private static final LifecycleRule EXPIRE_ALL = new LifecycleRule(
            "all",
            true,
            new LifecycleRule.Filter("", ImmutableSortedMap.of(), null, null, false),
            0,
            0L,
            true,
            1,
            0,
            0);

    private final World world;
    private final Site site;
    private final Requests requests;
    /// The acknowledged versions, without those whose lock anyone has had the right to lift and has asked to.
    private final List<ObjectInfo> locked = new ArrayList<>();

    Locks(World world, Site site, Requests requests) {
        this.world = world;
        this.site = site;
        this.requests = requests;
    }

    @Override
    public void begin() {
        requests.ask(store -> store.buckets().create(BUCKET, BUCKET, BUCKET, VersioningSettings.LOCKING, Map.of()));
        put();
        put();
        passDay();
    }

    @Override
    public void act() {
        locked.removeIf(version -> !binds(version, false));
        switch (locked.isEmpty() ? 0 : world.random.nextInt(5)) {
            case 0 -> requests.attempt("a write with a lock", this::put);
            case 1 -> requests.attempt("a day under a rule", this::passDay);
            case 2 -> requests.attempt("a new hold", () -> hold(world.pick(locked)));
            default -> requests.attempt("breaking a lock", () -> tryToBreak(world.pick(locked)));
        }
    }

    private void put() {
        byte[] bytes = site.model.someBytes();
        Instant until = world.now().plus(Duration.ofDays(world.random.nextInt(5, MOST_DAYS)));
        var retention = new Retention(world.pick(List.of(Retention.Mode.values())), until.toEpochMilli());
        Description plain = site.model.describe(bytes);
        Description description = world.chance(0.3) ? plain.withLegalHold(true) : plain.withRetention(retention);
        locked.add(requests.ask(store -> Contents.put(store, new Model.Name(BUCKET, "key"), bytes, description)));
    }

    /// Setting the rule wakes its job.
    private void passDay() {
        world.skipDays(1);
        requests.run(store -> store.buckets().setLifecycle(BUCKET, List.of(EXPIRE_ALL)));
    }

    private void hold(ObjectInfo version) {
        unlessExpired(
                version,
                () -> locked.set(
                        locked.indexOf(version),
                        requests.ask(store -> amend(store, version, false, was -> was.withLegalHold(true)))));
    }

    private void tryToBreak(ObjectInfo version) {
        boolean bypass = world.chance(0.5);
        boolean shorten = !version.description().held() && world.chance(0.4);
        if (!binds(version, bypass)) {
            locked.remove(version);
        }
        unlessExpired(version, () -> {
            try {
                requests.ask(store -> shorten
                        ? amend(store, version, bypass, was -> was.withRetention(null))
                        : store.objects()
                                .delete(BUCKET, new Deletion("key", version.version(), bypass, Precondition.NONE)));
                assertThat(binds(version, bypass))
                        .as("whether the lock that was passed binds: %s", version)
                        .isFalse();
            } catch (StoreException e) {
                if (e.reason() != StoreException.Reason.LOCKED) {
                    throw e;
                }
                requests.count("refusals by a lock", 1);
            }
        });
    }

    /// Days may pass during a request, and then the rule may take the version.
    private void unlessExpired(ObjectInfo version, Runnable request) {
        try {
            request.run();
        } catch (StoreException e) {
            if (e.reason() != StoreException.Reason.NO_SUCH_VERSION || binds(version, false)) {
                throw e;
            }
        }
    }

    private static ObjectInfo amend(
            Engine store, ObjectInfo version, boolean bypass, UnaryOperator<Description> change) {
        return store.objects().amend(BUCKET, "key", version.version(), bypass, was -> change.apply(was.description()));
    }

    /// Whether the lock binds by any clock that a gateway may have had.
    private boolean binds(ObjectInfo version, boolean bypass) {
        Retention retention = version.description().retention();
        return version.description().held()
                || (retention.until() > world.now().plus(ClockJumps.LARGEST).toEpochMilli()
                        && !(bypass && retention.mode() == Retention.Mode.GOVERNANCE));
    }

    @Override
    public void check() {
        passDay();
        site.narrator.sleep(Duration.ofSeconds(3));
        locked.removeIf(version -> !binds(version, false));
        requests.run(store -> locked.forEach(version -> {
            assertThat(Contents.read(store, BUCKET, version))
                    .isEqualTo(site.model.bytesOf(version.description().etag()));
            Description now =
                    store.objects().head(BUCKET, "key", version.version()).description();
            assertThat(now.retention()).isEqualTo(version.description().retention());
            assertThat(now.held() || !version.description().held())
                    .as("whether the hold on %s stands", version)
                    .isTrue();
        }));
        requests.count("locked versions read", locked.size());
    }

    /// Once the holds are off and the days have passed, nothing stands in the way.
    @Override
    public void end() {
        requests.run(store -> store.buckets().setLifecycle(BUCKET, List.of()));
        world.skipDays(MOST_DAYS);
        requests.run(store -> {
            Contents.versions(store, BUCKET).stream()
                    .filter(version -> version.description().held())
                    .forEach(version -> amend(store, version, false, was -> was.withLegalHold(false)));
            Contents.deleteBucket(store, BUCKET);
        });
    }
}
