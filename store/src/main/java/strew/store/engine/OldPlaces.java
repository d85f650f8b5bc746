package strew.store.engine;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.Collectors;
import strew.store.catalog.Catalog;
import strew.store.catalog.Transaction;
import strew.store.clouds.Member;
import strew.store.clouds.Members;
import strew.store.layout.CloudRecord;

/// The clouds that a recovery has reached at a place which the replayed catalog says the store has left.
record OldPlaces(Catalog catalog, Members members) {
    /// Whether a cloud that has answered is one of the store's, at its present place.
    boolean isCurrent(String cloud) {
        CloudRecord record = CloudRecord.find(catalog, cloud);
        return record != null
                && record.generation() == requireNonNull(members.find(cloud)).generationSeen();
    }

    /// A sentence for each, after a space, for a recovery that has failed.
    String advice() {
        return names().stream()
                .map(" Cloud %s has been replaced: give its new place, and recover again."::formatted)
                .collect(Collectors.joining());
    }

    /// An old place has the blobs from before, and a store that only reads may use them.
    void allowReads() {
        Transaction transaction = new Transaction(catalog);
        for (String name : names()) {
            transaction.put(CloudRecord.key(name), new CloudRecord(name, Member.ANY_GENERATION, false));
        }
        checkState(catalog.apply(transaction.batch()), "something else writes the catalog");
    }

    private List<String> names() {
        return members.up().stream()
                .map(Member::name)
                .filter(name -> CloudRecord.find(catalog, name) != null && !isCurrent(name))
                .toList();
    }
}
