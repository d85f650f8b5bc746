package strew.store.engine;

import java.util.List;

/// Renews the provider locks without waiting for the background to look.
public final class Renewal {
    private Renewal() {}

    /// Gives what failed. It does nothing on a gateway that does not ship the journal.
    public static List<String> run(Engine store) {
        return store.ledger().maintenance().shipsHere() ? store.renewLocks() : List.of();
    }
}
