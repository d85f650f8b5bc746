package strew.keyservice.remote;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/// Opens TCP connections to one server, with a bound on each wait.
final class Dialler {
    private final HostAndPort server;
    private final Duration timeout;
    private @Nullable FutureTask<InetAddress> lookup;

    Dialler(HostAndPort server, Duration timeout) {
        this.server = server;
        this.timeout = timeout;
    }

    /// The socket's reads time out as well.
    Socket dial() throws IOException {
        var address = new InetSocketAddress(resolve(), server.getPort());
        var socket = new Socket(Proxy.NO_PROXY);
        try {
            int millis = Math.toIntExact(timeout.toMillis());
            socket.setSoTimeout(millis);
            socket.connect(address, millis);
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    private InetAddress resolve() throws IOException {
        try {
            return lookup().get(timeout.toNanos(), NANOSECONDS);
        } catch (ExecutionException _) {
            throw new UnknownHostException("its host name is not known");
        } catch (TimeoutException _) {
            throw new UnknownHostException("the lookup of its host name takes too long");
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }

    /// The resolver takes no timeout and would pin a virtual thread, so callers share one lookup on its own thread.
    private synchronized Future<InetAddress> lookup() {
        if (lookup == null || lookup.isDone()) {
            lookup = new FutureTask<>(() -> InetAddress.getAllByName(server.getHost())[0]);
            Thread.ofPlatform().daemon().name("key-lookup").start(lookup);
        }
        return lookup;
    }
}
