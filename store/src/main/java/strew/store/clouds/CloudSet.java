package strew.store.clouds;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.config.CloudConfig;
import strew.store.config.SafetyTimings;
import strew.store.keys.Sealer;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;
import strew.store.usage.ProviderClocks;

/// All of the store's clouds, which it probes in the background.
public final class CloudSet implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final Duration FIRST_ANSWERS_POLL = Duration.ofMillis(100);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final Duration SHORT_REST = Duration.ofSeconds(5);
    private static final Duration LONG_REST = Duration.ofSeconds(60);

    private final Host host;
    private final Map<String, TrackedCloud> byName = new LinkedHashMap<>();
    private final List<Runnable> returnListeners = new CopyOnWriteArrayList<>();
    private final TransferGate uploads;
    private final TransferGate downloads;
    private final Loop watch;

    public CloudSet(Host host, Sealer sealer, List<CloudConfig> clouds, Function<String, Integer> generations) {
        this.host = host;
        this.uploads = new TransferGate(host);
        this.downloads = new TransferGate(host);
        Runnable onReturn = () -> returnListeners.forEach(Runnable::run);
        clouds.forEach(config -> byName.put(
                config.name(),
                new TrackedCloud(
                        host,
                        sealer,
                        config,
                        generations.apply(config.name()),
                        uploads,
                        downloads,
                        this::all,
                        onReturn)));
        this.watch = new Loop(host, "cloud watch", this::probeThoseDue);
    }

    public List<TrackedCloud> all() {
        return List.copyOf(byName.values());
    }

    public List<TrackedCloud> up() {
        return byName.values().stream().filter(TrackedCloud::up).toList();
    }

    public @Nullable TrackedCloud find(String name) {
        return byName.get(name);
    }

    /// What time it is by each provider's last answer. It makes no request.
    public ProviderClocks clocks() {
        Map<String, Instant> times = new LinkedHashMap<>();
        byName.forEach((name, cloud) -> cloud.config()
                .cloud()
                .providerTime()
                .ifPresent(seen -> times.put(name, seen.date().plus(host.since(seen.seenNanos())))));
        return new ProviderClocks(times, (int) byName.values().stream()
                .filter(cloud -> !cloud.config().local())
                .count());
    }

    public void whenOneReturns(Runnable listener) {
        returnListeners.add(listener);
    }

    /// A pause that holds nothing back until [TransferPause#draining] is called.
    public TransferPause pause() {
        return new TransferPause(host, uploads, downloads);
    }

    public void startWatching() {
        watch.start();
    }

    /// Probes every cloud, and waits a few seconds for the answers.
    public void probeAll() {
        probe(host, all(), PATIENCE);
    }

    /// Probes every cloud, and gives each all the time that it may take.
    public void probeAllPatiently() {
        probe(host, all(), SafetyTimings.CLOUD_PROBE_LIMIT.plus(TICK));
    }

    /// Fails unless enough clouds are up, after probing the others again. `purpose` begins the message.
    public static void require(Host host, List<TrackedCloud> tracked, Predicate<Set<String>> enough, String purpose) {
        if (enough.test(namesUp(tracked))) {
            return;
        }
        probe(host, tracked.stream().filter(cloud -> !cloud.up()).toList(), PATIENCE);
        // At a start on a full link, the first answers may only be late.
        for (long began = host.nanoTime();
                !enough.test(namesUp(tracked))
                        && tracked.stream().anyMatch(TrackedCloud::unheard)
                        && !host.passed(began, SafetyTimings.CLOUD_PROBE_LIMIT); ) {
            host.sleep(FIRST_ANSWERS_POLL);
        }
        if (!enough.test(namesUp(tracked))) {
            throw new StoreException(StoreException.Reason.UNAVAILABLE, purpose + "." + describeDown(tracked));
        }
    }

    /// A sentence or two for each cloud that is down, each after a space.
    public static String describeDown(List<TrackedCloud> tracked) {
        return tracked.stream()
                .filter(cloud -> !cloud.up())
                .map(cloud -> " Cloud %s is down. %s".formatted(cloud.name(), cloud.problem()))
                .collect(Collectors.joining());
    }

    public static Set<String> namesUp(List<TrackedCloud> tracked) {
        return tracked.stream().filter(TrackedCloud::up).map(TrackedCloud::name).collect(Collectors.toSet());
    }

    private static void probe(Host host, List<TrackedCloud> tracked, Duration limit) {
        host.await(
                CompletableFuture.allOf(
                        tracked.stream().map(TrackedCloud::probe).toArray(CompletableFuture<?>[]::new)),
                limit);
    }

    private Duration probeThoseDue() {
        for (TrackedCloud cloud : byName.values()) {
            // Providers bill every request, so a healthy remote cloud is left alone for longest.
            if (cloud.config().local()) {
                cloud.probeAfter(cloud.up() ? SHORT_REST : TICK);
            } else {
                cloud.probeAfter(cloud.up() ? LONG_REST : SHORT_REST);
            }
        }
        return TICK;
    }

    /// Ends the calls in progress. The clouds themselves stay open.
    @Override
    public void close() {
        watch.close();
        byName.values().forEach(TrackedCloud::close);
    }
}
