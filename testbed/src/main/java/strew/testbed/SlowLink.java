package strew.testbed;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;

/// A slow network link to servers on loopback. In each direction, all its connections take turns at one rate.
///
/// It has Ethernet's segments and a small window, so what it has yet to carry waits in the sender's own socket, as on a
/// real link. [TcpProxy] takes megabytes at once.
public final class SlowLink implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
    private static final int SEGMENT_BYTES = 1460;
    private static final int WINDOW_BYTES = 32 * 1024;

    /// A thread that wakes late may make up this much, so that a busy machine does not slow the link.
    private static final long CATCH_UP_NANOS = Duration.ofMillis(50).toNanos();

    private final long bytesPerSecond;
    private final int queueBytes;
    private final Direction up = new Direction();
    private final Direction down = new Direction();
    private final List<Closeable> listeners = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

    private interface Job {
        void run() throws IOException, InterruptedException;
    }

    /// @param queueBytes how much each connection may have in the link's queue, which a small request waits behind
    public SlowLink(double megabitsPerSecond, int queueBytes) {
        this.bytesPerSecond = (long) (megabitsPerSecond * 1_000_000 / Byte.SIZE);
        this.queueBytes = queueBytes;
    }

    /// Opens a port that leads over this link to `targetPort`, and returns it.
    public int to(int targetPort) throws IOException {
        ServerSocket listener = new ServerSocket();
        listeners.add(listener);
        listener.setReceiveBufferSize(WINDOW_BYTES);
        listener.bind(new InetSocketAddress(LOOPBACK, 0), 1024);
        SegmentSize.limit(listener.getLocalPort(), SEGMENT_BYTES);
        spawn(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                spawn(() -> relay(client, targetPort));
            }
        });
        return listener.getLocalPort();
    }

    public long bytesPerSecond() {
        return bytesPerSecond;
    }

    /// What it has carried from clients to servers.
    public long bytesUp() {
        return up.bytes.get();
    }

    /// What it has carried from servers to clients.
    public long bytesDown() {
        return down.bytes.get();
    }

    @Override
    public void close() throws IOException {
        for (Closeable listener : listeners) {
            listener.close();
        }
        threads.shutdownNow();
    }

    private void relay(Socket client, int targetPort) throws IOException, InterruptedException {
        try (client;
                Socket server = new Socket()) {
            server.setReceiveBufferSize(WINDOW_BYTES);
            server.bind(new InetSocketAddress(LOOPBACK, 0));
            SegmentSize.limit(server.getLocalPort(), SEGMENT_BYTES);
            server.connect(new InetSocketAddress(LOOPBACK, targetPort));
            spawn(() -> {
                try {
                    up.carry(client, server);
                } finally {
                    server.shutdownOutput();
                }
            });
            down.carry(server, client);
        }
    }

    private void spawn(Job job) {
        try {
            threads.execute(() -> {
                try {
                    job.run();
                } catch (IOException | InterruptedException _) {
                    // One side hung up, or the link was closed. The other side sees its connection end.
                }
            });
        } catch (RejectedExecutionException _) {
            // The link was closed.
        }
    }

    private final class Direction {
        final AtomicLong bytes = new AtomicLong();
        private final AtomicLong busyUntil = new AtomicLong(System.nanoTime());

        void carry(Socket from, Socket to) throws IOException, InterruptedException {
            to.setTcpNoDelay(true);
            byte[] turn = new byte[queueBytes];
            for (int count; (count = from.getInputStream().read(turn)) >= 0; ) {
                long cost = count * 1_000_000_000L / bytesPerSecond;
                long now = System.nanoTime();
                long end = busyUntil.updateAndGet(busy -> Math.max(busy, now - CATCH_UP_NANOS) + cost);
                Thread.sleep(Duration.ofNanos(end - now));
                bytes.addAndGet(count);
                to.getOutputStream().write(turn, 0, count);
            }
        }
    }
}
