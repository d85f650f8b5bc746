package strew.store.clouds;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobVersion;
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
    private static final int MOST_VERSIONS = 16;

    /// Version 1 has no floor.
    @StoredRecord(version = 2)
    record Stored(String cloud, int generation, @Nullable KeyFloor floor) {}

    /// A marker as one cloud holds it.
    public record Opened(StoreMarker marker, int keyId, KeyFloor floor) {}

    /// @param covered whether it is an older version, under a false one or a delete marker
    record Found(Opened opened, boolean covered) {}

    /// Fails if its key is retired. Also tells the sealer of the marker's floor.
    public static StoreMarker read(Cloud cloud, Sealer sealer) throws IOException {
        return open(cloud, sealer).marker();
    }

    /// As [#read], but under any of the keyring's keys.
    public static Opened inspect(Cloud cloud, Sealer sealer) throws IOException {
        return inspect(fetch(cloud), sealer);
    }

    /// As [#inspect].
    ///
    /// @param byVersion whether to take the newest version that opens, if the latest is hidden or does not
    static Found find(Cloud cloud, Sealer sealer, boolean byVersion) throws IOException {
        try {
            return new Found(inspect(cloud, sealer), false);
        } catch (IOException e) {
            Found older = byVersion && Fanout.meansDamage(e) ? findVersion(cloud, sealer) : null;
            if (older == null) {
                throw e;
            }
            return older;
        }
    }

    private static @Nullable Found findVersion(Cloud cloud, Sealer sealer) throws IOException {
        Comparator<BlobVersion> newestFirst = VersionListings.OLDEST_FIRST.reversed();
        for (BlobVersion version :
                VersionListings.of(cloud, NAME, each -> !each.marker(), newestFirst, MOST_VERSIONS)) {
            try {
                byte[] sealed = cloud.versions().getWhole(NAME, version.version(), MAX_BYTES);
                return new Found(inspect(LineageFence.check(sealed), sealer), !version.latest());
            } catch (IOException e) {
                if (!Fanout.meansDamage(e)) {
                    throw e;
                }
            }
        }
        return null;
    }

    private static Opened inspect(byte[] sealed, Sealer sealer) throws IOException {
        return decode(sealer.open(NAME, sealed), Sealer.keyIdOf(sealed), sealer);
    }

    /// Writes a cloud's marker again if it is hidden or lies under a false version, once `lease` has run.
    public static void uncover(TrackedCloud tracked, Sealer sealer, Runnable lease) {
        Opened seen = tracked.markerSeen();
        if (tracked.markerCovered() && tracked.up() && seen != null) {
            seen.marker().rewrite(tracked, sealer, lease);
            var _ = tracked.probe();
        }
    }

    public void write(Cloud target, Sealer sealer) throws CloudException {
        target.put(NAME, seal(sealer));
    }

    /// Writes this marker again if the cloud's copy has an older key or floor than the sealer, once `lease` has run.
    public void bringUpToDate(TrackedCloud tracked, Sealer sealer, Runnable lease) {
        uncover(tracked, sealer, lease);
        Opened found = tracked.await(place -> open(place, sealer));
        if (!found.marker().equals(this)) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE, "Cloud %s has another marker now.".formatted(cloud));
        }
        if (found.keyId() < sealer.sealingKey() || !found.floor().reaches(sealer.floor())) {
            rewrite(tracked, sealer, lease);
        }
    }

    private void rewrite(TrackedCloud tracked, Sealer sealer, Runnable lease) {
        lease.run();
        BlobContent content = seal(sealer);
        tracked.await(place -> tracked.put(place, NAME, content));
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
