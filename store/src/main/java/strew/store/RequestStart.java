package strew.store;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/// When this thread's request arrived. Whatever a shared catalog has said since then is new enough to answer it, so
/// the request's many reads need not each ask again.
public final class RequestStart {
    /// So that a long request does not go on without its database.
    private static final long LONGEST_NANOS = Duration.ofSeconds(1).toNanos();

    private static final ScopedValue<AtomicLong> START = ScopedValue.newInstance();

    private RequestStart() {}

    /// Runs a request that has just arrived. Threads that it starts are no part of it.
    public static <T, X extends Throwable> T run(ScopedValue.CallableOp<T, X> request) throws X {
        return ScopedValue.where(START, new AtomicLong(System.nanoTime())).call(request);
    }

    /// Has the request's later reads show every change that has been answered by now.
    public static void renew() {
        if (START.isBound()) {
            START.get().set(System.nanoTime());
        }
    }

    /// Whether an answer to a question that was asked at this [System#nanoTime] will do. None does outside a request.
    public static boolean accepts(long asked) {
        return START.isBound() && asked - START.get().get() > 0 && System.nanoTime() - asked < LONGEST_NANOS;
    }
}
