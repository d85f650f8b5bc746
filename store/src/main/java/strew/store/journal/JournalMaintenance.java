package strew.store.journal;

import java.util.function.BiConsumer;
import strew.store.journal.log.JournalHealth;

/// What jobs may ask of the journal, whichever gateway ships it.
public interface JournalMaintenance {
    /// Whether this gateway ships it, and so also does the automatic maintenance.
    boolean shipsHere();

    /// A cloud is back, and may have missed something.
    void checkSoon();

    /// Compares the clouds' copies of the journal, and with `repair` writes what is missing.
    JournalHealth check(boolean deep, boolean repair);

    /// Writes a checkpoint now, and deletes what it replaces.
    void checkpoint();

    /// As [#checkpoint], on the gateway that ships. It succeeds even if a cloud refuses the deletes, which go on in the
    /// background: a caller that tried again would pile up locked checkpoints.
    void checkpointForLocks();

    /// Gives `sink` the name and bytes of each blob that a cloud needs to hold all that has been acknowledged.
    void export(BiConsumer<String, byte[]> sink);
}
