package strew.gateway.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import strew.concurrent.Waits;

/// A response on its way out. One piece is filled while the one before it is sent, so a slow reader blocks the writer.
/// The head goes with the first piece, and until then another response can take this one's place.
final class ResponseBody extends OutputStream {
    private final Channel channel;
    private final HttpResponse head;
    private final long length;
    private final boolean headOnly;
    private final IntSupplier window;
    private final Duration stall;

    private @Nullable ByteBuf piece;
    private @Nullable ChannelFuture sending;
    private long written;
    private boolean started;
    private boolean over;
    private boolean whole;

    /// @param length the body's length, or -1 if unknown
    /// @param headOnly drops the body, as a response to HEAD must
    ResponseBody(
            Channel channel, HttpResponse head, long length, boolean headOnly, IntSupplier window, Duration stall) {
        this.channel = channel;
        this.head = head;
        this.length = length;
        this.headOnly = headOnly;
        this.window = window;
        this.stall = stall;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
        Objects.checkFromIndexSize(offset, count, bytes.length);
        if (headOnly || count == 0) {
            return;
        }
        if (over || (length >= 0 && count > length - written)) {
            throw new IOException("The response has no room for " + count + " more bytes.");
        }
        int done = 0;
        while (done < count) {
            if (piece == null) {
                int size = (int) Math.min(window.getAsInt() / 2, length < 0 ? Long.MAX_VALUE : length - written);
                piece = channel.alloc().ioBuffer(size, size);
            }
            int step = Math.min(count - done, piece.writableBytes());
            piece.writeBytes(bytes, offset + done, step);
            done += step;
            written += step;
            if (!piece.isWritable()) {
                send(written == length);
            }
        }
    }

    @Override
    public void flush() throws IOException {
        if (!over && !headOnly && (piece != null || !started)) {
            send(false);
        }
    }

    /// Does not end the response: a handler that fails inside a try-with-resources must not look as if it succeeded.
    @Override
    public void close() {}

    /// Notes that the head has already been sent by other means.
    void skipHead() {
        started = true;
    }

    boolean started() {
        return started;
    }

    /// Ends the response, and waits until the kernel has all of it.
    void finish() throws IOException {
        if (!whole) {
            if (over || (!headOnly && written < length)) {
                throw new IOException("The response ended after " + written + " of " + length + " bytes.");
            }
            send(true);
        }
        awaitSent();
    }

    /// Releases the current buffer. Later writes fail.
    void release() {
        over = true;
        if (piece != null) {
            piece.release();
            piece = null;
        }
    }

    private void send(boolean last) throws IOException {
        awaitSent();
        ByteBuf bytes = piece == null ? Unpooled.EMPTY_BUFFER : piece;
        piece = null;
        if (!started && last) {
            sending = channel.writeAndFlush(new DefaultFullHttpResponse(
                    head.protocolVersion(), head.status(), bytes, head.headers(), EmptyHttpHeaders.INSTANCE));
        } else {
            if (!started) {
                var _ = channel.write(head);
            }
            sending = channel.writeAndFlush(last ? new DefaultLastHttpContent(bytes) : new DefaultHttpContent(bytes));
        }
        started = true;
        over = last;
        whole = last;
    }

    private void awaitSent() throws IOException {
        if (sending == null) {
            return;
        }
        if (!sending.isDone() && !awaitEnd(sending)) {
            release();
            var _ = channel.close();
            throw new IOException("The client read nothing for " + stall.toSeconds() + " seconds.");
        }
        if (!sending.isSuccess()) {
            release();
            throw new IOException("The client closed the connection.", sending.cause());
        }
    }

    /// An interrupt counts as the time running out.
    private boolean awaitEnd(ChannelFuture write) {
        var ended = new CompletableFuture<Void>();
        write.addListener(_ -> ended.complete(null));
        try {
            return Waits.await(ended, stall.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
