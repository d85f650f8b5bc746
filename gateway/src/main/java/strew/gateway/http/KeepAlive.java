package strew.gateway.http;

import io.netty.channel.Channel;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/// Sends something now and then to a client that waits for its response, so that its read does not time out.
final class KeepAlive {
    private final Channel channel;
    private final Runnable first;
    private final Supplier<Object> message;
    private final Future<?> timer;
    private boolean begun;
    private boolean stopped;

    /// @param first runs before the first message
    KeepAlive(Channel channel, Duration interval, Runnable first, Supplier<Object> message) {
        this.channel = channel;
        this.first = first;
        this.message = message;
        long nanos = interval.toNanos();
        this.timer = channel.eventLoop().scheduleWithFixedDelay(this::send, nanos, nanos, TimeUnit.NANOSECONDS);
    }

    /// Stops sending, and returns whether anything was sent. Later writes are ordered after all that was.
    synchronized boolean stop() {
        stopped = true;
        timer.cancel(false);
        return begun;
    }

    private synchronized void send() {
        if (stopped || !channel.isWritable()) {
            return;
        }
        if (!begun) {
            begun = true;
            first.run();
        }
        var _ = channel.writeAndFlush(message.get());
    }
}
