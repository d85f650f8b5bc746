package strew.store.clouds;

import java.io.IOException;
import strew.cloud.BlobContent;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.keys.Sealer;

/// The blob that says whose a cloud is. Without it a cloud is down, not empty: it may be an unmounted disk.
///
/// @param generation rises each time the cloud is replaced, so that the old place cannot pass for the new one
@StoredRecord(version = 1)
public record Marker(String cloud, int generation) {
    public static final String NAME = "store";

    private static final int MAX_BYTES = 4096;

    public static Marker read(Cloud cloud, Sealer sealer) throws IOException {
        return Records.decode(sealer.open(NAME, cloud.getWhole(NAME, MAX_BYTES)), Marker.class);
    }

    public void write(Cloud target, Sealer sealer) throws CloudException {
        target.put(NAME, BlobContent.of(sealer.seal(NAME, Records.encode(this))));
    }
}
