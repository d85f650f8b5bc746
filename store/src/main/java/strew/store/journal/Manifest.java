package strew.store.journal;

import java.util.HexFormat;
import java.util.List;
import strew.store.catalog.Format;
import strew.store.catalog.StoredRecord;

/// Completes a checkpoint: the journalled tables as they stood at `link`, in `parts` blobs written before this one.
@StoredRecord(version = Format.CURRENT)
record Manifest(Link link, int parts) {
    static final String PREFIX = "checkpoints/";
    static final String SUFFIX = ".manifest";

    /// One part of a checkpoint.
    @StoredRecord(version = 1)
    record Rows(List<Change> rows) {}

    static String partName(String manifestName, int part) {
        return manifestName.replace(SUFFIX, "." + HexFormat.of().toHexDigits(part));
    }
}
