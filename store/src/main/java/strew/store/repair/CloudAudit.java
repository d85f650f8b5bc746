package strew.store.repair;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobInfo;
import strew.cloud.BlobVersion;
import strew.cloud.CloudException;
import strew.store.Plurals;
import strew.store.StoreException;
import strew.store.catalog.View;
import strew.store.clouds.Fanout;
import strew.store.clouds.Listings;
import strew.store.clouds.StoredBlob;
import strew.store.clouds.TrackedCloud;
import strew.store.clouds.VersionListings;
import strew.store.keys.Keyring;
import strew.store.pack.Pack;
import strew.store.pack.PackBlob;
import strew.store.pack.PackId;
import strew.store.pack.PackRows;
import strew.store.pack.Packs;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;
import strew.store.runtime.Prefetcher;

/// Compares a cloud's blobs with the catalog, and records those that are missing or wrong.
public final class CloudAudit {
    private static final int WIDTH = 4;

    /// What a cloud lists of a blob.
    ///
    /// @param versions those that may be the blob, the likeliest first, which `info` describes
    private record Listed(PackBlob blob, @Nullable BlobInfo info, List<BlobVersion> versions) {
        boolean archived() {
            return info != null && info.archived();
        }

        /// Whether it is not at its recorded version, as when the bucket has been copied or replaced.
        boolean hasMoved() {
            String version = versions.isEmpty() ? null : versions.getFirst().version();
            return info != null && !Objects.equals(version, blob.recorded().versionId());
        }
    }

    /// A cloud's packs, asked for in order of name.
    private interface Listing {
        Listed find(PackBlob blob);

        default void end() {}
    }

    private final Host host;
    private final MemoryBudget budget;
    private final Keyring keyring;
    private final Packs packs;

    public CloudAudit(Host host, MemoryBudget budget, Keyring keyring, Packs packs) {
        this.host = host;
        this.budget = budget;
        this.keyring = keyring;
        this.packs = packs;
    }

    Run of(TrackedCloud cloud) {
        return new Run(cloud);
    }

    /// The audit of one cloud, and what it has found so far.
    final class Run {
        private final TrackedCloud cloud;
        private final AtomicLong found = new AtomicLong();
        private final AtomicLong bytesRead = new AtomicLong();
        private final AtomicLong unreadable = new AtomicLong();
        private volatile @Nullable CloudException refusal;
        private volatile boolean refusesArchived;

        private Run(TrackedCloud cloud) {
            this.cloud = cloud;
        }

        /// How many blobs that the catalog listed as held were missing or wrong.
        long found() {
            return found.get();
        }

        long bytesRead() {
            return bytesRead.get();
        }

        /// Reads the cloud's listing beside the catalog's packs, since both are in order of name.
        ///
        /// @param catalog from before the listing begins
        /// @param deep which packs to read in full
        /// @param takingStock whether the place is new. It then reads the blobs for which the provider gives no
        ///     checksum
        ///     too, and notes which retired ones are not there
        /// @throws StoreException once all the rest is done, if the cloud lists blobs that it will not serve
        void run(View catalog, Predicate<PackId> deep, boolean takingStock, Runnable tick) {
            Listing listing = cloud.versioned() ? new ByVersion() : new ByName();
            Iterable<Listed> listed = () -> Streams.stream(PackRows.all(catalog))
                    .filter(pack -> pack.live() || takingStock)
                    .map(pack -> packs.heldOn(cloud, pack))
                    .filter(Objects::nonNull)
                    .map(listing::find)
                    .filter(this::isLive)
                    .iterator();
            Predicate<Listed> toRead = each -> deep.test(each.blob().pack().id()) || !looksRight(each, takingStock);
            Iterable<Listed> doubtful = Iterables.filter(listed, each -> {
                boolean doubted = toRead.test(each) || each.archived() || each.hasMoved();
                if (!doubted) {
                    tick.run();
                }
                return doubted;
            });
            Prefetcher.forEach(host, doubtful, WIDTH, each -> examine(each, toRead.test(each)), bad -> {
                found.addAndGet(bad ? 1 : 0);
                tick.run();
            });
            listing.end();
            CloudException why = refusal;
            if (why != null) {
                throw new StoreException(
                        StoreException.Reason.UNAVAILABLE,
                        "Cloud %s lists %s that it will not serve, such as: %s."
                                .formatted(cloud.name(), Plurals.count(unreadable.get(), "pack"), why.getMessage()),
                        why);
            }
        }

        /// Notes a retired blob that is not there.
        private boolean isLive(Listed listed) {
            Pack pack = listed.blob().pack();
            if (!pack.live() && listed.info() == null) {
                packs.markMissing(pack, listed.blob().share());
            }
            return pack.live();
        }

        private boolean looksRight(Listed listed, boolean readUnchecksummed) {
            BlobInfo info = listed.info();
            // A folder's checksum is only a length and a time, which a copy of it keeps whatever became of the bytes.
            if (info == null
                    || info.length() != listed.blob().pack().length()
                    || (readUnchecksummed && cloud.config().local())) {
                return false;
            }
            String checksum = info.checksum();
            return checksum == null
                    ? !readUnchecksummed && !listed.hasMoved()
                    : checksum.equals(listed.blob().recorded().checksum());
        }

        /// A blob that is refused is counted, and not recorded as missing: a restore or a key brings it back, whereas
        /// a pack with too many blobs missing is given up.
        private boolean examine(Listed listed, boolean whole) {
            if (!whole && listed.hasMoved()) {
                record(listed, Iterables.getFirst(listed.versions(), null));
            }
            if (listed.archived() && refusesArchived) {
                unreadable.incrementAndGet();
                return false;
            }
            try {
                // Some servers name an archive's class, and serve the blob all the same.
                return (whole || (listed.archived() && !servesFirstByte(listed.blob()))) && recordIfBad(listed);
            } catch (StoreException e) {
                if (!(e.getCause() instanceof CloudException cause) || cause.kind() != CloudException.Kind.REFUSED) {
                    throw e;
                }
                confirmCloud();
                refusal = cause;
                if (listed.archived()) {
                    refusesArchived = true;
                }
                unreadable.incrementAndGet();
                return false;
            }
        }

        private boolean servesFirstByte(PackBlob blob) {
            try {
                return cloud.await(source -> blob.get(source, 0, 1, _ -> true)).length == 1;
            } catch (StoreException e) {
                if (Fanout.meansDamage(e.getCause())) {
                    return false;
                }
                throw e;
            }
        }

        /// Fails if the whole cloud is unavailable, which says nothing of this blob.
        private void confirmCloud() {
            cloud.await(_ -> {
                cloud.confirm();
                return true;
            });
        }

        /// Only the blob itself is evidence: a listing may lag, and a checksum changes when a bucket is copied.
        private boolean recordIfBad(Listed listed) {
            Pack pack = listed.blob().pack();
            if (isRight(listed)) {
                return false;
            }
            confirmCloud();
            if (packs.live(pack.id()) == null) {
                return false;
            }
            packs.markMissing(pack, listed.blob().share());
            return true;
        }

        private boolean isRight(Listed listed) {
            PackBlob blob = listed.blob();
            try (var _ = budget.reserve(blob.pack().length())) {
                bytesRead.addAndGet(listed.info() == null ? 0 : listed.info().length());
                for (BlobVersion version : listed.versions()) {
                    if (blob.matches(keyring, version)) {
                        record(listed, version);
                        return true;
                    }
                }
                boolean right = listed.versions().isEmpty() && blob.verified(keyring) != null;
                if (right && listed.info() != null) {
                    record(listed, null);
                }
                return right;
            }
        }

        /// Records what the listing says of a good blob, if that is news.
        private void record(Listed listed, @Nullable BlobVersion version) {
            PackBlob blob = listed.blob();
            Pack.Blob known = blob.recorded();
            String checksum = requireNonNull(listed.info()).checksum();
            StoredBlob seen = version != null
                    ? blob.as(version)
                    : StoredBlob.unlocked(checksum == null ? known.checksum() : checksum);
            if (!seen.checksum().equals(known.checksum()) || !Objects.equals(seen.version(), known.versionId())) {
                packs.markHeld(blob.pack(), blob.share(), seen);
            }
        }

        private final class ByName implements Listing {
            private final PeekingIterator<BlobInfo> listing =
                    Iterators.peekingIterator(Listings.stream(cloud, PackId.PREFIX));

            @Override
            public Listed find(PackBlob blob) {
                String name = blob.name();
                while (listing.hasNext() && listing.peek().name().compareTo(name) < 0) {
                    listing.next();
                }
                boolean there = listing.hasNext() && listing.peek().name().equals(name);
                return new Listed(blob, there ? listing.next() : null, List.of());
            }

            @Override
            public void end() {
                var _ = listing.hasNext(); // A listing in reverse order would be noticed only here.
            }
        }

        private final class ByVersion implements Listing {
            private final PeekingIterator<BlobVersion> listing = VersionListings.stream(cloud, PackId.PREFIX);

            @Override
            public Listed find(PackBlob blob) {
                List<BlobVersion> versions = blob.candidates(listing);
                BlobInfo info = versions.stream()
                        .findFirst()
                        .map(best -> new BlobInfo(
                                best.name(), best.length(), best.created(), best.checksum(), best.archived()))
                        .orElse(null);
                return new Listed(blob, info, versions);
            }
        }
    }
}
