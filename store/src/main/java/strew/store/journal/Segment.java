package strew.store.journal;

import com.google.common.hash.Hashing;
import java.util.List;
import strew.store.catalog.Format;
import strew.store.catalog.StoredRecord;

/// Whole transactions that follow the parent's.
@StoredRecord(version = Format.CURRENT)
record Segment(Link parent, long transaction, List<Change> changes) {
    static final String PREFIX = "journal/";

    static String name(Position position) {
        return PREFIX + position.text();
    }

    Link link(Position position, byte[] sealed) {
        return new Link(position, Hashing.sha256().hashBytes(sealed).toString(), transaction);
    }
}
