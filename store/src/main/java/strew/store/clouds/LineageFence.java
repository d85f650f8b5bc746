package strew.store.clouds;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import strew.cloud.BlobContent;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.config.Lineage;

/// Stops the gateways of a lineage that a rescue has left, and any recovery of it.
///
/// The fence is a notice in place of the lineage's marker, which takes the cloud down, and as the highest epoch that
/// there can be, which ends leases at once. It is not sealed, since a thief may have changed the keys. So anyone can
/// forge it, and a rescue ignores it.
public final class LineageFence {
    public static final String FINDING = "The store has been rescued into a new lineage, and this is an earlier one.";

    /// How many lineages are dealt with, since a thief can make up any number.
    public static final int MOST_LINEAGES = 100;

    private static final int MOST_PAGES = 100;
    private static final String LAST_EPOCH = "epochs/7fffffff-ffffffffffffffff";
    private static final byte[] NOTICE = "strew: rescued into another lineage\n".getBytes(US_ASCII);

    /// A cloud's marker is the fence.
    public static final class FencedException extends IOException {
        private FencedException() {
            super(FINDING);
        }
    }

    private LineageFence() {}

    /// The first lineage, which may have no marker, and those that have one on a cloud, up to [#MOST_LINEAGES].
    public static List<Lineage> lineagesOn(Cloud cloud) throws CloudException {
        List<Lineage> found = new ArrayList<>(List.of(Lineage.FIRST));
        String token = null;
        int pages = 0;
        do {
            BlobPage page = Lineage.FIRST.on(cloud).list(Lineage.MARKERS, token);
            page.blobs().forEach(blob -> Lineage.ofMarker(blob.name()).ifPresent(found::add));
            token = page.nextToken();
        } while (token != null && found.size() < MOST_LINEAGES && ++pages < MOST_PAGES);
        return found.stream().limit(MOST_LINEAGES).toList();
    }

    public static void raise(Cloud cloud, Lineage lineage) throws CloudException {
        lineage.on(cloud).put(LAST_EPOCH, BlobContent.of(NOTICE));
        lineage.on(cloud).put(StoreMarker.NAME, BlobContent.of(NOTICE));
    }

    /// Whether a name, with its lineage's prefix, is one of a fence's.
    public static boolean mayBeAt(String name) {
        return name.endsWith("/" + StoreMarker.NAME) || name.endsWith("/" + LAST_EPOCH);
    }

    /// Whether the lineage that a cloud shows is fenced there.
    public static boolean stands(Cloud cloud) throws CloudException {
        try {
            return Arrays.equals(cloud.getWhole(StoreMarker.NAME, NOTICE.length), NOTICE);
        } catch (CloudException e) {
            if (Fanout.meansDamage(e)) {
                return false;
            }
            throw e;
        }
    }

    /// Passes a marker's bytes on, unless they are the fence.
    static byte[] check(byte[] marker) throws FencedException {
        if (Arrays.equals(marker, NOTICE)) {
            throw new FencedException();
        }
        return marker;
    }
}
