package strew.store.purge;

import java.util.List;
import strew.cloud.BlobInfo;
import strew.store.clouds.Listings;
import strew.store.clouds.TrackedCloud;
import strew.store.journal.Ledger;
import strew.store.journal.log.CheckpointManifest;
import strew.store.journal.log.JournalListing;
import strew.store.journal.log.Position;
import strew.store.journal.log.Segment;

/// The journal up to one position. Its segments and checkpoints hold the names and roots of what has been deleted.
///
/// @param head the end of the journal, at a time when the catalog held nothing that was deleted
record OldJournal(Position head) {
    static final List<String> PREFIXES = List.of(Segment.PREFIX, CheckpointManifest.PREFIX);

    /// Replaces the journal so far by a checkpoint on a quorum.
    static OldJournal replace(Ledger ledger) {
        ledger.flush();
        OldJournal old = new OldJournal(ledger.head());
        ledger.maintenance().checkpoint();
        // A cloud keeps its old journal until it has the checkpoint, which a slow one may have missed.
        var _ = ledger.maintenance().check(false, true);
        return old;
    }

    /// A checkpoint at the head itself holds only what the catalog held then.
    boolean includes(String blob) {
        Position at = JournalListing.positionOf(blob);
        return at != null && (blob.startsWith(Segment.PREFIX) ? !at.follows(head) : head.follows(at));
    }

    /// Its blobs on one cloud.
    List<String> on(TrackedCloud cloud) {
        return PREFIXES.stream()
                .flatMap(prefix -> cloud.await(backend -> Listings.all(backend, prefix)).stream())
                .map(BlobInfo::name)
                .filter(this::includes)
                .toList();
    }
}
