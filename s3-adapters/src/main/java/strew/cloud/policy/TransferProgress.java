package strew.cloud.policy;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import strew.cloud.Throughput;

/// How an adapter tells the [Watchdog] that a transfer is still moving.
public final class TransferProgress {
    static final ScopedValue<TransferProgress> CURRENT = ScopedValue.newInstance();

    /// Less than this is not progress, so a server cannot hold a call open by sending a byte now and then.
    private static final int STEP_BYTES = 16 * 1024;

    /// A socket's buffer takes this long at most to fill. What it takes later shows that the other side is reading.
    private static final long FILLING_NANOS = Duration.ofSeconds(1).toNanos();

    private final Direction direction;
    private final int unreported;
    private final AtomicLong bytes = new AtomicLong();
    private volatile long lastStepNanos = System.nanoTime();

    private volatile long firstByteNanos;

    TransferProgress() {
        this(new Direction(false), 0);
    }

    /// @param unreported how much may arrive before the adapter says so
    TransferProgress(Direction direction, int unreported) {
        this.direction = direction;
        this.unreported = unreported;
    }

    /// The progress of the call on this thread. It may be handed to other threads.
    public static TransferProgress current() {
        return CURRENT.isBound() ? CURRENT.get() : new TransferProgress();
    }

    public void add(int count) {
        long before = bytes.getAndAdd(count);
        long now = System.nanoTime();
        if (before == 0) {
            firstByteNanos = now;
        }
        if (!direction.up || now - firstByteNanos > FILLING_NANOS) {
            direction.moved.add(count);
        }
        if (before / STEP_BYTES != (before + count) / STEP_BYTES) {
            lastStepNanos = now;
        }
    }

    public InputStream watch(InputStream stream) {
        return new FilterInputStream(stream) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int count = in.read(buffer, offset, length);
                add(Math.max(count, 0));
                return count;
            }
        };
    }

    Throughput link() {
        return direction.throughput;
    }

    /// The solo time to allow for bytes that may be moving unobserved. Sockets and proxies can buffer a whole upload.
    long unseenNanos() {
        return direction.nanosAllowedFor(direction.up ? bytes.get() : unreported);
    }

    long idleNanos() {
        return System.nanoTime() - lastStepNanos;
    }
}
