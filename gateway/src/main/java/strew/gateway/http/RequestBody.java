package strew.gateway.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.PrematureChannelClosureException;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import strew.gateway.http.BadRequestException.Kind;

/// A request's body. It ends only where the client ended it: a cut, a stall or bad framing is an exception.
final class RequestBody extends InputStream {
    private final Inbox inbox;
    private final Duration stall;
    /// A handler may lend the stream to another thread, which must never read a buffer that was released.
    private final ReentrantLock lock = new ReentrantLock();

    private @Nullable Runnable sendContinue;
    private ByteBuf piece = Unpooled.EMPTY_BUFFER;
    private boolean continueCancelled;
    private boolean last;
    private @Nullable IOException failure;

    /// @param sendContinue sends `100 Continue`, if the client waits for that
    RequestBody(Inbox inbox, Duration stall, @Nullable Runnable sendContinue) {
        this.inbox = inbox;
        this.stall = stall;
        this.sendContinue = sendContinue;
    }

    @Override
    public int read() throws IOException {
        lock.lock();
        try {
            return fill() ? piece.readUnsignedByte() : -1;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, into.length);
        if (length == 0) {
            return 0;
        }
        lock.lock();
        try {
            if (!fill()) {
                return -1;
            }
            int count = Math.min(length, piece.readableBytes());
            piece.readBytes(into, offset, count);
            return count;
        } finally {
            lock.unlock();
        }
    }

    /// Cancels any unsent `100 Continue`, and returns whether the whole body has arrived, so that another request can
    /// follow.
    ///
    /// @param empty whether the headers announced no body, in which case its end is certain to arrive
    boolean settle(boolean empty) {
        lock.lock();
        try {
            continueCancelled |= sendContinue != null;
            sendContinue = null;
            if (continueCancelled) {
                return false;
            }
            if (empty && failure == null) {
                fill();
            }
            return last && failure == null;
        } catch (IOException _) {
            return false;
        } finally {
            lock.unlock();
        }
    }

    /// Releases the current buffer. Later reads fail.
    void release() {
        lock.lock();
        try {
            drop();
            failure = new IOException("The request is over.");
        } finally {
            lock.unlock();
        }
    }

    private boolean fill() throws IOException {
        if (sendContinue != null) {
            sendContinue.run();
            sendContinue = null;
        }
        while (failure == null && !piece.isReadable() && !last) {
            drop();
            HttpObject next = inbox.take(stall);
            if (next instanceof HttpContent content && next.decoderResult().isSuccess()) {
                piece = content.content();
                last = content instanceof LastHttpContent;
            } else {
                failure = explain(next);
                ReferenceCountUtil.release(next);
            }
        }
        if (failure != null) {
            throw failure;
        }
        return piece.isReadable();
    }

    private BadRequestException explain(@Nullable HttpObject next) {
        if (next == null && !inbox.ended()) {
            return new BadRequestException(
                    Kind.TIMED_OUT, "No more of the body came for " + stall.toSeconds() + " seconds.");
        }
        if (next == null || next.decoderResult().cause() instanceof PrematureChannelClosureException) {
            return new BadRequestException(Kind.CUT, "The connection ended before the body did.");
        }
        return new BadRequestException(Kind.MALFORMED, "The body's chunked transfer encoding is malformed.");
    }

    private void drop() {
        piece.release();
        piece = Unpooled.EMPTY_BUFFER;
    }
}
