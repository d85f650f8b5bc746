package strew.cloud.policy;

import static java.util.Objects.requireNonNull;
import static strew.cloud.CloudException.Kind.CANCELLED;
import static strew.cloud.CloudException.Kind.TRANSIENT;

import com.google.common.base.Throwables;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import strew.cloud.CloudException;
import strew.concurrent.Waits;

/// Cuts off a call that stops making [TransferProgress].
///
/// The call runs on a virtual thread of its own, where an interrupt closes a blocked socket. The caller never waits
/// for that, so it is free at once whatever the SDK does.
public final class Watchdog {
    private static final Duration INTERRUPT_INTERVAL = Duration.ofMillis(100);
    private static final long POLL_NANOS = Duration.ofMillis(100).toNanos();
    private static final int MAX_INTERRUPTS = 600;

    public interface Call<T extends @Nullable Object> {
        T run() throws CloudException;
    }

    private final String place;
    private final Duration stallTimeout;

    public Watchdog(String place, Duration stallTimeout) {
        this.place = place;
        this.stallTimeout = stallTimeout;
    }

    public <T extends @Nullable Object> T run(String action, Call<T> call) throws CloudException {
        return run(action, new TransferProgress(), call);
    }

    <T extends @Nullable Object> T run(String action, TransferProgress progress, Call<T> call) throws CloudException {
        if (Thread.currentThread().isInterrupted()) {
            throw cancelled(action);
        }
        var result = new CompletableFuture<T>();
        Thread worker = Thread.ofVirtual().name("cloud-call").start(() -> {
            try {
                result.complete(
                        ScopedValue.where(TransferProgress.CURRENT, progress).call(call::run));
            } catch (Throwable failure) {
                result.completeExceptionally(failure);
            }
        });
        try {
            while (!Waits.await(result, stallTimeout.toNanos() - progress.idleNanos())) {
                if (staysIdle(progress, result)) {
                    progress.link().resetEstimate();
                    throw timedOut(action, "no answer", Duration.ofNanos(progress.idleNanos()));
                }
            }
            return result.get();
        } catch (InterruptedException e) {
            throw cancelled(action);
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            Throwables.throwIfInstanceOf(cause, CloudException.class);
            Throwables.throwIfUnchecked(cause);
            throw new IllegalStateException(cause);
        } finally {
            if (!result.isDone()) {
                worker.interrupt();
                Thread.startVirtualThread(() -> stop(worker));
            }
        }
    }

    /// Returns true once the call has been idle for longer than bytes in buffers could explain.
    private boolean staysIdle(TransferProgress progress, CompletableFuture<?> result) throws InterruptedException {
        long began = progress.link().soloNanos();
        while (progress.idleNanos() >= stallTimeout.toNanos()) {
            if (progress.link().soloNanos() - began >= progress.unseenNanos()) {
                return true;
            }
            if (Waits.await(result, POLL_NANOS)) {
                break;
            }
        }
        return false;
    }

    /// One interrupt is not enough: the AWS SDK may clear it, and then block to drain the response.
    private static void stop(Thread worker) {
        try {
            for (int i = 0; i < MAX_INTERRUPTS && !worker.join(INTERRUPT_INTERVAL); i++) {
                worker.interrupt();
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    CloudException timedOut(String action, String reason, Duration wait) {
        String time = wait.toSeconds() > 0 ? wait.toSeconds() + " s" : wait.toMillis() + " ms";
        return new CloudException(TRANSIENT, "cannot %s in %s: %s for %s".formatted(action, place, reason, time));
    }

    /// Leaves the thread interrupted, for its caller to see.
    CloudException cancelled(String action) {
        Thread.currentThread().interrupt();
        return new CloudException(CANCELLED, "cannot %s in %s: interrupted".formatted(action, place));
    }
}
