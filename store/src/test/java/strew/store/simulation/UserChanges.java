package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import strew.store.StoreException;
import strew.store.admin.Users;

/// Gives a user access keys and attributes, and takes them away. Every gateway must show the last acknowledged change.
final class UserChanges implements Workload {
    private static final String USER = "changing";
    private static final List<String> KEYS = List.of("first-key", "second-key");
    private static final List<String> ATTRIBUTES = List.of("staff", "auditor");

    private final World world;
    private final Site site;
    private final Requests requests;
    /// Whether the user has each key or attribute. One whose last change failed is left out.
    private final Map<String, Boolean> has = new TreeMap<>();

    UserChanges(World world, Site site, Requests requests) {
        this.world = world;
        this.site = site;
        this.requests = requests;
    }

    @Override
    public void begin() {
        requests.ask(store -> store.admin().users().add(USER, null, null, Set.of(), pair(USER)));
        KEYS.forEach(key -> has.put(key, false));
    }

    @Override
    public void act() {
        String what = world.pick(world.chance(0.5) ? KEYS : ATTRIBUTES);
        Boolean had = has.remove(what);
        boolean give = had == null ? world.chance(0.5) : !had;
        requests.attempt("a change to a user", () -> {
            try {
                requests.run(store -> change(store.admin().users(), what, give));
                has.put(what, give);
                requests.count("users changed", 1);
            } catch (StoreException e) {
                var alreadySo = give || ATTRIBUTES.contains(what)
                        ? StoreException.Reason.CONFLICT
                        : StoreException.Reason.NOT_FOUND;
                if (had != null || e.reason() != alreadySo) {
                    throw e;
                }
            }
        });
    }

    private static void change(Users users, String what, boolean give) {
        if (ATTRIBUTES.contains(what)) {
            users.changeAttributes(USER, give ? Set.of(what) : Set.of(), give ? Set.of() : Set.of(what));
        } else if (give) {
            users.addKey(USER, pair(what));
        } else {
            users.removeKey(USER, what);
        }
    }

    private static Users.KeyPair pair(String key) {
        return new Users.KeyPair(key, "secret-of-" + key);
    }

    @Override
    public void check() {
        for (Site.Gateway gateway : site.gateways) {
            has.forEach((what, expected) -> {
                boolean found = requests.ask(
                        gateway,
                        store -> KEYS.contains(what)
                                ? store.admin().users().findSigner(what) != null
                                : store.admin().users().get(USER).attributes().contains(what));
                assertThat(found).as("whether the user has %s", what).isEqualTo(expected);
            });
        }
    }
}
