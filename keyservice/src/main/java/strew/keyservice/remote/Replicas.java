package strew.keyservice.remote;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Comparators;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.keyservice.KeySource;
import strew.keyservice.RefusedException;
import strew.keyservice.wire.RateLimitedLog;

/// Key servers that hold one secret, as one source. It stays with a replica for as long as that answers.
///
/// A call retries through a short outage. Once one has given up, the others fail at once until a replica answers again.
/// Each replica is also asked for one key now and then, so that a broken spare is known before it is needed.
public final class Replicas implements KeySource {
    private static final Logger log = LoggerFactory.getLogger(Replicas.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(10);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);

    /// A source, and what logs and status call it, such as its address.
    public record Named(String name, KeySource source) {}

    /// The problem is the sentence of the last error, unless the replica has answered since.
    public record State(String name, Optional<String> problem) {
        public boolean up() {
            return problem.isEmpty();
        }
    }

    /// @param retry how long into a call a replica that is down or over its rate is still asked
    /// @param failOver how long into a call any replica is still asked
    /// @param quick a replica that fails within this time is asked even in an outage, so that no write after its
    ///     return is turned away
    /// @param probeDown the interval between probes of a replica that may return by itself
    /// @param probeOthers the interval between probes of any other
    record Timing(Duration retry, Duration failOver, Duration quick, Duration probeDown, Duration probeOthers) {
        /// With a link's two-second timeout, a call fails over past two frozen replicas, or gives up on one or two
        /// within five seconds.
        static final Timing DEFAULT = new Timing(
                Duration.ofMillis(2500),
                Duration.ofMillis(4500),
                Duration.ofMillis(500),
                Duration.ofSeconds(1),
                Duration.ofSeconds(30));
    }

    private final List<Replica> replicas;
    private final Timing timing;
    private final List<Thread> probes;
    private final RateLimitedLog warnings = new RateLimitedLog(log);
    private volatile Replica current;
    private volatile boolean outage;

    /// Starts probing, and does not wait for it. The first replica is preferred until it fails.
    public Replicas(List<Named> sources) {
        this(sources, Timing.DEFAULT);
    }

    Replicas(List<Named> sources, Timing timing) {
        checkArgument(!sources.isEmpty(), "a key source needs a server");
        this.replicas = sources.stream()
                .map(named -> new Replica(named.name(), named.source(), timing.failOver()))
                .toList();
        this.timing = timing;
        this.current = replicas.getFirst();
        this.probes = replicas.stream()
                .map(replica -> Thread.ofVirtual().name("key-probe").start(() -> probe(replica)))
                .toList();
    }

    /// @throws RefusedException if the gateway stays over its rate, or every replica refuses for the same reason
    @Override
    public byte[] keys(byte[] requests) throws IOException {
        long began = System.nanoTime();
        boolean retrying = !outage;
        Map<Replica, IOException> failures = new LinkedHashMap<>();
        for (Duration pause = FIRST_PAUSE; ; pause = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE)) {
            for (Replica replica : bestFirst()) {
                IOException earlier = failures.get(replica);
                if ((earlier != null && Replica.isPermanent(earlier)) || !isWorthAsking(replica, retrying, began)) {
                    continue;
                }
                try {
                    return askWithinRate(replica, requests, began);
                } catch (IOException e) {
                    if (Replica.isOverRate(e) || Thread.currentThread().isInterrupted()) {
                        throw e;
                    }
                    failures.put(replica, e);
                }
            }
            boolean hopeless = failures.size() == replicas.size()
                    && failures.values().stream().allMatch(Replica::isPermanent);
            if (!retrying || hopeless || !isWithin(began, timing.retry().minus(pause))) {
                outage = true;
                throw giveUp(failures);
            }
            sleep(pause);
        }
    }

    /// In the order given. Does not wait.
    public List<State> states() {
        return replicas.stream().map(Replica::state).toList();
    }

    /// Closes the sources too.
    @Override
    public void close() {
        probes.forEach(Thread::interrupt);
        replicas.forEach(Replica::close);
    }

    private List<Replica> bestFirst() {
        List<Replica> order = new ArrayList<>(replicas);
        Replica preferred = current;
        order.remove(preferred);
        order.addFirst(preferred);
        // Each state is read once, since it may change meanwhile.
        List<Replica> down = order.stream().filter(Replica::isDown).toList();
        order.removeAll(down);
        order.addAll(down);
        return order;
    }

    private boolean isWorthAsking(Replica replica, boolean retrying, long beganNanos) {
        if (!replica.isDown()) {
            return isWithin(beganNanos, timing.failOver());
        }
        return isWithin(beganNanos, timing.retry()) && (retrying || !replica.lastTookOver(timing.quick()));
    }

    /// Waits for the rate instead of moving on, which would multiply it by the number of replicas.
    private byte[] askWithinRate(Replica replica, byte[] requests, long beganNanos) throws IOException {
        for (Duration pause = FIRST_PAUSE; ; pause = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE)) {
            try {
                byte[] keys = replica.keys(requests);
                current = replica;
                outage = false;
                return keys;
            } catch (RefusedException e) {
                if (!Replica.isOverRate(e)) {
                    throw e;
                }
                warnings.warn(
                        replica.name(),
                        "Key server %s holds writes back. %s".formatted(replica.name(), e.getMessage()));
                if (!isWithin(beganNanos, timing.retry().minus(pause))) {
                    throw new RefusedException(e.reason(), replica.name() + ": " + e.getMessage());
                }
            }
            sleep(pause);
        }
    }

    private IOException giveUp(Map<Replica, IOException> failures) {
        replicas.forEach(replica -> replica.failure().ifPresent(failure -> failures.putIfAbsent(replica, failure)));
        String sentences = failures.entrySet().stream()
                .map(entry -> entry.getKey().name() + ": " + entry.getValue().getMessage())
                .collect(joining(" "));
        List<Optional<RefusedException.Reason>> reasons =
                failures.values().stream().map(Replica::reason).distinct().toList();
        return reasons.size() == 1 && reasons.getFirst().isPresent()
                ? new RefusedException(reasons.getFirst().get(), sentences)
                : new IOException(sentences.isEmpty() ? "No key server answered in time." : sentences);
    }

    private void probe(Replica replica) {
        while (true) {
            boolean mayReturn = replica.failure()
                    .filter(failure -> !Replica.isPermanent(failure))
                    .isPresent();
            try {
                if (replica.isIdleFor(mayReturn ? timing.probeDown() : timing.probeOthers())) {
                    var _ = replica.keys(new byte[BYTES]);
                    outage = false;
                }
            } catch (IOException _) {
                // The replica has noted it.
            }
            try {
                Thread.sleep(timing.probeDown());
            } catch (InterruptedException _) {
                return;
            }
        }
    }

    private static boolean isWithin(long beganNanos, Duration time) {
        return System.nanoTime() - beganNanos < time.toNanos();
    }

    private static void sleep(Duration time) throws InterruptedIOException {
        try {
            Thread.sleep(time);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The wait for a key server was interrupted.");
        }
    }
}
