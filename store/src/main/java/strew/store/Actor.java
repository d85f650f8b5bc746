package strew.store;

import org.jspecify.annotations.Nullable;

/// Who is making this thread's changes, for [History].
public final class Actor {
    private static final ScopedValue<String> NAME = ScopedValue.newInstance();

    private Actor() {}

    /// Runs `work` in that name. Threads that it starts do not inherit the name.
    public static <T, X extends Throwable> T as(String name, ScopedValue.CallableOp<T, X> work) throws X {
        return ScopedValue.where(NAME, name).call(work);
    }

    /// Null in the store's own jobs.
    public static @Nullable String current() {
        return NAME.isBound() ? NAME.get() : null;
    }
}
