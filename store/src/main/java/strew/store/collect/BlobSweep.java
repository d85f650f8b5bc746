package strew.store.collect;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobInfo;
import strew.cloud.BlobVersion;
import strew.cloud.CloudException;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.clouds.CloudSet;
import strew.store.clouds.LineageRecord;
import strew.store.clouds.Listings;
import strew.store.clouds.TrackedCloud;
import strew.store.clouds.VersionListings;
import strew.store.config.SafetyTimings;
import strew.store.journal.Ledger;
import strew.store.journal.ReadView;
import strew.store.objects.InProgress;
import strew.store.pack.LockedGarbage;
import strew.store.pack.Pack;
import strew.store.pack.PackBlob;
import strew.store.pack.PackId;
import strew.store.pack.PackRows;
import strew.store.pack.Packs;
import strew.store.pool.Pool;
import strew.store.publish.Publisher;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;
import strew.store.usage.Ages;

/// Deletes from the clouds: the blobs of retired packs, and blobs that the catalog does not know.
public final class BlobSweep {
    private static final int WIDTH = 8;
    private static final int SUSPECTS_AT_ONCE = 1000;
    private static final int GROUPS_AT_ONCE = 250;

    private final Host host;
    private final Ledger ledger;
    private final CloudSet clouds;
    private final Ages ages;
    private final Packs packs;
    private final InProgress inProgress;
    private final Publisher publisher;

    public BlobSweep(
            Host host,
            Ledger ledger,
            CloudSet clouds,
            Ages ages,
            Packs packs,
            InProgress inProgress,
            Publisher publisher) {
        this.host = host;
        this.ledger = ledger;
        this.clouds = clouds;
        this.ages = ages;
        this.packs = packs;
        this.inProgress = inProgress;
        this.publisher = publisher;
    }

    Run begin(Maintenance.CollectOptions options, Consumer<String> problems) {
        return new Run(options, problems);
    }

    /// The deletions of one collection.
    final class Run {
        private final Duration grace;
        private final boolean dryRun;
        private final boolean purge;
        private final Consumer<String> problems;
        private final VersionSweep versions;
        private final AtomicLong deleted = new AtomicLong();
        private final AtomicLong waiting = new AtomicLong();

        private Run(Maintenance.CollectOptions options, Consumer<String> problems) {
            this.grace = Comparators.min(options.grace(), SafetyTimings.RETIRED_BLOB_WAIT);
            this.dryRun = options.dryRun();
            this.purge = options.purge();
            this.problems = problems;
            this.versions = new VersionSweep(host, ledger, dryRun);
        }

        long deletedBytes() {
            return deleted.get();
        }

        long waitingBytes() {
            return waiting.get();
        }

        /// Null if nothing waits for its grace period.
        @Nullable
        Instant waitingUntil() {
            return waiting.get() == 0 || grace.isZero()
                    ? null
                    : ages.clock().now().plus(grace);
        }

        LockedGarbage locked() {
            return versions.locked();
        }

        /// `between` runs once the retired packs have gone, and before the clouds are searched for the rest
        void run(Progress progress, Runnable between) {
            boolean mayDelete = deleteRetired(progress);
            between.run();
            if (mayDelete) {
                clouds.up().forEach(cloud -> search(cloud, progress));
            }
        }

        /// Tells whether anything may be deleted.
        private boolean deleteRetired(Progress progress) {
            if (!dryRun) {
                if (!kitsAreRedirected(progress)) {
                    return false;
                }
                packs.drainSpoolsSoon();
            }
            // A blob is deleted only once its pack's retirement is in the journal on the clouds.
            try (ReadView state = ledger.durable()) {
                AtomicLong done = new AtomicLong();
                Iterable<Pack> retired = Iterables.filter(PackRows.all(state.view()), pack -> !pack.live());
                Prefetcher.forEach(
                        host,
                        retired,
                        WIDTH,
                        this::deleteRetired,
                        _ -> progress.step("deleting packs", done.incrementAndGet(), 0));
            }
            return true;
        }

        private void search(TrackedCloud cloud, Progress progress) {
            progress.step("looking for stray blobs on cloud " + cloud.name(), 0, 0);
            try {
                sweepOtherLineages(cloud);
                if (cloud.versioned()) {
                    if (!dryRun) {
                        ledger.flush(); // The other versions of the packs that were just deleted are now strays.
                    }
                    sweepVersions(cloud);
                } else {
                    sweepNames(cloud);
                    if (purge) {
                        sweepProvidersVersions(cloud);
                    }
                }
            } catch (StoreException e) {
                problems.accept(e.getMessage());
            }
        }

        /// A bucket without locks may still keep what is deleted from it, as B2's do by default.
        private void sweepProvidersVersions(TrackedCloud cloud) {
            try {
                sweepVersions(cloud);
            } catch (StoreException e) {
                if (!(e.getCause() instanceof CloudException cause
                        && cause.kind() == CloudException.Kind.UNVERSIONED)) {
                    problems.accept("Cloud %s may keep old versions of what was deleted. %s"
                            .formatted(cloud.name(), e.getMessage()));
                }
            }
        }

        private void sweepOtherLineages(TrackedCloud cloud) {
            LineageRecord lineage = LineageRecord.stored(ledger.local());
            if (lineage != null) {
                Instant began = Instant.ofEpochMilli(lineage.began());
                if (pastGrace(() -> ages.of("lineage " + lineage.id(), began))) {
                    deleted.addAndGet(new LineageSweep(host, cloud, began).run(versions, name -> delete(cloud, name)));
                }
            }
        }

        private void sweepNames(TrackedCloud cloud) {
            Iterable<BlobInfo> strays = Iterables.filter(() -> Listings.stream(cloud, PackId.PREFIX), this::isStray);
            for (List<BlobInfo> suspects : Iterables.partition(strays, SUSPECTS_AT_ONCE)) {
                awaitRecords();
                Prefetcher.forEach(
                        host,
                        Iterables.filter(suspects, this::isStray),
                        WIDTH,
                        blob -> deleteStray(cloud, blob),
                        _ -> {});
            }
        }

        private void sweepVersions(TrackedCloud cloud) {
            Iterable<VersionListings.Group> doubtful = Iterables.filter(
                    () -> VersionListings.groups(cloud, PackId.PREFIX),
                    group -> !group.whole()
                            || group.versions().size() > 1
                            || isStray(group.versions().getFirst()));
            for (List<VersionListings.Group> suspects : Iterables.partition(doubtful, GROUPS_AT_ONCE)) {
                awaitRecords();
                Prefetcher.forEach(host, suspects, WIDTH, group -> deleteVersions(cloud, group), deleted::addAndGet);
            }
            deleted.addAndGet(versions.deleteOldMetadata(cloud));
            versions.finish(cloud);
        }

        private void awaitRecords() {
            inProgress.awaitOthersUploads();
            // A shared catalog may have forgotten a pack that the journal has not.
            ledger.durable().close();
        }

        /// Gives the bytes that it deleted.
        private long deleteVersions(TrackedCloud cloud, VersionListings.Group group) {
            PackId id = PackId.parse(group.name());
            Pack pack = id == null ? null : PackRows.find(ledger.local(), id);
            if (pack != null) {
                PackBlob blob = packs.heldOn(cloud, pack);
                return blob == null ? 0 : versions.deleteOthers(blob, group);
            }
            if (group.versions().stream().noneMatch(this::isStray)) {
                return 0;
            }
            return versions.delete(cloud, group, version -> {
                boolean due = isStray(version) && isPastGrace(cloud, version.name(), version.created());
                waiting.addAndGet(due ? 0 : version.length());
                return due;
            });
        }

        /// Makes room in the middle of a collection. The records stay, since the index may still name the packs.
        void emptyRetired(Progress progress) {
            if (!kitsAreRedirected(progress)) {
                return;
            }
            try (ReadView state = ledger.durable()) {
                Iterable<Pack> retired =
                        Iterables.filter(PackRows.all(state.view()), pack -> !pack.live() && pack.holders() > 0);
                Prefetcher.forEach(host, retired, WIDTH, this::deleteBlobs, _ -> {});
            }
            waiting.set(0);
            versions.countAgain();
        }

        /// A kit knows only the places that were published, so no blob goes until they have been replaced.
        private boolean kitsAreRedirected(Progress progress) {
            var failures = publisher.refresh(true, progress).failures();
            failures.forEach((bucket, failure) ->
                    problems.accept("Nothing is deleted until bucket %s is published anew, or no longer published. %s"
                            .formatted(bucket, failure.getMessage())));
            return failures.isEmpty();
        }

        private boolean deleteRetired(Pack pack) {
            boolean gone = deleteBlobs(pack);
            if (gone && !dryRun) {
                ledger.commitChangeLocally(transaction -> {
                    PackRows.remove(transaction, pack.id());
                    CopiedPacks.remove(transaction, pack.id());
                });
            }
            return gone;
        }

        /// Tells whether no cloud holds one any more.
        private boolean deleteBlobs(Pack pack) {
            Pool pool = packs.poolOf(pack);
            boolean due = pastGrace(() -> ages.of("retired " + pack.id().name(), Instant.ofEpochMilli(pack.retired())));
            boolean gone = due;
            for (int share = 0; share < pool.n(); share++) {
                if (pack.heldBy(share)) {
                    gone &= deleteHeld(new PackBlob(pool.clouds().get(share), pack, share), due);
                }
            }
            // From the other clouds too, since a put that failed may have landed.
            for (int share = 0; share < pool.n() && gone; share++) {
                gone = pack.heldBy(share)
                        || delete(pool.clouds().get(share), pack.id().name());
            }
            return gone;
        }

        private boolean deleteHeld(PackBlob blob, boolean due) {
            if (versions.isLocked(blob)) {
                return false;
            }
            String version = blob.version();
            boolean removed = false;
            if (due && version != null && !dryRun && blob.cloud().up()) {
                try {
                    if (!versions.deleteRetired(blob, version)) {
                        return false;
                    }
                    removed = true;
                } catch (StoreException e) {
                    problems.accept(e.getMessage());
                }
            } else if (due) {
                removed = delete(blob.cloud(), blob.name());
            }
            (removed ? deleted : waiting).addAndGet(blob.pack().length());
            if (removed && !dryRun) {
                ledger.commitChangeLocally(transaction ->
                        PackRows.update(transaction, blob.pack().id(), now -> now.without(blob.share())));
            }
            return removed;
        }

        private boolean isStray(BlobInfo blob) {
            return isStray(blob.name(), blob.modified());
        }

        private boolean isStray(BlobVersion version) {
            return isStray(version.name(), version.created());
        }

        private boolean isStray(String name, Instant written) {
            PackId id = PackId.parse(name);
            return id != null
                    && (dryRun
                            || id.epoch() <= ledger.awaitWritable()
                            || LineageRecord.predates(ledger.local(), written))
                    && !packs.claimed(id)
                    && ledger.readForClient(state -> PackRows.find(state, id) == null);
        }

        private boolean deleteStray(TrackedCloud cloud, BlobInfo blob) {
            boolean removed = isPastGrace(cloud, blob.name(), blob.modified()) && delete(cloud, blob.name());
            (removed ? deleted : waiting).addAndGet(blob.length());
            return removed;
        }

        private boolean isPastGrace(TrackedCloud cloud, String stray, Instant written) {
            return pastGrace(() -> ages.ofForeign(cloud.name() + " " + stray, written));
        }

        private boolean pastGrace(Supplier<Duration> age) {
            return grace.isZero() || age.get().compareTo(grace) >= 0;
        }

        private boolean delete(TrackedCloud cloud, String name) {
            if (dryRun || !cloud.up()) {
                return cloud.up();
            }
            return ledger.deleter().tryDelete(cloud, name, problems);
        }
    }
}
