package strew.gateway.s3.call;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import strew.gateway.s3.error.S3Error;

/// Bounds the memory that one kind of work holds across all requests. Past it they wait, and then get `SlowDown`.
/// The unit is the caller's: bytes, or requests that each hold about as much.
public final class RequestMemory {
    /// Memory that is in use until this is closed.
    public interface Lease extends AutoCloseable {
        @Override
        void close();
    }

    private final Semaphore free;
    private final Duration timeout;

    public RequestMemory(int units, Duration timeout) {
        this.free = new Semaphore(units, true);
        this.timeout = timeout;
    }

    public Lease reserve(int units) {
        if (!Uninterruptibles.tryAcquireUninterruptibly(free, units, timeout)) {
            throw S3Error.SLOW_DOWN.because("Too many large requests are in progress. Try again.");
        }
        return () -> free.release(units);
    }
}
