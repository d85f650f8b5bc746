package strew.keyservice.remote;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static strew.keyservice.RefusedException.Reason.MISMATCH;
import static strew.keyservice.RefusedException.Reason.REVOKED;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import strew.keyservice.Link;
import strew.keyservice.RefusedException;
import strew.keyservice.wire.Connection;
import strew.keyservice.wire.Frame;
import strew.keyservice.wire.ServerKind;
import strew.keyservice.wire.Tls;

/// Reaches one key server over a few kept-alive connections. The caller's own thread writes and reads.
///
/// Errors do not name the server: [Replicas] does that.
public final class TlsLink implements Link {
    static final int MOST_CONNECTIONS = 8;

    /// Under the server's idle limit, and under the time for which firewalls remember a connection.
    private static final Duration KEEP = Duration.ofMinutes(1);
    /// A connection that has been idle for longer is checked before use, since a message is never sent twice.
    private static final long TRUSTED_NANOS = Duration.ofMillis(100).toNanos();

    private record Idle(Connection connection, long sinceNanos) {}

    private final Dialler dialler;
    private final Tls tls;
    private final ServerKind kind;
    private final Duration timeout;
    private final Duration stepLimit;
    private final Semaphore slots = new Semaphore(MOST_CONNECTIONS, true);
    /// The most recently used comes first, so that spare ones age and close.
    private final Deque<Idle> idle = new ConcurrentLinkedDeque<>();

    private volatile boolean closed;

    /// Connects at the first exchange.
    public TlsLink(HostAndPort server, Enrolment enrolment) {
        this(server, enrolment, Duration.ofSeconds(2));
    }

    /// @param timeout how long the server may be silent. A slow handshake or exchange gets twice that in all.
    TlsLink(HostAndPort server, Enrolment enrolment, Duration timeout) {
        checkArgument(server.hasPort(), "a key server's address needs a port");
        this.dialler = new Dialler(server, timeout);
        this.tls = enrolment.tls();
        this.kind = enrolment.kind();
        this.timeout = timeout;
        this.stepLimit = timeout.multipliedBy(2);
    }

    @Override
    public byte[] exchange(byte[] message) throws IOException {
        var frame = new Frame(Frame.Kind.MESSAGE, message);
        awaitSlot();
        try {
            return exchange(frame);
        } finally {
            slots.release();
        }
    }

    private byte[] exchange(Frame message) throws IOException {
        Connection connection = takeIdle();
        Frame reply;
        try {
            if (connection == null) {
                connection = Connection.watch(dialler.dial(), stepLimit);
                greet(connection);
            }
            connection.allow(stepLimit);
            connection.send(message);
            reply = connection.receive();
        } catch (IOException e) {
            if (connection != null) {
                connection.close();
            }
            // What broke this one has most likely broken the others.
            closeIdle();
            throw explain(e, connection);
        }
        keep(connection);
        try {
            return reply.body(Frame.Kind.ANSWER);
        } catch (RefusedException e) {
            // The server hangs up on a gateway that has left its roster.
            if (e.reason() == REVOKED || e.reason() == MISMATCH) {
                closeIdle();
            }
            throw e;
        }
    }

    private void greet(Connection connection) throws IOException {
        var _ = connection.shakeHands(tls);
        ServerKind running = ServerKind.decode(connection.receive().body(Frame.Kind.GREETING));
        if (!running.equals(kind)) {
            throw new RefusedException(
                    MISMATCH,
                    "The key server runs %s, but this gateway was enrolled for %s: change it back, or enrol anew."
                            .formatted(running, kind));
        }
    }

    private void awaitSlot() throws IOException {
        if (closed) {
            throw new IOException("The link to the key server is closed.");
        }
        try {
            if (!slots.tryAcquire(timeout.toNanos(), NANOSECONDS)) {
                throw tooSlow();
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The wait for the key server was interrupted.");
        }
    }

    private @Nullable Connection takeIdle() {
        for (Idle next = idle.pollFirst(); next != null; next = idle.pollFirst()) {
            Connection connection = next.connection();
            connection.allow(stepLimit);
            if (System.nanoTime() - next.sinceNanos() < TRUSTED_NANOS || connection.isQuiet()) {
                return connection;
            }
            connection.close();
        }
        return null;
    }

    private void keep(Connection connection) {
        connection.allow(KEEP);
        idle.addFirst(new Idle(connection, System.nanoTime()));
        if (closed) {
            closeIdle();
        }
    }

    private void closeIdle() {
        for (Idle next = idle.pollFirst(); next != null; next = idle.pollFirst()) {
            next.connection().close();
        }
    }

    private static IOException explain(IOException failure, @Nullable Connection connection) {
        if (failure instanceof RefusedException) {
            return failure;
        }
        if (Throwables.getRootCause(failure) instanceof SocketTimeoutException
                || (connection != null && connection.hasExpired())) {
            return tooSlow();
        }
        return new IOException("The key server cannot be reached (%s).".formatted(failure.getMessage()), failure);
    }

    private static IOException tooSlow() {
        return new IOException("The key server does not answer in time.");
    }

    /// Exchanges in progress run to their end.
    @Override
    public void close() {
        closed = true;
        closeIdle();
    }
}
