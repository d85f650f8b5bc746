package strew.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.gateway.http.BadRequestException.Kind;
import strew.gateway.tls.Certificates;

/// Serves one socket's requests, one after another.
final class Connection {
    private static final Logger log = LoggerFactory.getLogger(Connection.class);

    private final SocketChannel channel;
    private final Handler handler;
    private final OpenConnections connections;
    private final Limits limits;
    private final Inbox inbox;
    private final InetAddress peer;
    private final List<IpRange> proxies;
    private final @Nullable TlsGate gate;

    Connection(
            SocketChannel channel, Handler handler, OpenConnections connections, Transport transport, Limits limits) {
        this.channel = channel;
        this.handler = handler;
        this.connections = connections;
        this.limits = limits;
        this.inbox = new Inbox(channel, connections::windowBytes);
        this.peer = channel.remoteAddress().getAddress();
        this.proxies = transport.trustedProxies();
        Certificates certificates = transport.certificates();
        this.gate =
                certificates == null ? null : new TlsGate(certificates.current().context(), limits.head());
        if (gate != null) {
            channel.pipeline().addLast(gate);
        }
        channel.pipeline().addLast(new Decoder(inbox), new HttpResponseEncoder(), inbox);
    }

    void run() {
        try {
            boolean more = true;
            while (more) {
                more = serveNext();
            }
        } catch (RuntimeException e) {
            log.error("Dropped the connection from {}", channel.remoteAddress(), e);
        } finally {
            inbox.discard();
            disconnect();
        }
    }

    /// Ends the connection now if it is idle, or else after the request in progress.
    void stop() {
        inbox.stop();
    }

    /// How long the connection has waited for the first byte of a request.
    Duration idleFor() {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        boolean shakingHands = tls != null && !tls.handshakeFuture().isDone();
        return shakingHands ? Duration.ZERO : inbox.idleFor();
    }

    /// Ends the connection if it has been idle for that long.
    void evictIfIdle(Duration least) {
        if (idleFor().compareTo(least) >= 0) {
            inbox.endIfIdle(least);
        }
    }

    void disconnect() {
        if (channel.isOpen()) {
            var _ = channel.close();
        }
    }

    private boolean serveNext() {
        HttpObject head = inbox.takeHead(limits);
        ReferenceCountUtil.release(head); // Only a malformed head comes with a buffer, and that is empty.
        if (!(head instanceof HttpRequest request)) {
            return false;
        }
        boolean encrypted = gate != null && gate.encrypted();
        BadRequestException problem = gate == null || encrypted
                ? problemWith(request)
                : new BadRequestException(Kind.MALFORMED, "This port serves only TLS: use https:// in its address.");
        Origin origin = Origin.of(peer, encrypted, request.headers(), proxies);
        try (RequestId id = RequestId.begin()) {
            return serve(
                    new Exchange(channel, inbox, request, origin, id.text(), problem == null, connections, limits),
                    problem);
        }
    }

    /// Says whether the connection can take another request. A failure is logged here, while it has its id.
    private boolean serve(Exchange exchange, @Nullable BadRequestException problem) {
        long began = System.nanoTime();
        boolean whole = false;
        try {
            answer(exchange, problem);
            boolean reusable = exchange.finish();
            whole = true;
            if (reusable) {
                return true;
            }
        } catch (IOException e) {
            log.debug("Dropped the connection from {}: {}", channel.remoteAddress(), e.toString());
        } catch (RuntimeException e) {
            log.error("Dropped the connection from {}", channel.remoteAddress(), e);
        } finally {
            exchange.release();
            handler.ended(exchange, whole, Duration.ofNanos(System.nanoTime() - began));
        }
        if (whole && !exchange.receivedWhole()) {
            linger();
        }
        return false;
    }

    private void answer(Exchange exchange, @Nullable BadRequestException problem) throws IOException {
        try {
            if (problem == null) {
                handler.handle(exchange);
            } else {
                handler.reject(exchange, problem);
            }
        } catch (IOException | RuntimeException e) {
            if (exchange.started()) {
                throw e;
            }
            exchange.responseHeaders().clear();
            if (e instanceof BadRequestException bad) {
                handler.reject(exchange, bad);
            } else {
                log.error("A request from {} failed", channel.remoteAddress(), e);
                exchange.respond(500, "text/plain; charset=utf-8", "The server failed.\n".getBytes(UTF_8));
            }
        }
    }

    /// Drains the unread body before closing. Otherwise the close resets the connection, and the client may lose the
    /// response.
    private void linger() {
        var _ = channel.shutdownOutput();
        long deadline = System.nanoTime() + limits.linger().toNanos();
        long dropped = 0;
        while (dropped < Limits.LINGER_BYTES && deadline - System.nanoTime() > 0) {
            HttpObject unwanted = inbox.take(Duration.ofNanos(deadline - System.nanoTime()));
            if (unwanted == null) {
                return;
            }
            dropped += unwanted instanceof HttpContent piece ? piece.content().readableBytes() : 0;
            ReferenceCountUtil.release(unwanted);
        }
    }

    private static @Nullable BadRequestException problemWith(HttpRequest request) {
        Throwable cause = request.decoderResult().cause();
        if (cause instanceof TooLongHttpLineException) {
            return new BadRequestException(
                    Kind.LINE_TOO_LONG, "The request line is longer than " + Limits.REQUEST_LINE_BYTES + " bytes.");
        }
        if (cause instanceof TooLongHttpHeaderException || request.headers().size() > Limits.HEADER_COUNT) {
            return new BadRequestException(
                    Kind.HEADERS_TOO_LARGE,
                    "The headers are over %d bytes or %d lines.".formatted(Limits.HEADER_BYTES, Limits.HEADER_COUNT));
        }
        if (cause != null) {
            return new BadRequestException(Kind.MALFORMED, "The request line or a header is not valid HTTP.");
        }
        boolean modern = request.protocolVersion().equals(HttpVersion.HTTP_1_1);
        if (!modern && !request.protocolVersion().equals(HttpVersion.HTTP_1_0)) {
            return new BadRequestException(Kind.MALFORMED, "Only HTTP/1.1 and HTTP/1.0 are served.");
        }
        // Any other coding would be stored as if it were the content, or leave the body's end in doubt.
        List<String> codings = request.headers().getAll("Transfer-Encoding");
        if (!codings.isEmpty()
                && !(modern && codings.size() == 1 && codings.getFirst().equalsIgnoreCase("chunked"))) {
            return new BadRequestException(Kind.MALFORMED, "The only Transfer-Encoding served is chunked.");
        }
        return null;
    }

    private static final class Decoder extends HttpRequestDecoder {
        private final Inbox inbox;

        Decoder(Inbox inbox) {
            super(new HttpDecoderConfig()
                    .setMaxInitialLineLength(Limits.REQUEST_LINE_BYTES)
                    .setMaxHeaderSize(Limits.HEADER_BYTES)
                    .setMaxChunkSize(Limits.MOST_READ_BYTES));
            this.inbox = inbox;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
            inbox.noteBytes();
            super.channelRead(context, bytes);
        }
    }
}
