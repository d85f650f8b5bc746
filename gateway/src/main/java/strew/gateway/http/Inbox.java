package strew.gateway.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import strew.concurrent.Waits;

/// Hands decoded messages from the event loop to the connection's thread, and stops reading while a window's worth is
/// queued. The taker must release each message.
final class Inbox extends ChannelInboundHandlerAdapter {
    private static final Logger log = LoggerFactory.getLogger(Inbox.class);
    /// A tiny piece still pins a buffer and a few objects.
    private static final int LEAST_COST = 2048;

    private final Channel channel;
    private final IntSupplier window;
    private final ReentrantLock lock = new ReentrantLock();

    private final ArrayDeque<HttpObject> messages = new ArrayDeque<>();
    private CompletableFuture<?> changed = CompletableFuture.completedFuture(true);
    private long cost;
    private int heads;
    private boolean paused;
    private boolean ended;
    private boolean stopping;
    private boolean awaitingHead;
    private long awaitingSince;
    private volatile boolean sawBytes;

    Inbox(Channel channel, IntSupplier window) {
        this.channel = channel;
        this.window = window;
    }

    /// Notes that bytes came in, which may be only the beginning of a request.
    void noteBytes() {
        if (!sawBytes) {
            change(() -> sawBytes = true);
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        change(() -> {
            if (message instanceof HttpRequest && ++heads > Limits.PIPELINED_REQUESTS) {
                ended = true;
            }
            if (ended || !(message instanceof HttpObject decoded)) {
                ReferenceCountUtil.release(message);
                return;
            }
            messages.add(decoded);
            cost += cost(decoded);
            if (!paused && cost >= window.getAsInt()) {
                pause(true);
            }
        });
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent || event instanceof SslCloseCompletionEvent) {
            change(() -> ended = true);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        change(() -> ended = true);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // A client's failure at TLS comes wrapped by the decoder.
        log.atLevel(cause instanceof IOException || cause.getCause() instanceof IOException ? Level.DEBUG : Level.WARN)
                .log("The connection from {} failed: {}", channel.remoteAddress(), cause.toString());
        var _ = context.close();
    }

    /// Waits for the next request's head. Returns null if the connection ends, times out, or is told to stop.
    @Nullable
    HttpObject takeHead(Limits limits) {
        lock.lock();
        try {
            awaitingHead = true;
            awaitingSince = System.nanoTime();
            await(limits.idle(), () -> stopping || sawBytes);
            awaitingHead = false;
            if (sawBytes) {
                await(limits.head(), () -> stopping);
            }
            return poll();
        } finally {
            lock.unlock();
        }
    }

    /// Waits for the next message. Gives null if the connection ends or the time runs out.
    @Nullable
    HttpObject take(Duration timeout) {
        lock.lock();
        try {
            await(timeout, () -> false);
            return poll();
        } finally {
            lock.unlock();
        }
    }

    /// Whether nothing more will be added.
    boolean ended() {
        lock.lock();
        try {
            return ended;
        } finally {
            lock.unlock();
        }
    }

    /// How long the connection has waited for the first byte of a request, or zero.
    Duration idleFor() {
        lock.lock();
        try {
            return awaitingHead && !sawBytes && messages.isEmpty()
                    ? Duration.ofNanos(System.nanoTime() - awaitingSince)
                    : Duration.ZERO;
        } finally {
            lock.unlock();
        }
    }

    /// Ends the input, unless a request has begun or the connection has been idle for less than `least`.
    void endIfIdle(Duration least) {
        change(() -> ended |= idleFor().compareTo(least) >= 0);
    }

    /// Ends any wait for a new request, now or later.
    void stop() {
        change(() -> stopping = true);
    }

    /// Releases the queued messages, and any that arrive later.
    void discard() {
        change(() -> {
            ended = true;
            messages.forEach(ReferenceCountUtil::release);
            messages.clear();
        });
    }

    private @Nullable HttpObject poll() {
        HttpObject message = messages.poll();
        if (message == null) {
            return null;
        }
        if (message instanceof HttpRequest) {
            heads--;
        }
        if (message instanceof LastHttpContent) {
            sawBytes = false;
        }
        cost -= cost(message);
        if (paused && cost <= window.getAsInt() / 2) {
            pause(false);
        }
        return message;
    }

    private void pause(boolean pause) {
        paused = pause;
        channel.config().setAutoRead(!pause);
    }

    private static int cost(HttpObject message) {
        return message instanceof HttpContent piece
                ? Math.max(LEAST_COST, piece.content().readableBytes())
                : LEAST_COST;
    }

    /// Waits for a message, the end, or another reason. An interrupt counts as the time running out.
    private void await(Duration timeout, BooleanSupplier otherReason) {
        long deadline = System.nanoTime() + timeout.toNanos();
        try {
            while (messages.isEmpty() && !ended && !otherReason.getAsBoolean() && deadline - System.nanoTime() > 0) {
                CompletableFuture<?> next = changed.isDone() ? new CompletableFuture<>() : changed;
                changed = next;
                lock.unlock();
                try {
                    Waits.await(next, deadline - System.nanoTime());
                } finally {
                    lock.lock();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void change(Runnable change) {
        lock.lock();
        try {
            change.run();
            changed.complete(null);
        } finally {
            lock.unlock();
        }
    }
}
