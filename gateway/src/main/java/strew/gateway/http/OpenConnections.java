package strew.gateway.http;

import com.google.common.util.concurrent.Uninterruptibles;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/// A server's open connections. Sits on the listening channel, and stops accepting while there are too many. Then it
/// closes those that have been idle the longest, which would otherwise keep working clients out for minutes.
final class OpenConnections extends ChannelInboundHandlerAdapter {
    /// A new connection gets this long for its TLS handshake and the first byte of its request.
    private static final Duration LEAST_IDLE = Duration.ofSeconds(1);

    private static final long SWEEP_MILLIS = 100;
    /// A sweep closes at most one in this many, so that clients' pools mostly survive a short peak.
    private static final int SWEEP_SHARE = 4;

    private final int limit;
    private final AtomicInteger sockets = new AtomicInteger();
    private final Map<Connection, Thread> serving = new ConcurrentHashMap<>();
    private volatile boolean stopping;
    private boolean sweepDue;

    OpenConnections(int limit) {
        this.limit = limit;
    }

    @Override
    public void channelRead(ChannelHandlerContext listener, Object accepted) {
        sockets.incrementAndGet();
        regulate(listener.channel());
        listener.fireChannelRead(accepted);
    }

    /// Starts a connection's thread. Its slot is freed only when the thread ends, which may be long after the socket
    /// closes.
    void serve(Connection connection, Channel listener) {
        Thread thread = Thread.ofVirtual().name("http").unstarted(() -> {
            try {
                connection.run();
            } finally {
                serving.remove(connection);
                sockets.decrementAndGet();
                regulate(listener);
            }
        });
        synchronized (this) {
            serving.put(connection, thread);
            if (stopping) {
                connection.stop();
            }
            thread.start();
        }
    }

    /// Whether a connection may stay open for another request. At the limit none may, so that queued ones are accepted.
    boolean mayKeepAlive() {
        return !stopping && sockets.get() < limit;
    }

    int windowBytes() {
        return Limits.windowBytes(sockets.get());
    }

    int readBytes() {
        return Limits.readBytes(sockets.get());
    }

    /// Lets no new request begin.
    synchronized void stop() {
        stopping = true;
        serving.keySet().forEach(Connection::stop);
    }

    void disconnect() {
        serving.keySet().forEach(Connection::disconnect);
    }

    /// Waits for the connections' threads to end, and says whether they have.
    boolean awaitEmpty(Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        for (Thread thread : threads()) {
            Uninterruptibles.joinUninterruptibly(thread, Duration.ofNanos(deadline - System.nanoTime()));
        }
        return serving.isEmpty();
    }

    private synchronized List<Thread> threads() {
        return List.copyOf(serving.values());
    }

    private synchronized void regulate(Channel listener) {
        if (!stopping) {
            listener.config().setAutoRead(sockets.get() < limit);
            if (sockets.get() >= limit && !sweepDue) {
                sweepDue = true;
                var _ = listener.eventLoop().schedule(() -> sweep(listener), SWEEP_MILLIS, TimeUnit.MILLISECONDS);
            }
        }
    }

    private synchronized void sweep(Channel listener) {
        sweepDue = false;
        if (sockets.get() >= limit) {
            serving.keySet().stream()
                    .map(connection -> Map.entry(connection, connection.idleFor()))
                    .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                    .limit(Math.ceilDiv(limit, SWEEP_SHARE))
                    .forEach(idle -> idle.getKey().evictIfIdle(LEAST_IDLE));
        }
        regulate(listener);
    }
}
