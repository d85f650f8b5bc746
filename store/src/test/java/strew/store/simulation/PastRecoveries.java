package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import strew.store.ObjectInfo;
import strew.store.StoreException;
import strew.store.engine.Engine;

/// Recovers the whole store as of a moment, in calm, and holds it to the [Past] and to the clients' [Model].
record PastRecoveries(World world, Site site, Requests requests, Past past, Reach reach, List<Model.Name> names) {
    /// Beside the running gateways.
    void readOnly() {
        boolean disturbed = world.disturbed;
        Past.Moment moment = past.someMoment();
        Disks recovered = moment == null ? null : recoverOnce(moment.time(), true);
        if (recovered != null) {
            Site.Gateway reader = site.open(recovered);
            compare(reader, moment, false);
            reader.machine().kill();
            requests.count("read-only recoveries to a past time", 1);
        }
        world.disturbed = disturbed; // The end of those machines excuses nothing.
    }

    /// Null if it was rightly refused.
    private Disks recoverOnce(Instant time, boolean readOnly) {
        world.note("a recovery as of " + time);
        Instant ended = reach.ended();
        site.recoverAt = time;
        try {
            Disks recovered = site.recoverOnce(readOnly);
            var _ = reach.refuses(time, ended, null);
            return recovered;
        } catch (StoreException e) {
            if (!reach.refuses(time, ended, e)) {
                throw e;
            }
            requests.count("recoveries refused for their moment", 1);
            return null;
        } finally {
            site.recoverAt = null;
        }
    }

    /// One that is refused stops no gateway. One that is not may crash, and may be followed by one that undoes it, or
    /// that goes to another moment.
    void writable() {
        if (world.chance(0.3)) {
            assertThat(recoverOnce(reach.ended().minusMillis(1), false)).isNull();
            requests.run(store -> store.buckets().create("not-stopped", "", ""));
        }
        site.narrator.sleep(Duration.ofMillis(5));
        Past.Moment present = past.at(world.now().truncatedTo(ChronoUnit.MILLIS));
        List<Past.Moment> moments = new ArrayList<>(Arrays.asList(past.someMoment()));
        if (world.chance(0.5)) {
            moments.add(world.chance(0.5) ? present : past.someMoment());
        }
        moments.removeIf(moment -> moment == null || moment.time().isBefore(reach.kept()));
        for (Past.Moment moment : moments) {
            recoverAmidCrashes(moment.time());
            compare(world.pick(site.gateways), moment, true);
            requests.count(moment.equals(present) ? "recoveries undone" : "recoveries to a past time", 1);
        }
    }

    private void recoverAmidCrashes(Instant time) {
        world.note("the store goes back to " + time);
        site.killAll();
        double crashRate = world.pick(List.of(0.0, 0.003));
        site.providers.forEach(provider -> provider.crashRate = crashRate);
        site.recoverAt = time;
        site.recover();
        site.recoverAt = null;
        site.calm();
        site.restart();
    }

    private void compare(Site.Gateway gateway, Past.Moment moment, boolean locksBind) {
        requests.ask(gateway, store -> {
            Seen now = Seen.in(store, Seen.NOTHING, 0);
            moment.assertAny(then -> assertSame(then, now, locksBind));
            now.buckets().forEach((name, bucket) -> Seen.assertBytes(store, site.model, name, bucket.all()));
            now.users()
                    .forEach((name, user) -> user.accessKeys()
                            .forEach(key -> assertThat(store.admin()
                                            .users()
                                            .findSigner(key)
                                            .keys()
                                            .secretKey())
                                    .isEqualTo("secret-of-" + key)));
            if (!moment.time().isBefore(past.steps.getFirst().span().to())) {
                names.forEach(name -> compareClients(store, name, moment.time()));
            }
            return true;
        });
    }

    private void compareClients(Engine store, Model.Name name, Instant time) {
        ObjectInfo found = store.objects().find(name.bucket(), name.key(), null);
        List<ObjectInfo> current = found == null || found.marker() ? List.of() : List.of(found);
        assertThat(current.isEmpty() ? Model.ABSENT : found.description().etag())
                .as("%s as of %s", name, time)
                .isIn(site.model.possibleAt(name, time));
        Seen.assertBytes(store, site.model, name.bucket(), current);
    }

    private static void assertSame(Seen then, Seen now, boolean locksBind) {
        assertThat(now.users()).as("the users").isEqualTo(then.users());
        assertThat(now.tokens()).as("the tokens").isEqualTo(then.tokens());
        assertThat(now.buckets().keySet())
                .as("the buckets")
                .containsAll(then.buckets().keySet());
        now.buckets().forEach((name, bucket) -> {
            Seen.BucketState was = then.buckets().get(name);
            if (was == null) {
                assertThat(locksBind && bucket.all().stream().anyMatch(PastRecoveries::isLocked))
                        .as("whether a lock keeps the later bucket %s", name)
                        .isTrue();
                assertThat(bucket.keys().values()).allMatch(versions -> Seen.current(versions) == null);
                return;
            }
            assertThat(bucket.access()).as("who may use %s", name).isEqualTo(was.access());
            assertThat(bucket.keeping()).as("the versioning of %s", name).isEqualTo(was.keeping());
            for (String key : Sets.union(was.keys().keySet(), bucket.keys().keySet())) {
                assertSameKey(was.versions(key), bucket.versions(key), locksBind);
            }
        });
    }

    /// What is locked stays, beneath a copy or a marker.
    private static void assertSameKey(List<ObjectInfo> then, List<ObjectInfo> now, boolean locksBind) {
        if (!locksBind || now.stream().noneMatch(PastRecoveries::isLocked)) {
            assertThat(now.stream().map(PastRecoveries::whole))
                    .containsExactlyElementsOf(
                            then.stream().map(PastRecoveries::whole).toList());
            return;
        }
        assertThat(content(Seen.current(now))).as("%s, for %s", now, then).isEqualTo(content(Seen.current(then)));
        then.forEach(version ->
                assertThat(content(KeyRewind.same(now, version))).as("%s", now).isEqualTo(content(version)));
        assertThat(now.subList(1, now.size()))
                .as("the versions beneath the newest, for %s", then)
                .allMatch(version -> isLocked(version) || KeyRewind.same(then, version) != null);
    }

    private static boolean isLocked(ObjectInfo version) {
        return version.description().held() || version.description().retention() != null;
    }

    private static List<Object> whole(ObjectInfo version) {
        return List.of(version.version(), version.description(), content(version));
    }

    private static List<Object> content(ObjectInfo version) {
        return version == null
                ? List.of()
                : List.of(
                        version.marker(),
                        version.size(),
                        version.modified(),
                        version.parts(),
                        version.description().etag(),
                        version.description().attributes(),
                        version.description().tags());
    }
}
