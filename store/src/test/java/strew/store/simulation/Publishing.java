package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import strew.cloud.Cloud;
import strew.keyservice.formula.Formula;
import strew.store.Deletion;
import strew.store.Description;
import strew.store.History;
import strew.store.OpenObject;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.admin.Kits;
import strew.store.admin.Policy;
import strew.store.admin.Users;
import strew.store.kit.KitReader;
import strew.store.objects.Internals;

/// Publishes a bucket that the clients write to, issues and revokes kits, and restores with them from the clouds alone.
final class Publishing implements Workload {
    private static final String BUCKET = Story.BUCKETS.getFirst();
    private static final String COPY = "rewound";
    private static final String USER = "restorer";
    private static final Model.Name LATEST = new Model.Name(BUCKET, "latest");

    /// A kit that must open no version from `firstHidden` on, and whose holder may have kept the key `knownKey`.
    private record Revoked(Kits.Issued kit, int firstHidden, int knownKey) {}

    private final World world;
    private final Site site;
    private final Requests requests;
    private final BooleanSupplier keysReplaced;
    private final List<Revoked> revoked = new ArrayList<>();
    /// Null once its revocation has been asked for.
    private Kits.Issued kit;

    /// Names only one cloud. The store must remember that, or it could not tell which kits a move would break.
    private Kits.Issued narrowKit;

    private int latestKey;

    /// @param keysReplaced whether a retirement may have revoked every kit
    Publishing(World world, Site site, Requests requests, BooleanSupplier keysReplaced) {
        this.world = world;
        this.site = site;
        this.requests = requests;
        this.keysReplaced = keysReplaced;
    }

    @Override
    public void begin() {
        requests.run(store -> {
            var keys = new Users.KeyPair(USER, "secret-of-" + USER);
            store.admin().users().add(USER, null, null, Set.of(Departures.READER), keys);
            store.admin().buckets().setPolicy(BUCKET, new Policy(Formula.attribute(Departures.READER), null));
        });
        publish(true);
        issue();
        narrowKit = requests.ask(store -> store.admin().kits().issue(USER, Set.of(site.providers.getFirst().name)));
        putLatest();
    }

    @Override
    public void act() {
        if (kit == null) {
            requests.attempt("issuing a kit", this::issue);
            return;
        }
        switch (world.random.nextInt(4)) {
            case 0 -> requests.attempt("revoking a kit", this::revoke);
            case 1 -> requests.attempt("a restore", this::restoreAmidWrites);
            default -> requests.attempt("publishing", () -> publish(true));
        }
    }

    private void publish(boolean on) {
        List<String> problems =
                new ArrayList<>(requests.ask(store -> store.maintenance().publish(BUCKET, on, Progress.NONE))
                        .warnings());
        // Kits that are older than a cloud's replacement are rightly named.
        problems.removeAll(requests.ask(store -> store.admin().kits().warningsAbout(BUCKET)));
        problems.removeIf(problem -> narrowKit != null && namesNarrowKit(problem)); // A move changes the words.
        requests.noneInCalm("publishing", problems);
    }

    private boolean namesNarrowKit(String warning) {
        return warning.contains("kit %d of %s (has ".formatted(narrowKit.serial(), USER));
    }

    private void issue() {
        Set<String> clouds = Set.copyOf(Lists.transform(site.providers, provider -> provider.name));
        kit = requests.ask(store -> store.admin().kits().issue(USER, clouds));
        requests.noneInCalm("issuing a kit", kit.warnings());
    }

    private void revoke() {
        Kits.Issued doomed = kit;
        kit = null;
        try {
            requests.ask(store -> store.admin().kits().revoke(USER, doomed.serial()));
            revoked.add(new Revoked(doomed, site.model.registered(), latestKey));
        } catch (StoreException e) {
            if (e.reason() != StoreException.Reason.NOT_FOUND || !keysReplaced.getAsBoolean()) {
                throw e;
            }
        }
    }

    private void restoreAmidWrites() {
        try {
            restore(kit);
        } catch (StoreException e) {
            if (e.reason() != StoreException.Reason.CONFLICT) { // An object was replaced meanwhile.
                throw e;
            }
        }
    }

    @Override
    public void check() {
        if (kit != null && !isLive(kit)) {
            assertThat(keysReplaced.getAsBoolean())
                    .as("kit %d is gone, so the keys were replaced", kit.serial())
                    .isTrue();
            kit = null;
        }
        if (kit != null) {
            restore(kit); // Whatever collection and repair have done, what is published can be read.
            if (revoked.isEmpty()) {
                putLatest(); // So that only the revocation can change the key before the next write.
                revoke();
            }
        }
        if (kit == null) {
            issue();
        }
        if (world.chance(0.4)) {
            rewindPastARevocation();
        }
        putLatest();
        publish(true);

        if (!keysReplaced.getAsBoolean()) {
            List<String> warnings = requests.ask(store -> store.admin().kits().warningsAbout(BUCKET));
            assertThat(warnings).as("the kits with too few clouds").anyMatch(this::namesNarrowKit);
            requests.count("kits found to lack clouds", 1);
        }

        Map<String, String> current = new TreeMap<>();
        requests.ask(store -> store.objects().list(BUCKET, Contents.ALL).entries())
                .forEach(
                        object -> current.put(object.key(), object.description().etag()));
        assertThat(restore(kit)).as("what a kit restores").isEqualTo(current);
        requests.count("objects restored by a kit", current.size());
        for (Revoked each : revoked) {
            assertThat(isLive(each.kit())).as("whether a revoked kit is listed").isFalse();
            assertThat(restore(each.kit()).values())
                    .as("what a kit restores that was revoked before v%d", each.firstHidden())
                    .allMatch(version -> Model.numberOf(version) < each.firstHidden());
            assertThat(latestKey).as("the key of a write after a revocation").isGreaterThan(each.knownKey());
            requests.count("revoked kits tried", 1);
        }
    }

    /// A rewind to when a kit was live gives it nothing back, and a copy of the bucket is not published.
    private void rewindPastARevocation() {
        putLatest();
        site.narrator.sleep(Duration.ofMillis(5));
        Instant then = world.now();
        site.narrator.sleep(Duration.ofMillis(5));
        requests.run(store -> store.objects().delete(BUCKET, Deletion.of(LATEST.key())));
        Kits.Issued lost = kit;
        revoke();
        issue();
        for (String into : Arrays.asList(null, COPY)) {
            var rewind = new History.Rewind(BUCKET, then, LATEST.key(), into, false);
            requests.run(store -> store.history().rewind(rewind, _ -> {}, Progress.NONE));
        }
        publish(true);
        assertThat(restore(kit)).containsKey(LATEST.key());
        assertThat(restore(lost))
                .as("what a revoked kit restores after a rewind")
                .doesNotContainKey(LATEST.key());
        requests.run(store -> {
            assertThat(store.admin().buckets().get(COPY).published()).isFalse();
            assertThat(store.admin().buckets().policy(COPY)).isEqualTo(Policy.OWNER_ONLY);
            Contents.deleteBucket(store, COPY);
        });
        requests.count("revoked kits tried after a rewind", 1);
    }

    private void putLatest() {
        byte[] bytes = site.model.someBytes();
        Description description = site.model.describe(bytes);
        latestKey = requests.ask(store -> {
            Contents.put(store, LATEST, bytes, description);
            try (OpenObject object = store.objects().open(BUCKET, LATEST.key())) {
                return Internals.keyVersion(object);
            }
        });
    }

    private boolean isLive(Kits.Issued which) {
        return requests.ask(store -> store.admin().users().get(USER)).kits().stream()
                .anyMatch(listed -> listed.serial() == which.serial());
    }

    /// Checks the bytes of each object that a kit opens, and gives their versions by key.
    private Map<String, String> restore(Kits.Issued with) {
        World.Machine machine = world.new Machine();
        Map<String, Cloud> clouds = new TreeMap<>();
        site.providers.forEach(provider -> clouds.put(provider.name, provider.seenFrom(machine)));
        return site.on(machine, () -> {
            var reader = new KitReader(machine, with.keys(), clouds);
            Map<String, String> restored = new TreeMap<>();
            try {
                reader.open(BUCKET).visit("", (item, body) -> {
                    var out = new ByteArrayOutputStream();
                    body.copyTo(out);
                    String version = item.description().etag();
                    assertThat(out.toByteArray()).as("%s, restored", item.key()).isEqualTo(site.model.bytesOf(version));
                    restored.put(item.key(), version);
                });
            } catch (StoreException e) {
                if (e.reason() != StoreException.Reason.NO_SUCH_BUCKET) {
                    throw e;
                }
            }
            return restored;
        });
    }

    @Override
    public void end() {
        publish(false);
        site.providers.forEach(provider -> assertThat(provider.names("published/"))
                .as("publications left on %s", provider.name)
                .isEmpty());
    }
}
