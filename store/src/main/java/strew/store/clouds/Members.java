package strew.store.clouds;

import java.time.Duration;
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
import strew.store.keys.Sealer;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;

/// All of the store's clouds, kept under watch.
public final class Members implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final Duration SHORT_REST = Duration.ofSeconds(5);
    private static final Duration LONG_REST = Duration.ofSeconds(60);

    private final Host host;
    private final Map<String, Member> byName = new LinkedHashMap<>();
    private final List<Runnable> returnListeners = new CopyOnWriteArrayList<>();
    private final Gate uploads;
    private final Gate downloads;
    private final Loop watch;

    public Members(Host host, Sealer sealer, List<CloudConfig> clouds, Function<String, Integer> generations) {
        this.host = host;
        this.uploads = new Gate(host);
        this.downloads = new Gate(host);
        Runnable onReturn = () -> returnListeners.forEach(Runnable::run);
        clouds.forEach(cloud -> byName.put(
                cloud.name(),
                new Member(
                        host,
                        sealer,
                        cloud,
                        generations.apply(cloud.name()),
                        uploads,
                        downloads,
                        this::all,
                        onReturn)));
        this.watch = new Loop(host, "cloud watch", this::probeThoseDue);
    }

    public List<Member> all() {
        return List.copyOf(byName.values());
    }

    public List<Member> up() {
        return byName.values().stream().filter(Member::up).toList();
    }

    public @Nullable Member find(String name) {
        return byName.get(name);
    }

    public void whenOneReturns(Runnable listener) {
        returnListeners.add(listener);
    }

    /// Holds nothing back until it is asked to.
    public Pause pause() {
        return new Pause(host, uploads, downloads);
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
        probe(host, all(), Member.PROBE_LIMIT.plus(TICK));
    }

    /// Fails unless enough clouds are up, after a fresh look at the others. `purpose` begins the message.
    public static void require(Host host, List<Member> members, Predicate<Set<String>> enough, String purpose) {
        if (enough.test(namesUp(members))) {
            return;
        }
        probe(host, members.stream().filter(member -> !member.up()).toList(), PATIENCE);
        if (!enough.test(namesUp(members))) {
            throw new StoreException(StoreException.Reason.UNAVAILABLE, purpose + "." + describeDown(members));
        }
    }

    /// A sentence or two for each cloud that is down, each after a space.
    public static String describeDown(List<Member> members) {
        return members.stream()
                .filter(member -> !member.up())
                .map(member -> " Cloud %s is down. %s".formatted(member.name(), member.problem()))
                .collect(Collectors.joining());
    }

    public static Set<String> namesUp(List<Member> members) {
        return members.stream().filter(Member::up).map(Member::name).collect(Collectors.toSet());
    }

    private static void probe(Host host, List<Member> members, Duration limit) {
        host.await(
                CompletableFuture.allOf(members.stream().map(Member::probe).toArray(CompletableFuture<?>[]::new)),
                limit);
    }

    private Duration probeThoseDue() {
        for (Member member : byName.values()) {
            // Providers bill every request, so a healthy remote cloud is left alone for longest.
            if (member.config().local()) {
                member.probeAfter(member.up() ? SHORT_REST : TICK);
            } else {
                member.probeAfter(member.up() ? LONG_REST : SHORT_REST);
            }
        }
        return TICK;
    }

    /// Ends the calls in progress. The clouds themselves stay open.
    @Override
    public void close() {
        watch.close();
        byName.values().forEach(Member::close);
    }
}
