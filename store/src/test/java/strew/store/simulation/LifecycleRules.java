package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import strew.store.Description;
import strew.store.LifecycleRule;
import strew.store.ObjectInfo;
import strew.store.VersioningSettings;
import strew.store.engine.Engine;

/// Writes versions under lifecycle rules while days pass. None may go before its day, and each must go on it.
///
/// It needs a clock that is never wrong.
final class LifecycleRules implements Workload {
    private static final String BUCKET = "expiring";
    private static final List<LifecycleRule> RULES = List.of(rule("logs", 1, 1, 0), rule("drafts", 0, 1, 1));
    private static final List<String> KEYS = List.of("logs", "logs", "drafts", "drafts", "unruled");

    /// `made` is null unless it was acknowledged.
    private record Write(Instant began, ObjectInfo made) {}

    private final World world;
    private final Site site;
    private final Requests requests;
    private final Map<String, List<Write>> writes = new TreeMap<>();

    LifecycleRules(World world, Site site, Requests requests) {
        this.world = world;
        this.site = site;
        this.requests = requests;
    }

    private static LifecycleRule rule(String key, int days, int noncurrentDays, int keptVersions) {
        var filter = new LifecycleRule.Filter(key, ImmutableSortedMap.of(), null, null, false);
        return new LifecycleRule(key, true, filter, days, null, false, noncurrentDays, keptVersions, 0);
    }

    @Override
    public void begin() {
        requests.ask(store -> store.buckets().create(BUCKET, BUCKET, BUCKET, VersioningSettings.LOCKING, Map.of()));
        setRules();
        List.of("logs", "drafts", "drafts").forEach(this::put);
    }

    /// It also wakes the job.
    private void setRules() {
        requests.run(store -> store.buckets().setLifecycle(BUCKET, RULES));
    }

    @Override
    public void act() {
        requests.attempt("a write under lifecycle rules", () -> {
            put(world.pick(KEYS));
            if (world.chance(0.5)) {
                world.skipDays(1);
                setRules();
            }
        });
    }

    private void put(String key) {
        byte[] bytes = site.model.someBytes();
        Description description = site.model.describe(bytes);
        List<Write> history = writes.computeIfAbsent(key, _ -> new ArrayList<>());
        Instant began = world.now();
        history.add(new Write(began, null));
        ObjectInfo made = requests.ask(store -> Contents.put(store, new Model.Name(BUCKET, key), bytes, description));
        history.set(history.size() - 1, new Write(began, made));
    }

    @Override
    public void check() {
        world.skipDays(1);
        if (site.shared()) { // Three idle gateways take long to simulate.
            setRules();
        }
        requests.await("what is due to expire", Duration.ofMinutes(11), store -> {
            List<ObjectInfo> all = Contents.versions(store, BUCKET);
            return RULES.stream().noneMatch(rule -> anyOverdue(rule, ofKey(all, rule.id())));
        });
        requests.run(store -> {
            List<ObjectInfo> all = Contents.versions(store, BUCKET);
            writes.forEach((key, history) -> checkNoneEarly(store, key, history, ofKey(all, key)));
        });
    }

    private static List<ObjectInfo> ofKey(List<ObjectInfo> all, String key) {
        return all.stream().filter(version -> version.key().equals(key)).toList();
    }

    private boolean anyOverdue(LifecycleRule rule, List<ObjectInfo> newestFirst) {
        return (!newestFirst.isEmpty()
                        && !newestFirst.getFirst().marker()
                        && passed(newestFirst.getFirst().modified(), rule.days()))
                || IntStream.range(1 + rule.keptVersions(), newestFirst.size())
                        .anyMatch(i -> passed(newestFirst.get(i - 1).modified(), rule.noncurrentDays()));
    }

    private void checkNoneEarly(Engine store, String key, List<Write> history, List<ObjectInfo> newestFirst) {
        LifecycleRule rule =
                RULES.stream().filter(each -> each.id().equals(key)).findAny().orElse(rule(key, 0, 0, 0));
        List<String> listed = Lists.transform(newestFirst, ObjectInfo::version);
        for (int i = 0; i < history.size(); i++) {
            ObjectInfo made = history.get(i).made();
            if (made == null) {
                continue;
            }
            List<Write> later = history.subList(i + 1, history.size());
            if (later.isEmpty() && !passed(made.modified(), rule.days())) {
                assertThat(listed)
                        .as("the versions of %s, which is not due", key)
                        .startsWith(made.version());
            }
            if (listed.contains(made.version())) {
                assertThat(Contents.read(store, BUCKET, made))
                        .isEqualTo(site.model.bytesOf(made.description().etag()));
            } else {
                assertThat(mayBeGone(rule, made, later))
                        .as("whether %s may have expired by %s", made, world.now())
                        .isTrue();
                requests.count("versions expired", 1);
            }
        }
    }

    /// A version stops being current when a later write lands, or when it expires.
    private boolean mayBeGone(LifecycleRule rule, ObjectInfo version, List<Write> later) {
        return (later.size() > rule.keptVersions() && passed(later.getFirst().began(), rule.noncurrentDays()))
                || (rule.days() > 0 && passed(version.modified(), rule.days() + 1 + rule.noncurrentDays()));
    }

    /// Whether so many whole days in UTC lie between then and now.
    private boolean passed(Instant since, int days) {
        return days > 0
                && Duration.between(since.truncatedTo(ChronoUnit.DAYS), world.now())
                                .toDays()
                        > days;
    }

    @Override
    public void end() {
        requests.run(store -> {
            store.buckets().setLifecycle(BUCKET, List.of());
            Contents.deleteBucket(store, BUCKET);
        });
    }
}
