package strew.store.journal.log;

import com.google.common.hash.Hashing;
import java.util.List;
import strew.store.catalog.Format;
import strew.store.catalog.StoredRecord;

/// One blob of the journal: the changes of the whole transactions after its parent's, up to number `transaction`.
@StoredRecord(version = Format.CURRENT)
public record Segment(SegmentId parent, long transaction, List<RowChange> changes) {
    public static final String PREFIX = "journal/";

    public static String name(Position position) {
        return PREFIX + position.text();
    }

    public SegmentId link(Position position, byte[] sealed) {
        return new SegmentId(position, Hashing.sha256().hashBytes(sealed).toString(), transaction);
    }
}
