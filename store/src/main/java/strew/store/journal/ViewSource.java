package strew.store.journal;

/// Supplies the catalog as it stands at the end of the journal on the clouds.
interface ViewSource extends AutoCloseable {
    /// Offers a state that has just reached the clouds. To keep it beyond the call, [ReadView#retain] it.
    void offer(ReadView state);

    /// The latest state on the clouds. The caller closes it.
    ///
    /// @param flush ships all transactions so far, which ends in an [#offer]
    ReadView latest(Runnable flush);

    @Override
    default void close() {}
}
