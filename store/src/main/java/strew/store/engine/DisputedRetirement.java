package strew.store.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import strew.store.StoreException;
import strew.store.clouds.CloudSet;
import strew.store.clouds.StoreMarker;
import strew.store.clouds.TrackedCloud;
import strew.store.journal.log.JournalQuorum;
import strew.store.keys.KeyFloor;
import strew.store.keys.Keyring;

/// One cloud's marker tells of a retirement that the others know nothing of. Either it is forged, or they have been set
/// back. Outvoting it could lose writes, so the user decides.
final class DisputedRetirement {
    private DisputedRetirement() {}

    /// A recovery's failure, or the dispute in its place if there is one.
    static StoreException explain(StoreException failure, CloudSet clouds, Keyring keyring, JournalQuorum quorum) {
        KeyFloor floor = keyring.sealer().floor();
        int key = Math.max(floor.journal(), floor.markers());
        List<String> claiming = new ArrayList<>();
        Set<String> shutOut = new TreeSet<>();
        for (TrackedCloud cloud : clouds.all()) {
            StoreMarker.Opened marker = cloud.markerSeen();
            if (marker != null && marker.keyId() < key) {
                shutOut.add(cloud.name());
            } else if (marker != null
                    && Math.max(marker.floor().journal(), marker.floor().markers()) == key) {
                claiming.add(cloud.name());
            }
        }
        // No earlier recovery key leads to the newest key, so a marker under that is genuine.
        if (failure.reason() == StoreException.Reason.REFUSED
                || key == keyring.newestKeyId()
                || claiming.size() != 1
                || !quorum.overlappedBy(shutOut)) {
            return failure;
        }
        return new StoreException(
                failure.reason(),
                ("Only cloud %1$s says that the key of clouds %2$s is retired, and it says so under a key that has been"
                                + " replaced. If those clouds were restored from older copies, bring back their latest"
                                + " contents. If not, the marker of cloud %1$s is forged: move its blob `%3$s` aside, and"
                                + " recover again.")
                        .formatted(claiming.getFirst(), String.join(", ", shutOut), StoreMarker.NAME),
                failure);
    }
}
