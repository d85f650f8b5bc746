package strew.store.cluster;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.catalog.Catalog;
import strew.store.catalog.Transaction;
import strew.store.config.SafetyTimings;
import strew.store.runtime.Host;

/// Expels the gateways that have fallen silent. No clocks are compared: it counts this gateway's own beats, so an
/// outage of the database, which stops everyone's, expels nobody.
final class FailureDetector {
    private static final Logger LOG = LoggerFactory.getLogger(FailureDetector.class);

    private record Silence(long beat, int missed) {}

    private final Catalog catalog;
    private Map<Long, Silence> silences = Map.of();

    FailureDetector(Catalog catalog) {
        this.catalog = catalog;
    }

    /// Call it once a beat, from one thread.
    void check(List<Presence> others) {
        Map<Long, Silence> now = new HashMap<>();
        for (Presence other : others) {
            Silence was = silences.get(other.id());
            int missed = was != null && was.beat() == other.beat() ? was.missed() + 1 : 0;
            now.put(other.id(), new Silence(other.beat(), missed));
            if (missed >= SafetyTimings.MISSED_HEARTBEATS
                    && Transaction.run(catalog, transaction -> expel(transaction, other))) {
                LOG.warn("Gateway {} has fallen silent, and is expelled.", other.name());
            }
        }
        silences = now;
    }

    /// Forgets the missed beats after an outage, since the others may reconnect later than this gateway.
    void reset() {
        silences = Map.of();
    }

    private static boolean expel(Transaction transaction, Presence silent) {
        Presence latest = transaction.read(Presence.key(silent.id()), Presence.class);
        boolean still = latest != null && latest.beat() == silent.beat();
        if (still) {
            Presence.remove(transaction, silent.id());
        }
        return still;
    }

    /// Watches, as an outsider, until no gateway that `matters` is left, and expels those that stay silent.
    ///
    /// @return the name of one that is running, if there is one
    static Optional<String> awaitGone(Host host, Catalog catalog, Predicate<Presence> matters) {
        FailureDetector detector = new FailureDetector(catalog);
        for (int beat = 0; ; beat++) {
            detector.check(Presence.all(catalog));
            Optional<String> left = Presence.all(catalog).stream()
                    .filter(matters)
                    .map(Presence::name)
                    .findFirst();
            if (left.isEmpty() || beat > SafetyTimings.MISSED_HEARTBEATS) {
                return left;
            }
            host.sleep(SafetyTimings.HEARTBEAT);
        }
    }
}
