package strew.store.collect;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import strew.cloud.BlobInfo;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.clouds.Listings;
import strew.store.clouds.TrackedCloud;
import strew.store.jobs.Plant;
import strew.store.journal.ReadView;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pack.PackRows;
import strew.store.pool.Pool;
import strew.store.repair.SpoolDrainer;
import strew.store.runtime.Prefetcher;

/// Deletes from the clouds: the blobs of retired packs, and blobs that the catalog does not know.
final class BlobSweep {
    private static final int WIDTH = 8;
    private static final int SUSPECTS_AT_ONCE = 1000;

    private final Plant plant;
    private final Duration grace;
    private final boolean dryRun;
    private final Consumer<String> problems;
    private final AtomicLong deleted = new AtomicLong();
    private final AtomicLong waiting = new AtomicLong();

    BlobSweep(Plant plant, Maintenance.CollectOptions options, Consumer<String> problems) {
        this.plant = plant;
        this.grace = options.grace();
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
            SpoolDrainer.wakeAll(plant);
        }
        // A blob goes only once the journal on the clouds has let go of it.
        try (ReadView state = plant.ledger().durable()) {
            AtomicLong done = new AtomicLong();
            Iterable<Pack> retired = Iterables.filter(PackRows.all(state.view()), pack -> !pack.live());
            Prefetcher.forEach(
                    plant.host(),
                    retired,
                    WIDTH,
                    this::deleteRetired,
                    _ -> progress.step("deleting packs", done.incrementAndGet(), 0));
        }
        for (TrackedCloud cloud : plant.clouds().up()) {
            progress.step("looking for stray blobs on cloud " + cloud.name(), 0, 0);
            try {
                Iterable<BlobInfo> strays =
                        Iterables.filter(() -> Listings.stream(cloud, PackId.PREFIX), this::isStray);
                for (List<BlobInfo> suspects : Iterables.partition(strays, SUSPECTS_AT_ONCE)) {
                    plant.inProgress().awaitOthersUploads();
                    // A shared catalog may have forgotten a pack that the journal has not.
                    plant.ledger().durable().close();
                    Prefetcher.forEach(
                            plant.host(),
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
    void emptyRetired() {
        try (ReadView state = plant.ledger().durable()) {
            Iterable<Pack> retired =
                    Iterables.filter(PackRows.all(state.view()), pack -> !pack.live() && pack.holders() > 0);
            Prefetcher.forEach(plant.host(), retired, WIDTH, this::deleteBlobs, _ -> {});
        }
        waiting.set(0);
    }

    private boolean deleteRetired(Pack pack) {
        boolean gone = deleteBlobs(pack);
        if (gone && !dryRun) {
            plant.ledger().commitChangeLocally(transaction -> {
                PackRows.remove(transaction, pack.id());
                CopiedPacks.remove(transaction, pack.id());
            });
            plant.ages().forget(ageName(pack), Instant.ofEpochMilli(pack.retired()));
        }
        return gone;
    }

    private static String ageName(Pack pack) {
        return "retired " + pack.id().name();
    }

    /// Tells whether no cloud holds one any more.
    private boolean deleteBlobs(Pack pack) {
        Pool pool = plant.poolOf(pack);
        boolean due = pastGrace(ageName(pack), Instant.ofEpochMilli(pack.retired()));
        boolean gone = due;
        for (int share = 0; share < pool.n(); share++) {
            // From every cloud, since a put that failed may have landed.
            boolean removed = due && delete(pool.clouds().get(share), pack.id().name());
            gone &= removed;
            if (pack.heldBy(share)) {
                (removed ? deleted : waiting).addAndGet(pack.length());
                if (removed && !dryRun) {
                    int emptied = share;
                    plant.ledger()
                            .commitChangeLocally(transaction ->
                                    PackRows.update(transaction, pack.id(), now -> now.without(emptied)));
                }
            }
        }
        return gone;
    }

    private boolean isStray(BlobInfo blob) {
        PackId id = PackId.parse(blob.name());
        return id != null
                && (dryRun || id.epoch() <= plant.ledger().awaitWritable())
                && !plant.packs().claimed(id)
                && plant.ledger().readForClient(state -> PackRows.find(state, id) == null);
    }

    private boolean deleteStray(TrackedCloud cloud, BlobInfo blob) {
        boolean removed = pastGrace(cloud.name() + " " + blob.name(), blob.modified()) && delete(cloud, blob.name());
        (removed ? deleted : waiting).addAndGet(blob.length());
        return removed;
    }

    private boolean pastGrace(String name, Instant since) {
        return grace.isZero() || plant.ages().passed(name, since, grace);
    }

    private boolean delete(TrackedCloud cloud, String name) {
        if (dryRun || !cloud.up()) {
            return cloud.up();
        }
        plant.ledger().ensureLease();
        try {
            cloud.delete(name);
            return true;
        } catch (StoreException e) {
            problems.accept(e.getMessage());
            return false;
        }
    }
}
