package strew.store.collect;

import com.google.common.collect.Iterables;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import strew.cloud.BlobInfo;
import strew.store.clouds.LineageFence;
import strew.store.clouds.Listings;
import strew.store.clouds.TrackedCloud;
import strew.store.clouds.VersionListings;
import strew.store.config.Lineage;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;

/// Deletes from one cloud what other lineages wrote before a rescue began this one, except their fences.
final class LineageSweep {
    private static final int WIDTH = 8;

    private final Host host;
    private final TrackedCloud cloud;
    private final Instant began;

    LineageSweep(Host host, TrackedCloud cloud, Instant began) {
        this.host = host;
        this.cloud = cloud;
        this.began = began;
    }

    /// Gives the bytes that it deleted.
    ///
    /// @param delete deletes a blob by name, and tells whether it could
    long run(VersionSweep versions, Predicate<String> delete) {
        AtomicLong deleted = new AtomicLong();
        for (String prefix : prefixes()) {
            if (cloud.versioned()) {
                Prefetcher.forEach(
                        host,
                        () -> VersionListings.groups(cloud, prefix),
                        WIDTH,
                        group -> versions.delete(
                                cloud, group, each -> isDead(prefix, each.name(), each.created(), each.latest())),
                        deleted::addAndGet);
            } else {
                Iterable<BlobInfo> dead = Iterables.filter(
                        () -> Listings.stream(cloud, prefix),
                        blob -> isDead(prefix, blob.name(), blob.modified(), true));
                Prefetcher.forEach(
                        host, dead, WIDTH, blob -> delete.test(blob.name()) ? blob.length() : 0L, deleted::addAndGet);
            }
        }
        return deleted.get();
    }

    private boolean isDead(String prefix, String name, Instant written, boolean latest) {
        return (prefix.endsWith("/") || name.equals(prefix))
                && written.isBefore(began)
                && !(latest && LineageFence.mayBeAt(name));
    }

    private List<String> prefixes() {
        Lineage own = cloud.config().lineage();
        return cloud.await(_ -> LineageFence.lineagesOn(cloud.config().cloud())).stream()
                .filter(other -> !other.equals(own))
                .flatMap(other -> (other.isFirst() ? VersionSweep.PREFIXES : other.folders()).stream())
                .map(Lineage.OUTSIDE::concat)
                .toList();
    }
}
