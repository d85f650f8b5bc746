package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import strew.store.ListQuery;
import strew.store.ObjectInfo;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.admin.AuditLog;
import strew.store.admin.BucketSettings.Details;
import strew.store.admin.Goal;
import strew.store.admin.Outcome;
import strew.store.admin.User;
import strew.store.admin.Users;
import strew.store.admin.WatchFilter;
import strew.store.config.SafetyTimings;
import strew.store.engine.Engine;

/// Makes audited changes, and holds what it was told and what the audit log says to what the store shows.
final class Administrator {
    /// Short enough that a small object counts at once.
    private static final Duration WATCH = Duration.ofSeconds(59);

    private static final class Asked {
        final Predicate<Engine> inEffect;
        String reference;
        /// Null if the gateway died first.
        Outcome told;

        Asked(Predicate<Engine> inEffect) {
            this.inEffect = inEffect;
        }
    }

    private final World world;
    private final Site site;
    private final List<String> watchable;
    private final Requests requests;
    private final List<Asked> asked = new ArrayList<>();
    private int names;

    Administrator(World world, Site site, List<String> watchable, Requests requests) {
        this.world = world;
        this.site = site;
        this.watchable = watchable;
        this.requests = requests;
    }

    void act() {
        Site.Gateway gateway = world.pick(site.gateways);
        String name = "made" + names++;
        // Only a storm excuses the reads that fail meanwhile.
        boolean storm = site.providers.stream().allMatch(provider -> provider.faultRate > 0);
        List<Provider> away = storm && world.chance(0.3) ? site.providers.subList(1, site.providers.size()) : List.of();
        away.forEach(provider -> provider.down = true);
        try {
            site.on(gateway.machine(), () -> {
                switch (world.random.nextInt(4)) {
                    case 0 -> watch(gateway.store());
                    case 1 -> moveNewBucket(gateway.store(), name);
                    default -> addUser(gateway.store(), name);
                }
                return true;
            });
        } catch (StoreException e) {
            requests.excuse("an administrator's request", e);
        } finally {
            away.forEach(provider -> provider.down = false);
        }
    }

    private void watch(Engine store) {
        var filter = new WatchFilter(world.pick(List.of("", "", "key1", "key2")), world.pick(List.of(0L, 0L, 2000L)));
        store.admin().buckets().setWatch(world.pick(watchable), world.chance(0.9) ? WATCH : null, filter);
    }

    /// The answer may hold the only copy of a secret, so a pending change must give it too.
    private void addUser(Engine store, String name) {
        List<User> answers = new ArrayList<>();
        var keys = new Users.KeyPair("key-" + name, "the-secret-of-" + name);
        Asked change = new Asked(now -> now.admin().users().findSigner(keys.accessKey()) != null);
        make(
                store,
                change,
                Goal.TRANSACTION,
                () -> answers.add(store.admin().users().add(name, null, name, Set.of(), keys)));
        if (change.told.pending() || change.told.done()) {
            assertThat(answers).as("the answer to %s", name).hasSize(1);
        }
    }

    private void moveNewBucket(Engine store, String name) {
        store.buckets().create(name, "", "");
        make(
                store,
                new Asked(now -> now.admin().buckets().get(name).pool().equals("second")),
                new Goal(Goal.Kind.MOVE, name, "second"),
                () -> store.maintenance().moveBucket(name, "second", Progress.NONE));
    }

    private void make(Engine store, Asked change, Goal goal, Runnable work) {
        AuditLog.Change entry = store.admin().audit().begin("root", goal.kind().name(), "", goal);
        change.reference = entry.reference();
        asked.add(change);
        Outcome seen = Outcome.DONE;
        try {
            entry.run(() -> {
                work.run();
                return true;
            });
        } catch (StoreException e) {
            requests.excuse("an audited change", e);
            seen = new Outcome(Outcome.State.FAILED, e.getMessage());
        }
        change.told = entry.end(seen);
        if (change.told.pending()) {
            requests.count("changes pending", 1);
        }
    }

    /// Call it in calm weather, with every gateway running.
    void check() {
        Site.Gateway gateway = world.pick(site.gateways);
        site.on(gateway.machine(), () -> {
            asked.forEach(change -> check(gateway, change));
            watchable.forEach(bucket -> checkWatch(gateway, bucket));
            return true;
        });
    }

    private void check(Site.Gateway gateway, Asked change) {
        String audited = audited(gateway.store(), change);
        for (int seconds = 0; seconds < 60 && unsettled(gateway.store(), audited); seconds++) {
            gateway.machine().sleep(Duration.ofSeconds(1));
            audited = audited(gateway.store(), change);
        }
        assertThat(unsettled(gateway.store(), audited))
                .as("%s is still %s", change.reference, audited)
                .isFalse();
        Outcome outcome = Outcome.parse(audited);
        boolean inEffect = change.inEffect.test(gateway.store());
        assertThat(outcome.done() || outcome.pending())
                .as("%s is audited as %s", change.reference, outcome)
                .isEqualTo(inEffect);
        if (change.told != null && !change.told.pending()) {
            assertThat(change.told.done())
                    .as("%s was reported as %s", change.reference, change.told)
                    .isEqualTo(inEffect);
        } else if (!outcome.pending()) {
            change.told = outcome;
        }
    }

    /// The server takes a move up again only every ten minutes.
    private static boolean unsettled(Engine store, String audited) {
        return audited == null
                || (Outcome.parse(audited).pending()
                        && store.admin().buckets().list("", 1000).stream().noneMatch(Details::moving));
    }

    private static String audited(Engine store, Asked change) {
        try {
            return store.admin().audit().get(change.reference).outcome();
        } catch (StoreException e) {
            if (e.reason() != StoreException.Reason.NOT_FOUND) {
                throw e;
            }
            return "failed: " + e.getMessage();
        }
    }

    private void checkWatch(Site.Gateway gateway, String name) {
        Details bucket = gateway.store().admin().buckets().get(name);
        Instant latest = world.now().plus(SafetyTimings.FUTURE_WRITE_LEEWAY);
        if (bucket.watch() == null) {
            return;
        }
        var filter = new WatchFilter(bucket.watchPrefix(), bucket.watchMinBytes());
        Instant newest = gateway.store().objects().list(name, new ListQuery("", "", "", 1000)).entries().stream()
                .filter(object -> object.key().startsWith(filter.prefix()))
                .filter(object -> object.size() >= filter.minBytes())
                .map(ObjectInfo::modified)
                .filter(time -> !time.isAfter(latest))
                .max(Comparator.naturalOrder())
                .orElse(null);
        // After a failure, the watch's index is built a minute later.
        for (int seconds = 0; seconds < 61 && !Objects.equals(bucket.lastBackup(), newest); seconds++) {
            gateway.machine().sleep(Duration.ofSeconds(1));
            bucket = gateway.store().admin().buckets().get(name);
        }
        assertThat(bucket.lastBackup()).as("the last backup in %s", name).isEqualTo(newest);
        requests.count("watches checked", 1);
    }
}
