package strew.gateway.http;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/// Listens on one address, and gives each request to a [Handler].
public final class HttpServer implements AutoCloseable {
    /// Each has buffers outside the memory budget.
    public static final int MOST_CONNECTIONS = 2048;

    private static final Logger log = LoggerFactory.getLogger(HttpServer.class);
    private static final int BACKLOG = 1024;
    /// How long handlers get to notice that their connections are gone.
    private static final Duration UNWIND = Duration.ofSeconds(10);

    private final EventLoopGroup loops;
    private final Channel listener;
    private final InetSocketAddress address;
    private final OpenConnections connections;

    private HttpServer(EventLoopGroup loops, Channel listener, OpenConnections connections) {
        this.loops = loops;
        this.listener = listener;
        this.address = (InetSocketAddress) listener.localAddress();
        this.connections = connections;
    }

    /// Starts serving. A port that is taken gives a [java.net.BindException].
    public static HttpServer start(InetSocketAddress address, Handler handler) throws IOException {
        return start(address, handler, Transport.PLAIN);
    }

    public static HttpServer start(InetSocketAddress address, Handler handler, Transport transport) throws IOException {
        return start(address, handler, transport, Limits.DEFAULT);
    }

    /// Starts serving at most that many connections at once.
    public static HttpServer start(InetSocketAddress address, Handler handler, Transport transport, int connections)
            throws IOException {
        return start(address, handler, transport, Limits.DEFAULT.withConnections(connections));
    }

    static HttpServer start(InetSocketAddress address, Handler handler, Transport transport, Limits limits)
            throws IOException {
        int threads = Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 1, 8);
        var loops = new MultiThreadIoEventLoopGroup(
                threads, new DefaultThreadFactory("http-io"), NioIoHandler.newFactory());
        var connections = new OpenConnections(limits.connections());
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_BACKLOG, BACKLOG)
                .handler(connections)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        channel.config()
                                .setRecvByteBufAllocator(
                                        new AdaptiveRecvByteBufAllocator(512, 4096, connections.readBytes()));
                        connections.serve(
                                new Connection(channel, handler, connections, transport, limits), channel.parent());
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            shutDown(loops);
            throw bound.cause() instanceof IOException e
                    ? e
                    : new IOException("Cannot listen on " + address + ".", bound.cause());
        }
        return new HttpServer(loops, bound.channel(), connections);
    }

    /// The address in use, with the real port if 0 was asked for.
    public InetSocketAddress address() {
        return address;
    }

    /// Stops accepting, closes idle connections, lets the requests in progress run for up to `timeout`, and closes.
    public synchronized void drain(Duration timeout) {
        if (loops.isShuttingDown()) {
            return;
        }
        connections.stop();
        var _ = listener.close().awaitUninterruptibly();
        if (!connections.awaitEmpty(timeout)) {
            connections.disconnect();
            if (!connections.awaitEmpty(UNWIND)) {
                log.warn("Some requests to {} are still running, though their connections are closed.", address);
            }
        }
        shutDown(loops);
    }

    /// Drops every connection, and waits a little for their handlers to return.
    @Override
    public void close() {
        drain(Duration.ZERO);
    }

    private static void shutDown(EventLoopGroup loops) {
        var _ = loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
