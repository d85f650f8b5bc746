package strew.store.simulation;

/// One feature of the store that some seeds use, beside the clients and amid each round's faults.
interface Workload {
    /// In calm, before the first round.
    void begin();

    /// One step, in any weather.
    void act();

    /// In calm, with every gateway running and every cloud healed.
    void check();

    /// In calm, after the last round. It leaves no bucket of its own.
    default void end() {}
}
