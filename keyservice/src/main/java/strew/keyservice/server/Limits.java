package strew.keyservice.server;

import java.time.Duration;

/// A key server's bounds.
///
/// @param unauthenticated connections that have not yet proved an enrolled key
/// @param perGateway connections with one key
/// @param admitted connections of all gateways
/// @param step the time for a handshake, and for answering one message
/// @param idle the time for the next message to arrive whole
record Limits(int unauthenticated, int perGateway, int admitted, Duration step, Duration idle) {
    static final Limits DEFAULT = new Limits(128, 64, 1024, Duration.ofSeconds(10), Duration.ofMinutes(2));
}
