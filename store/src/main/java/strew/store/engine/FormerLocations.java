package strew.store.engine;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import strew.store.catalog.Catalog;
import strew.store.catalog.Transaction;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;

/// The clouds that a recovery has reached at a place which the replayed catalog says the store has left, or as a
/// copy from before a retirement.
record FormerLocations(Catalog catalog, CloudSet clouds) {
    /// Whether a cloud that has answered is one of the store's, at its present place.
    boolean isCurrent(String cloud) {
        CloudRecord record = CloudRecord.find(catalog, cloud);
        TrackedCloud tracked = requireNonNull(clouds.find(cloud));
        return record != null && record.generation() == tracked.generationSeen() && !tracked.markerRetired();
    }

    /// A sentence for each, after a space, for a recovery that has failed.
    String advice() {
        return clouds.up().stream()
                .filter(tracked -> !tracked.markerRetired() && isOld(tracked))
                .map(TrackedCloud::name)
                .map(" Cloud %s has been replaced: give its new place, and recover again."::formatted)
                .collect(Collectors.joining());
    }

    /// An old place has the blobs from before, and a store that only reads may use them.
    ///
    /// @return warnings
    List<String> allowReads() {
        Transaction transaction = new Transaction(catalog);
        List<String> warnings = new ArrayList<>();
        for (TrackedCloud tracked : clouds.all()) {
            String name = tracked.name();
            if ((tracked.up() || tracked.markerRetired()) && isOld(tracked)) {
                transaction.put(CloudRecord.key(name), new CloudRecord(name, TrackedCloud.OLD_PLACE, false));
                if (tracked.markerRetired()) {
                    warnings.add(
                            "Cloud %s has a marker under a retired key, so only its packs are read.".formatted(name));
                }
            }
        }
        checkState(catalog.apply(transaction.batch()), "something else writes the catalog");
        return warnings;
    }

    private boolean isOld(TrackedCloud tracked) {
        return CloudRecord.find(catalog, tracked.name()) != null && !isCurrent(tracked.name());
    }
}
