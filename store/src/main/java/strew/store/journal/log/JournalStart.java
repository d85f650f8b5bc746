package strew.store.journal.log;

import com.google.common.collect.Lists;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobInfo;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.clouds.BlobDeleter;
import strew.store.clouds.Listings;
import strew.store.clouds.TrackedCloud;

/// A blob whose name says that a cloud with versions has hidden all of the journal before one checkpoint.
///
/// Locks keep weeks of hidden segments, and S3 scans each one's delete marker in a listing. So listings begin here. It
/// is only a hint: it counts while the cloud lists that checkpoint, and is neither sealed nor locked.
public final class JournalStart {
    public static final String PREFIX = "journal-start/";

    private JournalStart() {}

    static @Nullable Position on(Cloud backend) throws CloudException {
        return Listings.all(backend, PREFIX).stream()
                .map(blob -> JournalListing.positionOf(blob.name()))
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    /// Call it once everything before the checkpoint has been hidden.
    public static void move(TrackedCloud cloud, Position checkpoint, BlobDeleter deleter) {
        String name = PREFIX + checkpoint.text();
        List<String> listed = Lists.transform(cloud.await(backend -> Listings.all(backend, PREFIX)), BlobInfo::name);
        if (!listed.contains(name)) {
            cloud.await(backend -> cloud.put(backend, name, BlobContent.of(new byte[1])));
        }
        listed.stream().filter(other -> !other.equals(name)).forEach(other -> deleter.delete(cloud, other));
    }
}
