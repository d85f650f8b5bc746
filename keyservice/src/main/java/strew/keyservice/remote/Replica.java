package strew.keyservice.remote;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static strew.keyservice.RefusedException.Reason.OVER_RATE;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.keyservice.KeySource;
import strew.keyservice.RefusedException;
import strew.keyservice.RefusedException.Reason;

/// One of [Replicas], and how its last call went.
final class Replica {
    private static final Logger log = LoggerFactory.getLogger(Replica.class);

    /// @param failure null if it answered
    private record Outcome(@Nullable IOException failure, long atNanos, Duration took) {}

    private final String name;
    private final KeySource source;
    private final Duration longestWait;
    /// Callers queue here and not in the source, where each would wait out a frozen server in its turn.
    private final Semaphore slots = new Semaphore(TlsLink.MOST_CONNECTIONS, true);

    private volatile @Nullable Outcome last;

    Replica(String name, KeySource source, Duration longestWait) {
        this.name = name;
        this.source = source;
        this.longestWait = longestWait;
    }

    /// Fails without calling if another call failed while this one was queued.
    byte[] keys(byte[] requests) throws IOException {
        long queued = System.nanoTime();
        awaitSlot();
        try {
            Outcome outcome = last;
            if (outcome != null && outcome.failure() != null && outcome.atNanos() - queued > 0) {
                throw outcome.failure();
            }
            return ask(requests);
        } finally {
            slots.release();
        }
    }

    void close() {
        source.close();
    }

    private void awaitSlot() throws IOException {
        try {
            if (!slots.tryAcquire(longestWait.toNanos(), NANOSECONDS)) {
                throw new IOException("Too many writes are waiting for the key server.");
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The wait for the key server was interrupted.");
        }
    }

    private byte[] ask(byte[] requests) throws IOException {
        long began = System.nanoTime();
        try {
            byte[] keys = source.keys(requests);
            note(null, began);
            return keys;
        } catch (IOException e) {
            // An interrupt says nothing of the replica, and one that enforces its rate is up.
            if (!Thread.currentThread().isInterrupted()) {
                note(isOverRate(e) ? null : e, began);
            }
            throw e;
        }
    }

    String name() {
        return name;
    }

    /// Empty if it is up, or has not been asked.
    Optional<IOException> failure() {
        return Optional.ofNullable(last).map(Outcome::failure);
    }

    boolean isDown() {
        return failure().isPresent();
    }

    boolean lastTookOver(Duration time) {
        Outcome outcome = last;
        return outcome != null && outcome.took().compareTo(time) > 0;
    }

    boolean isIdleFor(Duration time) {
        Outcome outcome = last;
        return outcome == null || System.nanoTime() - outcome.atNanos() >= time.toNanos();
    }

    Replicas.State state() {
        Outcome outcome = last;
        return new Replicas.State(
                name,
                outcome == null
                        ? Optional.of("It has not answered yet.")
                        : Optional.ofNullable(outcome.failure()).map(failure -> String.valueOf(failure.getMessage())));
    }

    static boolean isOverRate(IOException failure) {
        return reason(failure).equals(Optional.of(OVER_RATE));
    }

    /// Whether the failure is permanent until an operator acts.
    static boolean isPermanent(IOException failure) {
        return failure instanceof RefusedException refusal
                && switch (refusal.reason()) {
                    case MALFORMED, MISMATCH, REVOKED -> true;
                    case ALTERED, OVER_RATE, REPLAYED, STALE, UNAVAILABLE -> false;
                };
    }

    static Optional<Reason> reason(IOException failure) {
        return failure instanceof RefusedException refusal ? Optional.of(refusal.reason()) : Optional.empty();
    }

    private synchronized void note(@Nullable IOException failure, long beganNanos) {
        Optional<IOException> before = failure();
        long now = System.nanoTime();
        last = new Outcome(failure, now, Duration.ofNanos(now - beganNanos));
        if (failure == null) {
            before.ifPresent(_ -> log.info("Key server {} is up again.", name));
        } else if (before.isEmpty() || !reason(before.get()).equals(reason(failure))) {
            log.warn("Key server {} gives no keys. {}", name, failure.getMessage());
        }
    }
}
