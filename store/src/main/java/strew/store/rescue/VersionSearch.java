package strew.store.rescue;

import com.google.common.collect.MinMaxPriorityQueue;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import strew.cloud.BlobVersion;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.VersionPage;
import strew.store.clouds.Fanout;

/// Finds the genuine among a cloud's versions, in bounded memory however many a thief has added.
final class VersionSearch {
    static final Comparator<BlobVersion> OLDEST_FIRST =
            Comparator.comparing(BlobVersion::created).thenComparing(BlobVersion::version);

    /// Only a thief who was there before a blob was written can put a version beneath it.
    private static final int MOST_TRIED = 1000;

    private static final int MOST_EMPTY_PAGES = 1000;

    /// Is given each version or delete marker.
    interface Visitor {
        void visit(BlobVersion version) throws CloudException;
    }

    /// A version, and its bytes.
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    record Found(BlobVersion version, byte[] bytes) {}

    private VersionSearch() {}

    /// Visits everything under a prefix, in order of name.
    static void forEach(Cloud cloud, String prefix, Visitor visitor) throws CloudException {
        String token = null;
        for (int empty = 0; empty < MOST_EMPTY_PAGES; ) {
            VersionPage page = cloud.versions().list(prefix, token);
            for (BlobVersion version : page.versions()) {
                visitor.visit(version);
            }
            token = page.nextToken();
            if (token == null) {
                return;
            }
            empty = page.versions().isEmpty() ? empty + 1 : 0;
        }
        throw new CloudException(CloudException.Kind.REFUSED, "The listing of " + prefix + " does not end.");
    }

    /// The first of the wanted versions under a prefix, in an order. Delete markers are left out.
    static List<BlobVersion> first(
            Cloud cloud, String prefix, Predicate<BlobVersion> wanted, Comparator<BlobVersion> order)
            throws CloudException {
        MinMaxPriorityQueue<BlobVersion> kept =
                MinMaxPriorityQueue.orderedBy(order).maximumSize(MOST_TRIED).create();
        forEach(cloud, prefix, version -> {
            if (!version.marker() && wanted.test(version)) {
                kept.add(version);
            }
        });
        return kept.stream().sorted(order).toList();
    }

    /// Reads versions in turn, until one is genuine.
    static Optional<Found> firstGenuine(
            Cloud cloud, List<BlobVersion> versions, int maxLength, Predicate<byte[]> genuine) throws CloudException {
        for (BlobVersion version : versions) {
            try {
                byte[] bytes = cloud.versions().getWhole(version.name(), version.version(), maxLength);
                if (genuine.test(bytes)) {
                    return Optional.of(new Found(version, bytes));
                }
            } catch (CloudException e) {
                if (!Fanout.meansDamage(e)) {
                    throw e;
                }
            }
        }
        return Optional.empty();
    }
}
