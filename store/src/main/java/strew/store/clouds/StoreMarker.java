package strew.store.clouds;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.StoreException;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.keys.KeyFloor;
import strew.store.keys.Sealer;

/// The blob that says whose a cloud is. Without it a cloud is down, not empty: it may be an unmounted disk.
///
/// It also says which keys are retired. Every reader begins with the markers, so one honest cloud is enough to tell it.
///
/// @param generation rises each time the cloud is replaced, so that the old place cannot pass for the new one
public record StoreMarker(String cloud, int generation) {
    public static final String NAME = "store";

    private static final int MAX_BYTES = 4096;

    /// Version 1 has no floor.
    @StoredRecord(version = 2)
    record Stored(String cloud, int generation, @Nullable KeyFloor floor) {}

    /// A marker as one cloud holds it.
    public record Opened(StoreMarker marker, int keyId, KeyFloor floor) {}

    /// Fails if its key is retired. Also tells the sealer of the marker's floor.
    public static StoreMarker read(Cloud cloud, Sealer sealer) throws IOException {
        return open(cloud, sealer).marker();
    }

    /// As [#read], but under any of the keyring's keys.
    public static Opened inspect(Cloud cloud, Sealer sealer) throws IOException {
        byte[] sealed = fetch(cloud);
        return decode(sealer.open(NAME, sealed), Sealer.keyIdOf(sealed), sealer);
    }

    public void write(Cloud target, Sealer sealer) throws CloudException {
        target.put(NAME, seal(sealer));
    }

    /// Writes this marker again if the cloud's copy has an older key or floor than the sealer, once `lease` has run.
    public void bringUpToDate(TrackedCloud tracked, Sealer sealer, Runnable lease) {
        Opened found = tracked.await(place -> open(place, sealer));
        if (!found.marker().equals(this)) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE, "Cloud %s has another marker now.".formatted(cloud));
        }
        if (found.keyId() < sealer.sealingKey() || !found.floor().reaches(sealer.floor())) {
            lease.run();
            BlobContent content = seal(sealer);
            tracked.await(place -> tracked.put(place, NAME, content));
        }
    }

    private static Opened open(Cloud cloud, Sealer sealer) throws IOException {
        byte[] sealed = fetch(cloud);
        return decode(sealer.openMarker(NAME, sealed), Sealer.keyIdOf(sealed), sealer);
    }

    /// Whether a cloud has a marker that claims to be another store's. A newer key of this store may have sealed it.
    public static boolean isOtherStores(Cloud cloud, Sealer sealer) throws IOException {
        try {
            return !sealer.sameStore(fetch(cloud));
        } catch (IOException e) {
            if (e instanceof LineageFence.FencedException || Fanout.meansDamage(e)) {
                return false;
            }
            throw e;
        }
    }

    private static byte[] fetch(Cloud cloud) throws IOException {
        return LineageFence.check(cloud.getWhole(NAME, MAX_BYTES));
    }

    private static Opened decode(byte[] plain, int keyId, Sealer sealer) {
        Stored stored = Records.decode(plain, Stored.class);
        // A key can retire only those before it.
        KeyFloor floor = requireNonNullElse(stored.floor(), KeyFloor.NONE).atMost(keyId);
        sealer.heed(keyId, floor);
        return new Opened(new StoreMarker(stored.cloud(), stored.generation()), keyId, floor);
    }

    private BlobContent seal(Sealer sealer) {
        return BlobContent.of(sealer.seal(NAME, Records.encode(new Stored(cloud, generation, sealer.floor()))));
    }
}
