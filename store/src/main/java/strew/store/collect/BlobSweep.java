package strew.store.collect;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import strew.cloud.BlobInfo;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.clouds.CloudSet;
import strew.store.clouds.LineageRecord;
import strew.store.clouds.Listings;
import strew.store.clouds.TrackedCloud;
import strew.store.config.SafetyTimings;
import strew.store.journal.Ledger;
import strew.store.journal.ReadView;
import strew.store.objects.InProgress;
import strew.store.pack.Pack;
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
        private final Consumer<String> problems;
        private final AtomicLong deleted = new AtomicLong();
        private final AtomicLong waiting = new AtomicLong();

        private Run(Maintenance.CollectOptions options, Consumer<String> problems) {
            this.grace = Comparators.min(options.grace(), SafetyTimings.RETIRED_BLOB_WAIT);
            this.dryRun = options.dryRun();
            this.problems = problems;
        }

        long deletedBytes() {
            return deleted.get();
        }

        long waitingBytes() {
            return waiting.get();
        }

        void run(Progress progress) {
            if (!dryRun) {
                if (!kitsAreRedirected(progress)) {
                    return;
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
            for (TrackedCloud cloud : clouds.up()) {
                progress.step("looking for stray blobs on cloud " + cloud.name(), 0, 0);
                try {
                    Iterable<BlobInfo> strays =
                            Iterables.filter(() -> Listings.stream(cloud, PackId.PREFIX), this::isStray);
                    for (List<BlobInfo> suspects : Iterables.partition(strays, SUSPECTS_AT_ONCE)) {
                        inProgress.awaitOthersUploads();
                        // A shared catalog may have forgotten a pack that the journal has not.
                        ledger.durable().close();
                        Prefetcher.forEach(
                                host,
                                Iterables.filter(suspects, this::isStray),
                                WIDTH,
                                blob -> deleteStray(cloud, blob),
                                _ -> {});
                    }
                } catch (StoreException e) {
                    problems.accept(e.getMessage());
                }
            }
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
                // From every cloud, since a put that failed may have landed.
                boolean removed =
                        due && delete(pool.clouds().get(share), pack.id().name());
                gone &= removed;
                if (pack.heldBy(share)) {
                    (removed ? deleted : waiting).addAndGet(pack.length());
                    if (removed && !dryRun) {
                        int emptied = share;
                        ledger.commitChangeLocally(
                                transaction -> PackRows.update(transaction, pack.id(), now -> now.without(emptied)));
                    }
                }
            }
            return gone;
        }

        private boolean isStray(BlobInfo blob) {
            PackId id = PackId.parse(blob.name());
            return id != null
                    && (dryRun
                            || id.epoch() <= ledger.awaitWritable()
                            || LineageRecord.predates(ledger.local(), blob.modified()))
                    && !packs.claimed(id)
                    && ledger.readForClient(state -> PackRows.find(state, id) == null);
        }

        private boolean deleteStray(TrackedCloud cloud, BlobInfo blob) {
            boolean removed = pastGrace(() -> ages.ofForeign(cloud.name() + " " + blob.name(), blob.modified()))
                    && delete(cloud, blob.name());
            (removed ? deleted : waiting).addAndGet(blob.length());
            return removed;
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
