package strew.store.journal.log;

import com.google.common.hash.Hashing;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Format;
import strew.store.catalog.StoredRecord;

/// One blob of the journal: the changes of the whole transactions after its parent's, up to number `transaction`.
///
/// @param time when it was sealed, in milliseconds since 1970, which format 1 lacks
@StoredRecord(version = Format.CURRENT)
public record Segment(
        SegmentId parent,
        long transaction,
        List<RowChange> changes,
        @Nullable Long time) {
    public static final String PREFIX = "journal/";

    /// With no time yet.
    public Segment(SegmentId parent, long transaction, List<RowChange> changes) {
        this(parent, transaction, changes, null);
    }

    public Segment dated(Instant now) {
        return new Segment(parent, transaction, changes, now.toEpochMilli());
    }

    public static String name(Position position) {
        return PREFIX + position.text();
    }

    public SegmentId link(Position position, byte[] sealed) {
        return new SegmentId(position, Hashing.sha256().hashBytes(sealed).toString(), transaction);
    }
}
