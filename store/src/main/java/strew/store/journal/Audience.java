package strew.store.journal;

/// Whoever reads the catalog as it stands at the end of the journal.
interface Audience extends AutoCloseable {
    /// Takes the state that has just reached the clouds, and gives whether it will close it.
    boolean take(Published state);

    /// The latest state, which the caller closes.
    ///
    /// @param ship runs a round of shipping to its end
    Published latest(Runnable ship);

    @Override
    default void close() {}
}
