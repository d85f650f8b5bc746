package strew.gateway.http;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;

/// A server that keeps its clients alive after milliseconds, where the real one waits for seconds.
public final class EagerServer {
    public static final Duration SILENCE = Duration.ofMillis(10);

    private EagerServer() {}

    public static HttpServer start(Handler handler) throws IOException {
        Limits usual = Limits.DEFAULT;
        return HttpServer.start(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                handler,
                Transport.PLAIN,
                new Limits(usual.connections(), usual.idle(), usual.head(), usual.stall(), usual.linger(), SILENCE));
    }
}
