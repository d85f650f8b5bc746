package strew.keyservice.enclave;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import strew.enclave.CoreException;
import strew.enclave.NativeCore;
import strew.keyservice.KeySource;

/// The thread that has a core precompute masks, off the path of any request.
final class Speculator implements AutoCloseable {
    /// A quarter of what a channel has ready. Waking for each small batch would cost more than its masks do.
    private static final long WAKE_AFTER_BYTES = 2048L * KeySource.BYTES;

    private final AtomicLong bytesSinceWake = new AtomicLong();
    private final Thread thread;
    private volatile boolean closed;

    Speculator(NativeCore core) {
        thread = Thread.ofPlatform().daemon().name("strew-masks").unstarted(() -> run(core));
        thread.start();
    }

    private void run(NativeCore core) {
        while (!closed) {
            if (!speculate(core)) {
                LockSupport.park();
            }
        }
    }

    private static boolean speculate(NativeCore core) {
        try {
            return core.speculate();
        } catch (CoreException e) {
            // Batches compute the masks that they do not find, and report a core that is busy or broken.
            return false;
        }
    }

    /// Wakes the thread when masks are needed: after a join, which has none yet, or after batches have used enough.
    void answered(byte[] message) {
        if (!Wire.isBatch(message) || bytesSinceWake.addAndGet(message.length) >= WAKE_AFTER_BYTES) {
            bytesSinceWake.set(0);
            LockSupport.unpark(thread);
        }
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }
}
