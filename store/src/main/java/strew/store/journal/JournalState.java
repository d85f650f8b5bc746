package strew.store.journal;

import strew.store.catalog.Batch;
import strew.store.catalog.Format;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.journal.log.Epoch;
import strew.store.journal.log.SegmentId;

/// This catalog's position in the journal.
///
/// @param head the last segment known to be on a quorum
/// @param sealed the last segment that this catalog made, which a crash may have left on some clouds
/// @param highestEpoch the last epoch that this catalog took
/// @param floor this catalog has every write that was acknowledged before that epoch
/// @param debt what replaying the segments since the last checkpoint would cost, in bytes
/// @param growth the bytes that those segments have added to the catalog, which may be negative
@StoredRecord(version = Format.CURRENT)
record JournalState(
        SegmentId head,
        SegmentId sealed,
        Epoch highestEpoch,
        Epoch floor,
        long debt,
        long growth,
        long checkpointBytes,
        boolean readOnly) {
    static final Key KEY = Table.LOCAL.key().with("journal");

    static JournalState load(Lookup catalog) {
        JournalState state = catalog.read(KEY, JournalState.class);
        return state != null ? state : startingAt(SegmentId.START, Epoch.NONE, 0, 0, false);
    }

    static JournalState startingAt(SegmentId head, Epoch floor, long debt, long growth, boolean readOnly) {
        return new JournalState(head, head, floor, floor, debt, growth, 0, readOnly);
    }

    Batch save(Batch batch) {
        return batch.write(KEY, Records.encode(this));
    }

    JournalState taking(Epoch epoch) {
        return new JournalState(head, sealed, epoch, floor, debt, growth, checkpointBytes, readOnly);
    }

    JournalState caughtUpIn(Epoch epoch) {
        return new JournalState(head, sealed, epoch, epoch, debt, growth, checkpointBytes, readOnly);
    }

    JournalState sealing(SegmentId link) {
        return new JournalState(head, link, highestEpoch, floor, debt, growth, checkpointBytes, readOnly);
    }

    JournalState shipped(SegmentId link, long cost, long added) {
        return new JournalState(
                link, sealed, highestEpoch, floor, debt + cost, growth + added, checkpointBytes, readOnly);
    }

    /// For a read-only catalog, whose transactions go to no segment.
    JournalState skippingTo(long transaction) {
        SegmentId link = new SegmentId(head.position(), head.hash(), transaction);
        return new JournalState(link, link, highestEpoch, floor, debt, growth, checkpointBytes, readOnly);
    }

    /// @param began the state when the checkpoint was begun
    JournalState checkpointed(JournalState began, long bytes) {
        return new JournalState(
                head, sealed, highestEpoch, floor, debt - began.debt, growth - began.growth, bytes, readOnly);
    }
}
