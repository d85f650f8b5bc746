package strew.store.collect;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.store.Maintenance;
import strew.store.Plurals;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.block.HintRebuilder;
import strew.store.history.HistoryExpiry;
import strew.store.history.HistorySize;
import strew.store.journal.Ledger;
import strew.store.objects.InProgress;
import strew.store.own.OwnIndexUpkeep;
import strew.store.pack.IndexSweep;
import strew.store.pack.LockState;
import strew.store.pack.LockedGarbage;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pack.PackRows;
import strew.store.pack.Packs;
import strew.store.pack.RecipeCache;
import strew.store.pool.Pools;
import strew.store.usage.Ages;

/// Garbage collection. It runs beside reads and writes, and may be killed between any two steps.
public final class Collector {
    private static final Duration WRITE_LIMIT = Duration.ofHours(1);
    private static final int ROUNDS = 3;
    private static final int MAX_PROBLEMS = 5;

    private final Ledger ledger;
    private final Ages ages;
    private final Pools pools;
    private final Packs packs;
    private final RecipeCache recipes;
    private final InProgress inProgress;
    private final MarkPhase markPhase;
    private final OverlapMerge merge;
    private final CollectionPlanner planner;
    private final Compactor compactor;
    private final IndexSweep indexSweep;
    private final HintRebuilder hints;
    private final OwnIndexUpkeep ownIndex;
    private final BlobSweep blobSweep;
    private final HistoryExpiry history;
    private final Consumer<Duration> beforeExpiry;
    private final Erasure erasure;
    private final LongSupplier expireUploads;

    /// `expireUploads` aborts the uploads that have been idle for too long, and gives how many.
    public Collector(
            Ledger ledger,
            Ages ages,
            Pools pools,
            Packs packs,
            RecipeCache recipes,
            InProgress inProgress,
            MarkPhase markPhase,
            OverlapMerge merge,
            CollectionPlanner planner,
            Compactor compactor,
            IndexSweep indexSweep,
            HintRebuilder hints,
            OwnIndexUpkeep ownIndex,
            BlobSweep blobSweep,
            HistoryExpiry history,
            Consumer<Duration> beforeExpiry,
            Erasure erasure,
            LongSupplier expireUploads) {
        this.ledger = ledger;
        this.ages = ages;
        this.pools = pools;
        this.packs = packs;
        this.recipes = recipes;
        this.inProgress = inProgress;
        this.markPhase = markPhase;
        this.merge = merge;
        this.planner = planner;
        this.compactor = compactor;
        this.indexSweep = indexSweep;
        this.hints = hints;
        this.ownIndex = ownIndex;
        this.blobSweep = blobSweep;
        this.history = history;
        this.beforeExpiry = beforeExpiry;
        this.erasure = erasure;
        this.expireUploads = expireUploads;
    }

    /// `maxDownload` bounds the bytes fetched from remote clouds.
    public Maintenance.CollectReport run(Maintenance.CollectOptions options, long maxDownload, Progress progress) {
        checkArgument(!options.purge());
        return new Run(options, maxDownload, progress).run(() -> {}, List::of);
    }

    /// Erases from the packs all that has been deleted.
    ///
    /// @param others then erases the rest
    /// @param left says at the end what else may remain
    public Maintenance.CollectReport purge(
            Maintenance.CollectOptions options, Progress progress, Runnable others, Supplier<List<String>> left) {
        checkArgument(options.purge());
        return new Run(options, Long.MAX_VALUE, progress).run(others, left);
    }

    /// One collection, and what it has done so far.
    private final class Run {
        private final Maintenance.CollectOptions options;
        private final long maxDownload;
        private final Progress progress;
        private final BlobSweep.Run sweep;
        private final Set<String> problems = new LinkedHashSet<>();
        private Erasure.@Nullable Survey survey;
        private long liveBytes;
        private long dropped;
        private long rewritten;
        private long spared;
        private long thinned;
        private long merged;

        /// By the last round. A purge must go on while there are any.
        private long thinnedLast;
        /// The same for blocks that it has dissolved, whose manifests may lie in any pack.
        private boolean dissolvedLast;

        private long download;
        private long reclaimed;

        Run(Maintenance.CollectOptions options, long maxDownload, Progress progress) {
            this.options = options;
            this.maxDownload = maxDownload;
            this.progress = progress;
            this.sweep = blobSweep.begin(options, this::note);
        }

        Maintenance.CollectReport run(Runnable others, Supplier<List<String>> left) {
            long expired = 0;
            HistoryExpiry.Cutoff cutoff = history.cutoff(options.grace());
            HistoryExpiry.Expired versions = HistoryExpiry.Expired.NONE;
            if (options.dryRun()) {
                versions = cutoff.measure();
                Marks marks = markPhase.estimate(cutoff, progress);
                survey(marks);
                for (Predicate<Pack> part : planner.parts(marks)) {
                    CollectionPlan plan = plan(marks, part);
                    dropped += plan.drop().size();
                    rewritten += plan.rewrite().size();
                    download += plan.downloadBytes();
                    reclaimed += plan.reclaimedBytes();
                }
            } else {
                ledger.awaitWritable();
                try {
                    beforeExpiry.accept(options.grace());
                    versions = cutoff.expire(progress);
                    expired = expireUploads.getAsLong();
                    ownIndex.sweep();
                    if (options.purge()) {
                        erasure.awaitEarlierWork(progress).ifPresent(this::note);
                    }
                    // Writes that race a round cannot use its condemned packs, and so store second copies for the next.
                    boolean again = true;
                    for (int round = 0; round < ROUNDS && again; round++) {
                        again = round();
                    }
                    ledger.flush();
                } catch (StoreException e) {
                    if (e.reason() != StoreException.Reason.FULL) {
                        throw e;
                    }
                    note(e.getMessage()); // Deleting what is already dead needs no room, and may make some.
                }
            }
            if (survey != null) {
                (options.dryRun() ? Erasure.describe(spared) : survey.left()).ifPresent(problems::add);
                if (thinnedLast > 0) {
                    problems.add(
                            "The fingerprints of deleted chunks remain in %s that changed or could not be read meanwhile."
                                    .formatted(Plurals.count(thinnedLast, "block")));
                } else if (dissolvedLast) {
                    problems.add(
                            "The fingerprints of deleted chunks remain in the manifests of blocks that went last.");
                }
                erasure.awaitUploads();
            }
            sweep.run(progress, others);
            problems.addAll(left.get());
            if (!options.dryRun()) {
                ledger.flush();
            }
            LockedGarbage locked = sweep.locked();
            if (options.purge() && !options.dryRun() && locked.until() > 0) {
                problems.add(
                        "Provider locks hold deleted data or names until %s at the latest. The first collection after that deletes them."
                                .formatted(Instant.ofEpochMilli(locked.until()).truncatedTo(ChronoUnit.SECONDS)));
            }
            return new Maintenance.CollectReport(
                    liveBytes,
                    dropped,
                    rewritten,
                    spared,
                    thinned,
                    merged,
                    download,
                    Math.max(0, reclaimed),
                    sweep.deletedBytes(),
                    sweep.waitingBytes(),
                    sweep.waitingUntil(),
                    locked.bytes(),
                    locked.until() == 0 ? null : Instant.ofEpochMilli(locked.until()),
                    expired,
                    versions.versions(),
                    versions.bytes(),
                    List.copyOf(problems));
        }

        /// Gives whether enough duplicates are left to be worth marking again.
        private boolean round() {
            Marks marks = markPhase.run(progress);
            if (!options.purge()) {
                mergeOverlaps(marks);
            }
            ledger.commitChangeLocally(new HistorySize(marks.historyBytes())::store);
            survey(marks);
            long retiredBefore = dropped + rewritten;
            long thinnedBefore = thinned;
            spared = 0;
            dissolvedLast = false;
            boolean outdated = false;
            for (Predicate<Pack> part : planner.parts(marks)) {
                if (outdated) {
                    markPhase.rerun(marks, progress);
                }
                outdated = collect(part, marks);
            }
            boolean anyRetired = Iterables.any(PackRows.all(ledger.local()), pack -> !pack.live());
            long duplicated = anyRetired || marks.ownersDiffer() ? indexSweep.run(marks::owners, progress) : 0;
            var _ = hints.step();
            thinnedLast = thinned - thinnedBefore;
            return dropped + rewritten > retiredBefore
                    && (duplicated > liveBytes / 20
                            || (survey != null
                                    && (thinnedLast > 0
                                            || dissolvedLast
                                            || survey.left().isPresent())));
        }

        private void mergeOverlaps(Marks marks) {
            OverlapMerge.Outcome outcome = merge.run(pools.all(), marks, maxDownload - download, progress);
            merged += outcome.blocks();
            download += outcome.download();
            if (outcome.blocks() > 0) {
                markPhase.rerun(marks, progress);
            }
        }

        private void survey(Marks marks) {
            if (options.purge()) {
                survey = survey == null || thinnedLast > 0 || dissolvedLast
                        ? erasure.survey(marks, progress)
                        : survey.under(marks);
            }
        }

        /// Gives whether it condemned any pack.
        private boolean collect(Predicate<Pack> part, Marks marks) {
            Set<PackId> condemned = plan(marks, part).ids();
            if (condemned.isEmpty()) {
                return false;
            }
            try {
                packs.condemn(condemned);
                // Those writes may be counting on chunks that the first mark found dead. Later ones cannot.
                progress.step("waiting for earlier writes", 0, 0);
                inProgress.awaitEarlierWrites(WRITE_LIMIT);
                markPhase.extend(marks, progress);
                if (options.purge()
                        && erasure.dissolveSparseBlocks(marks, condemned, bytes -> reclaimed -= bytes, progress)) {
                    dissolvedLast = true;
                    erasure.awaitEarlierWork(progress).ifPresent(this::note);
                    markPhase.rerun(marks, progress);
                }
                carryOut(plan(marks, pack -> condemned.contains(pack.id())), marks);
                return true;
            } finally {
                packs.condemn(Set.of());
            }
        }

        private CollectionPlan plan(Marks marks, Predicate<Pack> eligible) {
            CollectionPlan plan = planner.plan(marks, eligible, maxDownload - download);
            liveBytes = plan.liveBytes();
            spared += plan.spared();
            return plan;
        }

        private void carryOut(CollectionPlan plan, Marks marks) {
            progress.estimate(plan.downloadBytes());
            download += plan.downloadBytes();
            Rewriting rewriting = new Rewriting(pools, compactor, marks, this::note, pack -> retire(pack, marks));
            try {
                spared += rewriting.run(plan, options.grace().isZero() ? this::makeRoom : null, progress);
            } finally {
                reclaimed -= rewriting.writtenBytes();
                thinned += rewriting.thinnedBlocks();
            }
        }

        private void retire(Pack pack, Marks marks) {
            Instant now = ages.clock().now();
            LockState locks = LockState.stored(ledger.local());
            boolean copied = marks.liveLength(pack.id()) > 0;
            ledger.commitChangeLocally(transaction -> {
                PackRows.update(
                        transaction,
                        pack.id(),
                        record ->
                                locks.withRenewals(packs.poolOf(record), record).retiredAt(now));
                OverlapMerge.forget(transaction, pack.id());
                if (copied) {
                    CopiedPacks.add(transaction, pack.id());
                }
            });
            recipes.remove(pack.id());
            reclaimed += (long) pack.length() * pack.holders();
            dropped += copied ? 0 : 1;
            rewritten += copied ? 1 : 0;
        }

        private void makeRoom() {
            ledger.flush();
            sweep.emptyRetired(progress);
        }

        private synchronized void note(String problem) {
            if (problems.size() < MAX_PROBLEMS) {
                problems.add(problem);
            }
        }
    }
}
