package strew.testbed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/// Stands between a client and a plain HTTP/1.1 server on loopback, to count, delay, slow or freeze its traffic.
public final class TcpProxy implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
    private static final Pattern REQUEST_LINE = Pattern.compile("[A-Z]{3,7} /");

    private final int targetPort;
    private final ServerSocket listener;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong roundTrips = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();
    private final Map<Boolean, AtomicLong> busyUntil =
            Map.of(true, new AtomicLong(System.nanoTime()), false, new AtomicLong(System.nanoTime()));
    private volatile long bytesPerSecond = Long.MAX_VALUE;
    private volatile Duration delay = Duration.ZERO;
    private volatile CountDownLatch thawed = new CountDownLatch(0);

    private interface Job {
        void run() throws IOException, InterruptedException;
    }

    public TcpProxy(int targetPort) throws IOException {
        this.targetPort = targetPort;
        this.listener = new ServerSocket(0, 1024, LOOPBACK);
        spawn(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /// In both directions.
    public long bytes() {
        return bytes.get();
    }

    /// Makes all connections share a link of this speed in each direction.
    public void limit(long newBytesPerSecond) {
        bytesPerSecond = newBytesPerSecond;
    }

    public long requests() {
        return requests.get();
    }

    /// How often a client has sent more after an answer, in whatever protocol.
    public long roundTrips() {
        return roundTrips.get();
    }

    /// Holds each later request back once, for this long. Its bytes then flow at full speed.
    public void delay(Duration delay) {
        this.delay = delay;
    }

    /// Goes on accepting connections, and passes nothing on in either direction.
    public synchronized void freeze() {
        if (thawed.getCount() == 0) {
            thawed = new CountDownLatch(1);
        }
    }

    /// What was held back is delivered, so a write that timed out may land now.
    public synchronized void thaw() {
        thawed.countDown();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.forEach(Thread::interrupt);
    }

    private void accept() throws IOException {
        while (!listener.isClosed()) {
            Socket client = listener.accept();
            spawn(() -> relay(client));
        }
    }

    private void relay(Socket client) throws IOException, InterruptedException {
        try (client;
                Socket server = new Socket(LOOPBACK, targetPort)) {
            AtomicBoolean answered = new AtomicBoolean(true);
            spawn(() -> {
                try {
                    copy(client, server, true, answered);
                } finally {
                    server.shutdownOutput();
                }
            });
            copy(server, client, false, answered);
        }
    }

    private void copy(Socket from, Socket to, boolean toServer, AtomicBoolean answered)
            throws IOException, InterruptedException {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[64 * 1024];
        for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
            // A body also follows an answer, when that was "100 Continue".
            if (answered.getAndSet(!toServer) && toServer) {
                roundTrips.incrementAndGet();
                if (startsRequest(buffer, count)) {
                    requests.incrementAndGet();
                    Thread.sleep(delay);
                }
            }
            pace(toServer, count);
            thawed.await();
            to.getOutputStream().write(buffer, 0, count);
        }
        thawed.await();
    }

    private void pace(boolean toServer, int count) throws InterruptedException {
        bytes.addAndGet(count);
        long cost = count * 1_000_000_000L / bytesPerSecond;
        long now = System.nanoTime();
        long end = requireNonNull(busyUntil.get(toServer)).updateAndGet(busy -> Math.max(busy, now) + cost);
        if (cost > 0) {
            Thread.sleep(Duration.ofNanos(end - now));
        }
    }

    private static boolean startsRequest(byte[] buffer, int count) {
        return REQUEST_LINE
                .matcher(new String(buffer, 0, Math.min(count, 16), ISO_8859_1))
                .lookingAt();
    }

    private void spawn(Job job) {
        Thread.startVirtualThread(() -> {
            threads.add(Thread.currentThread());
            if (listener.isClosed()) {
                Thread.currentThread().interrupt();
            }
            try {
                job.run();
            } catch (IOException | InterruptedException _) {
                // One side hung up, or the proxy was closed. The other side sees its connection end.
            } finally {
                threads.remove(Thread.currentThread());
            }
        });
    }
}
