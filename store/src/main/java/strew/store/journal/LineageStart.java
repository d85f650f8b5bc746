package strew.store.journal;

import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.journal.log.Epoch;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.SegmentId;
import strew.store.runtime.Host;

/// Begins a new lineage's journal with a checkpoint of a replayed catalog, which may write from then on.
public final class LineageStart {
    /// Lineages share their packs, and a gateway deletes no stray from a later epoch. So this keeps the new packs from
    /// any gateway that still runs on the old lineage.
    private static final int EPOCHS_SKIPPED = 1 << 16;

    private LineageStart() {}

    public static void write(Host host, JournalClouds clouds, Catalog catalog) {
        SegmentId head = JournalState.load(catalog).head();
        int last = head.position().epoch().number();
        if (last > Integer.MAX_VALUE - 2 * EPOCHS_SKIPPED) {
            throw StoreException.refused("The journal of that time ends in a forged epoch: give an earlier time.");
        }
        long bytes;
        try (ReadView state = new ReadView(catalog.snapshot(), head)) {
            bytes = Checkpoints.write(clouds, Checkpoints.newName(host, head.position()), state);
        }
        JournalState fresh = JournalState.startingAt(head, new Epoch(last + EPOCHS_SKIPPED, 0), 0, 0, false);
        catalog.apply(fresh.checkpointed(fresh, bytes).save(new Batch()));
        catalog.sync();
    }
}
