package strew.store.journal;

import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.View;
import strew.store.journal.log.JournalListing;
import strew.store.journal.log.JournalQuorum;
import strew.store.journal.log.SegmentId;

/// The segment that a catalog had sealed, and not seen land, when it was opened.
///
/// After a crash it may yet be lost, so readers must not see it. In a disk image it may have been acknowledged, so they
/// must not see what it replaced. The two look alike, and so only the keys that it leaves alone can be read.
final class UnconfirmedSegment {
    private static final String MESSAGE = "This read depends on the last write before the gateway stopped, and too few"
            + " of the journal's clouds take writes to settle whether that one counts. Bring them back, or run"
            + " `strew recover --read-only` in another data directory to read what they hold.";

    private final SegmentId segment;
    private final NavigableSet<Key> keys;

    UnconfirmedSegment(SegmentId segment, NavigableSet<Key> keys) {
        this.segment = segment;
        this.keys = keys;
    }

    boolean settledIn(ReadView state) {
        return state.link().transaction() >= segment.transaction();
    }

    /// Whether so many clouds lack the segment that nobody can have acknowledged it.
    boolean refutedBy(JournalListing journalListing, JournalQuorum quorum) {
        Set<String> lacking = journalListing.listings().entrySet().stream()
                .filter(listing -> listing.getValue().keySet().stream()
                        .map(JournalListing::positionOf)
                        .noneMatch(segment.position()::equals))
                .map(listing -> listing.getKey().name())
                .filter(journalListing.witnesses()::contains)
                .collect(Collectors.toSet());
        return quorum.overlappedBy(lacking);
    }

    /// A view that fails with `UNAVAILABLE` where the segment could change its answer.
    View guard(View state) {
        return new View() {
            @Override
            public byte @Nullable [] get(Key key) {
                requireUntouched(key, key.next());
                return state.get(key);
            }

            @Override
            public List<byte @Nullable []> getAll(List<Key> wanted) {
                wanted.forEach(key -> requireUntouched(key, key.next()));
                return state.getAll(wanted);
            }

            @Override
            public List<Row> scan(Key from, Key to, int limit) {
                List<Row> rows = state.scan(from, to, limit);
                boolean cutShort = !rows.isEmpty() && rows.size() == limit;
                requireUntouched(from, cutShort ? rows.getLast().key().next() : to);
                return rows;
            }
        };
    }

    private void requireUntouched(Key from, Key to) {
        Key touched = keys.ceiling(from);
        if (touched != null && touched.compareTo(to) < 0) {
            throw new StoreException(StoreException.Reason.UNAVAILABLE, MESSAGE);
        }
    }
}
