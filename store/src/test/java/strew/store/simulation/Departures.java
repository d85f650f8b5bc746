package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSortedMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import strew.keyservice.formula.Formula;
import strew.store.OpenObject;
import strew.store.StoreException;
import strew.store.TestStore;
import strew.store.admin.Policy;
import strew.store.admin.Users;
import strew.store.engine.Store;
import strew.store.objects.Internals;

/// Users come and go while objects are tagged. A removed user's or tenant's name stays out of use, and a record that is
/// changed after a reader has left is under a key that the reader never had.
final class Departures {
    static final String READER = "departing";

    private final World world;
    private final Site site;
    private final List<Model.Name> names;
    private final Requests requests;
    /// Only in some stories, since each new key costs an RSA operation.
    private final boolean usersRead;

    private final List<String> removedUsers = new ArrayList<>();
    private final List<String> removedTenants = new ArrayList<>();
    private int users;

    Departures(World world, Site site, List<Model.Name> names, Requests requests) {
        this.world = world;
        this.site = site;
        this.names = names;
        this.requests = requests;
        this.usersRead = world.chance(0.1);
    }

    /// A round's departures, each after a pause.
    void run(Runnable pause) {
        for (int left = usersRead ? 4 : 1; left > 0; left--) {
            pause.run();
            pause.run();
            act();
        }
    }

    /// One departure, which may fail at any step.
    private void act() {
        Site.Gateway gateway = world.pick(site.gateways);
        Model.Name name = world.pick(names);
        String user = "leaver" + users++;
        try {
            site.on(gateway.machine(), () -> {
                depart(gateway.store(), user, name);
                return true;
            });
        } catch (StoreException e) {
            if (e.reason() != StoreException.Reason.NO_SUCH_KEY) { // There may be no object to tag.
                requests.excuse("a departure", e);
            }
        }
    }

    private void depart(Store store, String user, Model.Name name) {
        if (usersRead) {
            store.admin().buckets().setPolicy(name.bucket(), new Policy(Formula.attribute(READER), null));
        }
        add(store, user, "of-" + user);
        int known = keyVersion(store, name);
        boolean spent =
                store.admin().users().remove(user, null).rekeyedBuckets().contains(name.bucket());
        removedUsers.add(user);
        store.admin().tenants().remove("of-" + user);
        removedTenants.add("of-" + user);
        var tags = ImmutableSortedMap.of("after", user);
        store.objects()
                .amend(
                        name.bucket(),
                        name.key(),
                        null,
                        false,
                        object -> object.description().withTags(tags));
        try (OpenObject object = store.objects().open(name.bucket(), name.key())) {
            if (spent && object.info().description().tags().equals(tags)) {
                assertThat(Internals.keyVersion(object))
                        .as("the key of %s", name)
                        .isGreaterThan(known);
                requests.count("amends after a revocation", 1L);
            }
        }
    }

    /// Gives -1 for an object that is absent.
    private static int keyVersion(Store store, Model.Name name) {
        try (OpenObject object = store.objects().open(name.bucket(), name.key())) {
            return Internals.keyVersion(object);
        } catch (StoreException e) {
            if (e.reason() != StoreException.Reason.NO_SUCH_KEY) {
                throw e;
            }
            return -1;
        }
    }

    /// In calm weather.
    void check(Site.Gateway gateway) {
        site.on(gateway.machine(), () -> {
            removedUsers.forEach(user -> TestStore.assertFails(
                    StoreException.Reason.CONFLICT, "has been removed", () -> add(gateway.store(), user, "other")));
            removedTenants.forEach(tenant -> TestStore.assertFails(
                    StoreException.Reason.CONFLICT, "was a tenant", () -> add(gateway.store(), tenant, null)));
            return true;
        });
    }

    private static void add(Store store, String user, String tenant) {
        store.admin().users().add(user, null, tenant, Set.of(READER), new Users.KeyPair(user, "secret-of-" + user));
    }
}
