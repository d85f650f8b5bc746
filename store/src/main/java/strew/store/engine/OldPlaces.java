package strew.store.engine;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import strew.store.catalog.Catalog;
import strew.store.catalog.Transaction;
import strew.store.clouds.Member;
import strew.store.clouds.Members;
import strew.store.layout.CloudRecord;

/// The clouds that a recovery has reached at a place which the replayed catalog says the store has left, or as a
/// copy from before a retirement.
record OldPlaces(Catalog catalog, Members members) {
    /// Whether a cloud that has answered is one of the store's, at its present place.
    boolean isCurrent(String cloud) {
        CloudRecord record = CloudRecord.find(catalog, cloud);
        Member member = requireNonNull(members.find(cloud));
        return record != null && record.generation() == member.generationSeen() && !member.markerRetired();
    }

    /// A sentence for each, after a space, for a recovery that has failed.
    String advice() {
        return members.up().stream()
                .filter(member -> !member.markerRetired() && isOld(member))
                .map(Member::name)
                .map(" Cloud %s has been replaced: give its new place, and recover again."::formatted)
                .collect(Collectors.joining());
    }

    /// An old place has the blobs from before, and a store that only reads may use them.
    ///
    /// @return warnings
    List<String> allowReads() {
        Transaction transaction = new Transaction(catalog);
        List<String> warnings = new ArrayList<>();
        for (Member member : members.all()) {
            String name = member.name();
            if ((member.up() || member.markerRetired()) && isOld(member)) {
                transaction.put(CloudRecord.key(name), new CloudRecord(name, Member.OLD_PLACE, false));
                if (member.markerRetired()) {
                    warnings.add(
                            "Cloud %s has a marker under a retired key, so only its packs are read.".formatted(name));
                }
            }
        }
        checkState(catalog.apply(transaction.batch()), "something else writes the catalog");
        return warnings;
    }

    private boolean isOld(Member member) {
        return CloudRecord.find(catalog, member.name()) != null && !isCurrent(member.name());
    }
}
