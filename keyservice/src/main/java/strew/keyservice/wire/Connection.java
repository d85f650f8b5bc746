package strew.keyservice.wire;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.HashCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/// Frames over TLS, under a deadline. One thread uses it at a time, and any may close it.
///
/// A socket's own timeout covers neither a write nor a peer that trickles. So a watcher closes the socket once the
/// deadline has passed, and moving the deadline for each round trip costs only a field write.
public final class Connection implements AutoCloseable {
    /// How late the watcher can be for a deadline that was brought forward.
    private static final long WATCH_NANOS = Duration.ofMillis(500).toNanos();

    private final Socket socket;
    private @Nullable SSLSocket secured;
    private volatile long deadlineNanos;
    private volatile boolean expired;

    private Connection(Socket socket) {
        this.socket = socket;
    }

    /// Takes over a connected socket, and closes it after `time` unless [#allow] gives more.
    public static Connection watch(Socket socket, Duration time) {
        var connection = new Connection(socket);
        connection.allow(time);
        Thread.ofVirtual().name("key-deadline").start(connection::closeAtDeadline);
        return connection;
    }

    /// Sets the deadline, from now.
    public void allow(Duration time) {
        deadlineNanos = System.nanoTime() + time.toNanos();
    }

    /// Gives the pin of the key that the peer has proved.
    public HashCode shakeHands(Tls tls) throws IOException {
        socket.setTcpNoDelay(true);
        secured = tls.shakeHands(socket);
        return Identity.pin(secured.getSession().getPeerCertificates()[0]);
    }

    /// In one write.
    public void send(Frame frame) throws IOException {
        requireNonNull(secured).getOutputStream().write(frame.encode());
    }

    public Frame receive() throws IOException {
        return Frame.read(requireNonNull(secured).getInputStream());
    }

    /// Whether an idle connection is still open, with nothing to read. Takes two milliseconds.
    public boolean isQuiet() {
        // On a busy machine a read can time out before it has looked at the socket.
        if (!readTimesOut()) {
            return false;
        }
        return readTimesOut();
    }

    private boolean readTimesOut() {
        try {
            int usual = socket.getSoTimeout();
            socket.setSoTimeout(1);
            try {
                var _ = socket.getInputStream().read();
                return false;
            } catch (SocketTimeoutException _) {
                socket.setSoTimeout(usual);
                return true;
            }
        } catch (IOException _) {
            return false;
        }
    }

    /// Whether the deadline is what closed it.
    public boolean hasExpired() {
        return expired;
    }

    public InetAddress peer() {
        return socket.getInetAddress();
    }

    /// Sends no TLS close_notify, which could block. Frames have lengths, so a cut is noticed without it.
    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException _) {
            // The descriptor is gone either way.
        }
    }

    private void closeAtDeadline() {
        while (!socket.isClosed()) {
            long left = deadlineNanos - System.nanoTime();
            if (left > 0) {
                LockSupport.parkNanos(Math.min(left, WATCH_NANOS));
            } else {
                expired = true;
                close();
            }
        }
    }
}
