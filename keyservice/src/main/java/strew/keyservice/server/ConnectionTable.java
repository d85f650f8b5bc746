package strew.keyservice.server;

import static java.util.Comparator.comparingInt;
import static strew.keyservice.RefusedException.Reason.UNAVAILABLE;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.HashCode;
import java.net.InetAddress;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import strew.keyservice.RefusedException;
import strew.keyservice.wire.Connection;

/// Bounds the open connections. Unauthenticated ones are counted apart, so they never displace an admitted gateway.
final class ConnectionTable {
    private final Limits limits;
    private final Set<Connection> unauthenticated = new LinkedHashSet<>();
    private final Map<Connection, HashCode> admitted = new HashMap<>();

    ConnectionTable(Limits limits) {
        this.limits = limits;
    }

    /// A new connection is always accepted. At the limit, the oldest unauthenticated one from the busiest address is
    /// closed.
    synchronized void arrive(Connection connection) {
        if (unauthenticated.size() >= limits.unauthenticated()) {
            Multiset<InetAddress> addresses = HashMultiset.create();
            unauthenticated.forEach(other -> addresses.add(other.peer()));
            leave(Collections.max(unauthenticated, comparingInt(other -> addresses.count(other.peer()))));
        }
        unauthenticated.add(connection);
    }

    synchronized void admit(Connection connection, HashCode pin) throws RefusedException {
        if (admitted.size() >= limits.admitted()) {
            throw new RefusedException(UNAVAILABLE, "The key server has all the connections that it can take.");
        }
        if (Collections.frequency(admitted.values(), pin) >= limits.perGateway()) {
            throw new RefusedException(
                    UNAVAILABLE,
                    "This enrolment has %d connections already: give each gateway its own."
                            .formatted(limits.perGateway()));
        }
        unauthenticated.remove(connection);
        admitted.put(connection, pin);
    }

    synchronized void leave(Connection connection) {
        unauthenticated.remove(connection);
        admitted.remove(connection);
        connection.close();
    }

    synchronized void closeAll() {
        unauthenticated.forEach(Connection::close);
        admitted.keySet().forEach(Connection::close);
    }
}
