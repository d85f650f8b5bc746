package strew.store.collect;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.jobs.Plant;
import strew.store.objects.BucketRecord;
import strew.store.objects.UploadRows;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pack.PackRows;
import strew.store.publish.Publisher;

/// One collection. It runs beside reads and writes, and may be killed between any two steps.
public final class Collector {
    private static final Duration WRITE_LIMIT = Duration.ofHours(1);
    private static final int ROUNDS = 3;
    private static final int MAX_PROBLEMS = 5;

    private final Plant plant;
    private final Publisher publisher;
    private final Maintenance.CollectOptions options;
    private final Duration uploadExpiry;
    private final long maxDownload;
    private final Progress progress;
    private final BlobSweep sweep;
    private final Set<String> problems = new LinkedHashSet<>();
    private long liveBytes;
    private long dropped;
    private long rewritten;
    private long spared;
    private long download;
    private long reclaimed;

    /// `maxDownload` bounds the bytes fetched from remote clouds.
    public Collector(
            Plant plant,
            Publisher publisher,
            Maintenance.CollectOptions options,
            Duration uploadExpiry,
            long maxDownload,
            Progress progress) {
        this.plant = plant;
        this.publisher = publisher;
        this.options = options;
        this.uploadExpiry = uploadExpiry;
        this.maxDownload = maxDownload;
        this.progress = progress;
        this.sweep = new BlobSweep(plant, options, this::note);
    }

    public Maintenance.CollectReport run() {
        plant.clouds().probeAll();
        long expired = 0;
        if (options.dryRun()) {
            Marks marks = Marks.take(plant, progress);
            for (Predicate<Pack> part : CollectionPlan.parts(plant, marks)) {
                CollectionPlan plan = plan(marks, part);
                dropped += plan.drop().size();
                rewritten += plan.rewrite().size();
                download += plan.downloadBytes();
                reclaimed += plan.reclaimedBytes();
            }
        } else {
            plant.ledger().awaitWritable();
            try {
                expired = expireUploads();
                // Writes that race a round cannot use its condemned packs, and so store second copies for the next.
                boolean again = true;
                for (int round = 0; round < ROUNDS && again; round++) {
                    again = round();
                }
                plant.ledger().flush();
            } catch (StoreException e) {
                if (e.reason() != StoreException.Reason.FULL) {
                    throw e;
                }
                note(e.getMessage()); // Deleting what is already dead needs no room, and may make some.
            }
        }
        if (options.dryRun() || kitsAreRedirected()) {
            sweep.run(progress);
        }
        if (!options.dryRun()) {
            plant.ledger().flush();
        }
        return new Maintenance.CollectReport(
                liveBytes,
                dropped,
                rewritten,
                spared,
                download,
                reclaimed,
                sweep.deletedBytes(),
                sweep.waitingBytes(),
                expired,
                List.copyOf(problems));
    }

    /// A kit knows only the places that were published, so no blob goes until they have been replaced.
    private boolean kitsAreRedirected() {
        var failures = publisher.refresh(true, progress).failures();
        failures.forEach((bucket, failure) ->
                note("Nothing is deleted until bucket %s is published anew, or no longer published. %s"
                        .formatted(bucket, failure.getMessage())));
        return failures.isEmpty();
    }

    private long expireUploads() {
        long expired = 0;
        for (BucketRecord bucket : BucketRecord.all(plant.ledger().local())) {
            expired += uploadExpiry.isPositive()
                    ? UploadRows.abortAll(plant.names(), bucket, (_, idle) -> idle.compareTo(uploadExpiry) > 0)
                    : 0;
        }
        return expired;
    }

    /// Gives whether another round is worth its marks.
    private boolean round() {
        Marks marks = Marks.take(plant, progress);
        long retiredBefore = dropped + rewritten;
        spared = 0;
        boolean outdated = false;
        for (Predicate<Pack> part : CollectionPlan.parts(plant, marks)) {
            if (outdated) {
                marks.retake(progress);
            }
            outdated = collect(part, marks);
        }
        boolean anyRetired = Iterables.any(PackRows.all(plant.ledger().local()), pack -> !pack.live());
        long duplicated = anyRetired || marks.ownersDiffer() ? IndexSweep.run(plant, marks, progress) : 0;
        return dropped + rewritten > retiredBefore && duplicated > liveBytes / 20;
    }

    /// Gives whether it condemned any pack.
    private boolean collect(Predicate<Pack> part, Marks marks) {
        Set<PackId> condemned = plan(marks, part).ids();
        if (condemned.isEmpty()) {
            return false;
        }
        try {
            plant.packs().condemn(condemned);
            // Those writes may be counting on chunks that the first mark found dead. Later ones cannot.
            progress.step("waiting for earlier writes", 0, 0);
            plant.inProgress().awaitEarlierWrites(WRITE_LIMIT);
            marks.retake(progress);
            carryOut(plan(marks, pack -> condemned.contains(pack.id())), marks);
            return true;
        } finally {
            plant.packs().condemn(Set.of());
        }
    }

    private CollectionPlan plan(Marks marks, Predicate<Pack> eligible) {
        CollectionPlan plan = CollectionPlan.make(plant, marks, eligible, maxDownload - download);
        liveBytes = plan.liveBytes();
        spared += plan.spared();
        return plan;
    }

    private void carryOut(CollectionPlan plan, Marks marks) {
        progress.estimate(plan.downloadBytes());
        download += plan.downloadBytes();
        Rewriting rewriting = new Rewriting(plant, marks, this::note, pack -> retire(pack, marks));
        try {
            spared += rewriting.run(plan, options.grace().isZero() ? this::makeRoom : null, progress);
        } finally {
            reclaimed -= rewriting.writtenBytes();
        }
    }

    private void retire(Pack pack, Marks marks) {
        Instant now = plant.ages().stamp();
        boolean copied = marks.liveLength(pack.id()) > 0;
        plant.ledger().commitChangeLocally(transaction -> {
            PackRows.update(transaction, pack.id(), record -> record.retiredAt(now));
            if (copied) {
                CopiedPacks.add(transaction, pack.id());
            }
        });
        plant.recipes().remove(pack.id());
        reclaimed += (long) pack.length() * pack.holders();
        dropped += copied ? 0 : 1;
        rewritten += copied ? 1 : 0;
    }

    private void makeRoom() {
        plant.ledger().flush();
        if (kitsAreRedirected()) {
            sweep.emptyRetired();
        }
    }

    private synchronized void note(String problem) {
        if (problems.size() < MAX_PROBLEMS) {
            problems.add(problem);
        }
    }
}
