package strew.keyservice.server;

import static strew.keyservice.RefusedException.Reason.STALE;
import static strew.keyservice.RefusedException.Reason.UNAVAILABLE;

import com.google.common.hash.HashCode;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.keyservice.KeyService;
import strew.keyservice.RefusedException;
import strew.keyservice.server.Roster.Entry;
import strew.keyservice.wire.Connection;
import strew.keyservice.wire.Frame;
import strew.keyservice.wire.Identity;
import strew.keyservice.wire.RateLimitedLog;
import strew.keyservice.wire.ServerKind;
import strew.keyservice.wire.Tls;

/// Serves a [KeyService] to the gateways on a roster. One virtual thread reads, answers and writes for a connection.
public final class KeyServer implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(KeyServer.class);
    /// Polling only updates the log and the service: a revoked gateway's very next message is refused anyway.
    private static final Duration ROSTER_POLL = Duration.ofSeconds(1);

    private static final Duration ACCEPT_PAUSE = Duration.ofMillis(100);

    private final ServerSocket listener;
    private final Tls tls;
    private final Frame greeting;
    private final GatewayAuthorizer authorizer;
    private final Limits limits;
    private final ConnectionTable connections;
    private final RateLimitedLog warnings = new RateLimitedLog(log);
    private final CountDownLatch closing = new CountDownLatch(1);
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final Thread acceptor = Thread.ofVirtual().name("key-accept").unstarted(this::acceptAll);

    private KeyServer(Identity identity, ServerKind kind, GatewayAuthorizer authorizer, Limits limits)
            throws IOException {
        this.tls = Tls.forServer(identity);
        this.greeting = new Frame(Frame.Kind.GREETING, kind.encode());
        this.authorizer = authorizer;
        this.limits = limits;
        this.connections = new ConnectionTable(limits);
        this.listener = new ServerSocket();
    }

    /// The caller closes the service, after the server.
    ///
    /// @throws java.net.SocketException if the address cannot be had
    public static KeyServer start(
            InetSocketAddress address, Identity identity, Roster roster, ServerKind kind, KeyService service)
            throws IOException {
        return start(address, identity, roster, kind, service, Limits.DEFAULT);
    }

    static KeyServer start(
            InetSocketAddress address,
            Identity identity,
            Roster roster,
            ServerKind kind,
            KeyService service,
            Limits limits)
            throws IOException {
        var server = new KeyServer(identity, kind, new GatewayAuthorizer(roster, service), limits);
        try {
            server.listener.bind(address, limits.admitted());
        } catch (IOException e) {
            server.listener.close();
            throw e;
        }
        log.info("{} Gateways enrolled: {}.", service.describe(), server.authorizer.enrolled());
        server.acceptor.start();
        server.threads.execute(server::followRoster);
        return server;
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    /// Cuts every connection, since gateways ask again, and waits for the calls to the service to return.
    @Override
    public void close() throws IOException {
        closing.countDown();
        listener.close();
        Uninterruptibles.joinUninterruptibly(acceptor);
        connections.closeAll();
        threads.shutdown();
        if (!Uninterruptibles.awaitTerminationUninterruptibly(threads, limits.step())) {
            log.warn("The key service is still busy with a message.");
        }
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                Connection connection = Connection.watch(listener.accept(), limits.step());
                connections.arrive(connection);
                threads.execute(() -> serve(connection));
            } catch (IOException e) {
                if (!Uninterruptibles.awaitUninterruptibly(closing, ACCEPT_PAUSE)) {
                    warnings.warn("accept", "Cannot accept a connection (%s).".formatted(e.getMessage()));
                }
            }
        }
    }

    private void followRoster() {
        while (!Uninterruptibles.awaitUninterruptibly(closing, ROSTER_POLL)) {
            try {
                authorizer.refresh();
            } catch (RefusedException e) {
                warnings.warn("roster", String.valueOf(e.getMessage()));
            } catch (RuntimeException e) {
                log.error("The key service failed to revoke a gateway.", e);
            }
        }
    }

    private void serve(Connection connection) {
        String who = "a connection";
        try {
            HashCode pin = shakeHands(connection);
            try {
                Entry gateway = authorizer.admit(pin);
                who = "gateway " + gateway.name();
                connections.admit(connection, pin);
                connection.send(greeting);
                converse(connection, gateway, who);
            } catch (RefusedException e) {
                connection.send(refusal(connection, who, e));
            }
        } catch (IOException e) {
            log.debug("Lost {} from {} ({}).", who, connection.peer().getHostAddress(), e.getMessage());
        } finally {
            connections.leave(connection);
        }
    }

    private HashCode shakeHands(Connection connection) throws IOException {
        try {
            return connection.shakeHands(tls);
        } catch (IOException e) {
            if (closing.getCount() > 0) {
                warnings.warn(
                        "handshake",
                        "A TLS handshake with %s failed (%s)."
                                .formatted(
                                        connection.peer().getHostAddress(),
                                        connection.hasExpired() ? "it took too long" : e.getMessage()));
            }
            throw e;
        }
    }

    /// Ends only by throwing.
    private void converse(Connection connection, Entry gateway, String who) throws IOException {
        while (true) {
            connection.allow(limits.idle());
            byte[] message = connection.receive().body(Frame.Kind.MESSAGE);
            connection.allow(limits.step());
            Frame reply;
            try {
                reply = new Frame(Frame.Kind.ANSWER, authorizer.answer(gateway, message));
            } catch (RefusedException e) {
                if (!authorizer.knows(gateway)) {
                    throw e;
                }
                reply = refusal(connection, who, e);
            } catch (RuntimeException e) {
                reply = refusal(
                        connection,
                        who,
                        new RefusedException(UNAVAILABLE, "The key service failed (%s).".formatted(e)));
            }
            connection.send(reply);
        }
    }

    private Frame refusal(Connection connection, String who, RefusedException refusal) {
        // Not logged: every gateway's channel goes stale at a restart or a revocation, and it opens another
        // automatically.
        if (refusal.reason() != STALE) {
            warnings.warn(
                    who + " " + refusal.reason(),
                    "Refused %s from %s: %s".formatted(who, connection.peer().getHostAddress(), refusal.getMessage()));
        }
        return Frame.of(refusal);
    }
}
