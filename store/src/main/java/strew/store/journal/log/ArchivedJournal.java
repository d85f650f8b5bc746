package strew.store.journal.log;

import java.util.List;
import java.util.Optional;
import strew.cloud.BlobInfo;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.clouds.Listings;
import strew.store.clouds.TrackedCloud;

/// Finds a journal that a provider has archived. It is listed as before, and no recovery could read it.
public final class ArchivedJournal {
    private ArchivedJournal() {}

    /// A sentence, if the cloud refuses to serve an archived part of the journal. Each is tried, since a blob that has
    /// been restored is still listed as archived.
    public static Optional<String> on(TrackedCloud cloud) {
        if (cloud.config().local()) {
            return Optional.empty();
        }
        for (String prefix : List.of(CheckpointManifest.PREFIX, Segment.PREFIX)) {
            for (BlobInfo blob : cloud.await(backend -> Listings.all(backend, prefix))) {
                Optional<String> why =
                        blob.archived() ? cloud.await(backend -> refusal(backend, blob)) : Optional.empty();
                if (why.isPresent()) {
                    return Optional.of(
                            "Cloud %s has archived a part of the journal: %s.".formatted(cloud.name(), why.get()));
                }
            }
        }
        return Optional.empty();
    }

    private static Optional<String> refusal(Cloud backend, BlobInfo blob) throws CloudException {
        try {
            backend.get(blob.name(), 0, 1);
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
