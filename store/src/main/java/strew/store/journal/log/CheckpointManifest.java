package strew.store.journal.log;

import java.util.HexFormat;
import java.util.List;
import strew.store.catalog.Format;
import strew.store.catalog.StoredRecord;

/// Completes a checkpoint: the journalled tables as they stood at `link`, in `parts` blobs written before this one.
@StoredRecord(version = Format.CURRENT)
public record CheckpointManifest(SegmentId link, int parts) {
    public static final String PREFIX = "checkpoints/";
    public static final String SUFFIX = ".manifest";
    public static final int PART_BYTES = 4 << 20;

    /// One part of a checkpoint.
    @StoredRecord(version = 1)
    public record Rows(List<RowChange> rows) {}

    public static String partName(String manifestName, int part) {
        return manifestName.replace(SUFFIX, "." + HexFormat.of().toHexDigits(part));
    }
}
