package strew.store.engine;

/// Writes a checkpoint before one is due.
public final class Checkpoint {
    private Checkpoint() {}

    public static void write(Store store) {
        ((Engine) store).ledger().maintenance().checkpoint();
    }
}
