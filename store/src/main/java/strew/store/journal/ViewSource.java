package strew.store.journal;

/// Whoever reads the catalog as it stands at the end of the journal.
interface ViewSource extends AutoCloseable {
    /// Takes the state that has just reached the clouds, and gives whether it will close it.
    boolean take(ReadView state);

    /// The latest state, which the caller closes.
    ///
    /// @param ship runs a round of shipping to its end
    ReadView latest(Runnable ship);

    @Override
    default void close() {}
}
