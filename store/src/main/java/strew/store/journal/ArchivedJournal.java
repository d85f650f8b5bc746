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

    /// A sentence, if the cloud refuses to serve its archived part of the journal.
    public static Optional<String> on(Member member) {
        return member.config().local()
                ? Optional.empty()
                : member.await(ArchivedJournal::refusal)
                        .map(why -> "Cloud %s has archived a part of the journal: %s.".formatted(member.name(), why));
    }

    private static Optional<String> refusal(Cloud cloud) throws CloudException {
        for (String prefix : List.of(Manifest.PREFIX, Segment.PREFIX)) {
            Optional<BlobInfo> archived = Listings.all(cloud, prefix).stream()
                    .filter(BlobInfo::archived)
                    .findFirst();
            try {
                if (archived.isPresent()) {
                    cloud.get(archived.get().name(), 0, 1);
                }
            } catch (CloudException e) {
                if (e.kind() == CloudException.Kind.REFUSED) {
                    return Optional.of(e.getMessage());
                }
                // A new checkpoint may just have replaced it.
                if (e.kind() != CloudException.Kind.NOT_FOUND) {
                    throw e;
                }
            }
        }
        return Optional.empty();
    }
}
