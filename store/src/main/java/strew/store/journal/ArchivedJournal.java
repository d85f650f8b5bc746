package strew.store.journal;

import java.util.List;
import java.util.Optional;
import strew.cloud.BlobInfo;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.clouds.Listings;
import strew.store.clouds.Member;

/// Finds a journal that a provider has archived. It is listed as before, and no recovery could read it.
public final class ArchivedJournal {
    private ArchivedJournal() {}

    /// A sentence, if the cloud refuses to serve an archived part of the journal. Each is tried, since a blob that has
    /// been restored is still listed as archived.
    public static Optional<String> on(Member member) {
        if (member.config().local()) {
            return Optional.empty();
        }
        for (String prefix : List.of(Manifest.PREFIX, Segment.PREFIX)) {
            for (BlobInfo blob : member.await(cloud -> Listings.all(cloud, prefix))) {
                Optional<String> why = blob.archived() ? member.await(cloud -> refusal(cloud, blob)) : Optional.empty();
                if (why.isPresent()) {
                    return Optional.of(
                            "Cloud %s has archived a part of the journal: %s.".formatted(member.name(), why.get()));
                }
            }
        }
        return Optional.empty();
    }

    private static Optional<String> refusal(Cloud cloud, BlobInfo blob) throws CloudException {
        try {
            cloud.get(blob.name(), 0, 1);
        } catch (CloudException e) {
            if (e.kind() == CloudException.Kind.REFUSED) {
                return Optional.of(e.getMessage());
            }
            // A new checkpoint may just have replaced it.
            if (e.kind() != CloudException.Kind.NOT_FOUND) {
                throw e;
            }
        }
        return Optional.empty();
    }
}
