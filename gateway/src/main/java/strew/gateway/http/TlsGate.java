package strew.gateway.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.OptionalSslHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// Inspects a connection's first bytes, and replaces itself with a TLS handler if they begin a handshake. Plain HTTP
/// passes through, so that its sender can be told what is wrong.
final class TlsGate extends OptionalSslHandler {
    private final long deadline;
    private @Nullable Future<?> timer;
    private volatile boolean encrypted;

    /// @param timeout how long the handshake may take, from now
    TlsGate(SslContext context, Duration timeout) {
        super(context);
        this.deadline = System.nanoTime() + timeout.toNanos();
    }

    boolean encrypted() {
        return encrypted;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        Runnable drop = () -> {
            var _ = context.close();
        };
        timer = context.executor().schedule(drop, millisLeft(), TimeUnit.MILLISECONDS);
    }

    @Override
    protected void handlerRemoved0(ChannelHandlerContext context) {
        if (timer != null) {
            timer.cancel(false);
        }
    }

    @Override
    protected SslHandler newSslHandler(ChannelHandlerContext context, SslContext tls) {
        encrypted = true;
        SslHandler handler = tls.newHandler(context.alloc());
        handler.setHandshakeTimeoutMillis(millisLeft());
        return handler;
    }

    /// Never 0, which would mean no limit.
    private long millisLeft() {
        return Math.max(1, TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime()));
    }
}
