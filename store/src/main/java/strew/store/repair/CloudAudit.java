package strew.store.repair;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobInfo;
import strew.cloud.CloudException;
import strew.store.Plurals;
import strew.store.StoreException;
import strew.store.catalog.View;
import strew.store.clouds.Fanout;
import strew.store.clouds.Listings;
import strew.store.clouds.TrackedCloud;
import strew.store.keys.Keyring;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pack.PackRows;
import strew.store.pack.Packs;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;
import strew.store.runtime.Prefetcher;

/// Compares a cloud's blobs with the catalog, and records those that are missing or wrong.
public final class CloudAudit {
    private static final int WIDTH = 4;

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
        /// @param readUnchecksummed whether to read also the blobs for which the provider gives no checksum
        /// @throws StoreException once all the rest is done, if the cloud lists blobs that it will not serve
        void run(View catalog, Predicate<PackId> deep, boolean readUnchecksummed, Runnable tick) {
            var listing = Iterators.peekingIterator(Listings.stream(cloud, PackId.PREFIX));
            Iterable<Pack> held = Iterables.filter(
                    PackRows.all(catalog), pack -> pack.live() && index(pack) >= 0 && pack.heldBy(index(pack)));
            record Listed(Pack pack, @Nullable BlobInfo blob) {}
            Iterable<Listed> listed = Iterables.transform(held, pack -> {
                String name = pack.id().name();
                while (listing.hasNext() && listing.peek().name().compareTo(name) < 0) {
                    listing.next();
                }
                tick.run();
                return new Listed(
                        pack, listing.hasNext() && listing.peek().name().equals(name) ? listing.next() : null);
            });
            Predicate<Listed> toRead =
                    each -> deep.test(each.pack().id()) || !looksRight(each.pack(), each.blob(), readUnchecksummed);
            Iterable<Listed> doubtful = Iterables.filter(listed, each -> toRead.test(each) || isArchived(each.blob()));
            Prefetcher.forEach(
                    host,
                    doubtful,
                    WIDTH,
                    each -> examine(each.pack(), each.blob(), toRead.test(each)),
                    bad -> found.addAndGet(bad ? 1 : 0));
            var _ = listing.hasNext(); // A listing in reverse order would be noticed only here.
            CloudException why = refusal;
            if (why != null) {
                throw new StoreException(
                        StoreException.Reason.UNAVAILABLE,
                        "Cloud %s lists %s that it will not serve, such as: %s."
                                .formatted(cloud.name(), Plurals.count(unreadable.get(), "pack"), why.getMessage()),
                        why);
            }
        }

        private static boolean isArchived(@Nullable BlobInfo blob) {
            return blob != null && blob.archived();
        }

        private int index(Pack pack) {
            return packs.poolOf(pack).clouds().indexOf(cloud);
        }

        private boolean looksRight(Pack pack, @Nullable BlobInfo blob, boolean readUnchecksummed) {
            // A folder's checksum is only a length and a time, which a copy of it keeps whatever became of the bytes.
            if (blob == null
                    || blob.length() != pack.length()
                    || (readUnchecksummed && cloud.config().local())) {
                return false;
            }
            String checksum = blob.checksum();
            return checksum == null
                    ? !readUnchecksummed
                    : checksum.equals(pack.blobs().get(index(pack)).checksum());
        }

        /// A blob that is refused is counted, and not recorded as missing: a restore or a key brings it back, whereas
        /// a pack with too many blobs missing is given up.
        private boolean examine(Pack pack, @Nullable BlobInfo blob, boolean whole) {
            if (isArchived(blob) && refusesArchived) {
                unreadable.incrementAndGet();
                return false;
            }
            try {
                // Some servers name an archive's class, and serve the blob all the same.
                return (whole || !servesFirstByte(pack)) && recordIfBad(pack, blob);
            } catch (StoreException e) {
                if (!(e.getCause() instanceof CloudException cause) || cause.kind() != CloudException.Kind.REFUSED) {
                    throw e;
                }
                confirmCloud();
                refusal = cause;
                if (isArchived(blob)) {
                    refusesArchived = true;
                }
                unreadable.incrementAndGet();
                return false;
            }
        }

        private boolean servesFirstByte(Pack pack) {
            try {
                return cloud.await(source -> source.get(pack.id().name(), 0, 1)).length == 1;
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
        private boolean recordIfBad(Pack pack, @Nullable BlobInfo blob) {
            int share = index(pack);
            if (isRight(pack, share)) {
                if (blob != null && blob.checksum() != null && !looksRight(pack, blob, false)) {
                    packs.markHeld(pack, share, blob.checksum());
                }
                return false;
            }
            confirmCloud();
            if (packs.live(pack.id()) == null) {
                return false;
            }
            packs.markMissing(pack, share);
            return true;
        }

        private boolean isRight(Pack pack, int share) {
            try (var _ = budget.reserve(pack.length())) {
                byte[] bytes = cloud.await(source -> source.getWhole(pack.id().name(), pack.length()));
                bytesRead.addAndGet(bytes.length);
                return pack.matches(keyring, share, bytes);
            } catch (StoreException e) {
                if (Fanout.meansDamage(e.getCause())) {
                    return false;
                }
                throw e;
            }
        }
    }
}
