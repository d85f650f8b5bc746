package strew.store.journal;

import strew.store.catalog.Batch;
import strew.store.catalog.Format;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;

/// How this catalog stands to the journal.
///
/// @param head the last segment known to be on a quorum
/// @param sealed the last segment that this catalog made, which a crash may have left on some clouds
/// @param highestEpoch the last epoch that this catalog took
/// @param floor this catalog has every write that was acknowledged before that epoch
/// @param debt what replaying the segments since the last checkpoint would cost, in bytes
@StoredRecord(version = Format.CURRENT)
record JournalState(
        Link head, Link sealed, Epoch highestEpoch, Epoch floor, long debt, long checkpointBytes, boolean readOnly) {
    static final Key KEY = Table.LOCAL.key().with("journal");

    static JournalState load(Lookup catalog) {
        JournalState state = catalog.read(KEY, JournalState.class);
        return state != null ? state : startingAt(Link.START, Epoch.NONE, 0, false);
    }

    static JournalState startingAt(Link head, Epoch floor, long debt, boolean readOnly) {
        return new JournalState(head, head, floor, floor, debt, 0, readOnly);
    }

    Batch save(Batch batch) {
        return batch.write(KEY, Records.encode(this));
    }

    JournalState taking(Epoch epoch) {
        return new JournalState(head, sealed, epoch, floor, debt, checkpointBytes, readOnly);
    }

    JournalState caughtUpIn(Epoch epoch) {
        return new JournalState(head, sealed, epoch, epoch, debt, checkpointBytes, readOnly);
    }

    JournalState sealing(Link link) {
        return new JournalState(head, link, highestEpoch, floor, debt, checkpointBytes, readOnly);
    }

    JournalState shipped(Link link, long cost) {
        return new JournalState(link, sealed, highestEpoch, floor, debt + cost, checkpointBytes, readOnly);
    }

    JournalState checkpointed(long debtPaid, long bytes) {
        return new JournalState(head, sealed, highestEpoch, floor, debt - debtPaid, bytes, readOnly);
    }
}
