package strew.store;

import org.jspecify.annotations.Nullable;

/// Decides, atomically with a write, whether it may go ahead. May be called more than once.
@FunctionalInterface
public interface Precondition {
    Precondition NONE = _ -> {};

    /// Refuses by throwing any unchecked exception, which reaches the store's caller as it is.
    ///
    /// @param current the object now under the key, if any
    void check(@Nullable ObjectInfo current);
}
