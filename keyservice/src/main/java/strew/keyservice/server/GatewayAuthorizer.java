package strew.keyservice.server;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static strew.keyservice.RefusedException.Reason.MISMATCH;
import static strew.keyservice.RefusedException.Reason.REVOKED;
import static strew.keyservice.RefusedException.Reason.UNAVAILABLE;

import com.google.common.hash.HashCode;
import java.io.IOException;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.keyservice.KeyService;
import strew.keyservice.RefusedException;
import strew.keyservice.server.Roster.Entry;

/// Authorizes gateways for the service, by a roster that other processes change.
final class GatewayAuthorizer {
    private static final Logger log = LoggerFactory.getLogger(GatewayAuthorizer.class);

    private final Roster roster;
    private final KeyService service;
    private volatile Map<HashCode, Entry> known;

    GatewayAuthorizer(Roster roster, KeyService service) throws IOException {
        this.roster = roster;
        this.service = service;
        this.known = read(roster);
    }

    long enrolled() {
        return known.values().stream().filter(entry -> !entry.revoked()).count();
    }

    /// Synchronized, so that a name's new key is admitted only after the service has shut out its old one.
    synchronized Entry admit(HashCode pin) throws RefusedException {
        refresh();
        return requireEnrolled(pin);
    }

    /// Whether an admitted gateway's entry was unchanged when the roster was last read.
    boolean knows(Entry gateway) {
        return gateway.equals(known.get(gateway.pin()));
    }

    byte[] answer(Entry gateway, byte[] message) throws RefusedException {
        if (!roster.stillAdmits(gateway)) {
            refresh();
        }
        byte[] answer = service.answer(requireEnrolled(gateway.pin()).name(), message);
        // An answer that raced with the revocation may hold what was meant for the other gateways alone.
        var _ = requireEnrolled(gateway.pin());
        return answer;
    }

    synchronized void refresh() throws RefusedException {
        Map<HashCode, Entry> before = known;
        try {
            known = read(roster);
        } catch (IOException _) {
            throw new RefusedException(UNAVAILABLE, "The key server cannot read its folder of gateways.");
        }
        for (Entry was : before.values()) {
            Entry now = known.get(was.pin());
            if (!was.revoked() && (now == null || now.revoked())) {
                log.info("Gateway {} (key {}) is {}.", was.name(), was.keyId(), now == null ? "gone" : "revoked");
                service.revoke(was.name());
            }
        }
        for (Entry now : known.values()) {
            if (!now.revoked() && !now.equals(before.get(now.pin()))) {
                log.info("Gateway {} (key {}) is enrolled.", now.name(), now.keyId());
            }
        }
    }

    private Entry requireEnrolled(HashCode pin) throws RefusedException {
        Entry entry = known.get(pin);
        if (entry == null) {
            throw new RefusedException(
                    MISMATCH,
                    "The gateway's key is not on this key server's roster: if it was enrolled on another replica, "
                            + "copy that one's gateways folder here.");
        }
        if (entry.revoked()) {
            throw new RefusedException(
                    REVOKED,
                    "Gateway %s has been revoked: it needs a new file from \"strew keyserver enrol\"."
                            .formatted(entry.name()));
        }
        return entry;
    }

    private static Map<HashCode, Entry> read(Roster roster) throws IOException {
        return roster.entries().stream().collect(toImmutableMap(Entry::pin, entry -> entry));
    }
}
