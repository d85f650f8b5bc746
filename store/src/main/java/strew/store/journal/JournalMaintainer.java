package strew.store.journal;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.BlobInfo;
import strew.store.StoreException;
import strew.store.clouds.CloudSet;
import strew.store.clouds.Listings;
import strew.store.clouds.TrackedCloud;
import strew.store.journal.log.Chain;
import strew.store.journal.log.CheckpointManifest;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalHealth;
import strew.store.journal.log.JournalListing;
import strew.store.journal.log.JournalRepair;
import strew.store.journal.log.JournalStart;
import strew.store.journal.log.Lease;
import strew.store.journal.log.Position;
import strew.store.runtime.Backoff;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;
import strew.store.runtime.Prefetcher;

/// Maintains the journal: writes checkpoints, fills the gaps that outages leave, and deletes what is old.
final class JournalMaintainer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JournalMaintainer.class);
    private static final Duration REST = Duration.ofHours(1);
    private static final Duration RETRY = Duration.ofSeconds(30);
    private static final Duration ROOM_WAIT = Duration.ofSeconds(20);
    private static final int WIDTH = 8;
    // Few enough segments that a cloud's reserve holds them, and the checkpoint that frees their room.
    private static final long LEAST_DEBT_WHEN_FULL = 6L * Shipper.SEGMENT_COST;

    private final Host host;
    private final JournalClouds clouds;
    private final Outbox outbox;
    private final Shipper shipper;
    private final Supplier<ReadView> durable;
    private final long leastDebt;
    private final Loop loop;
    private final Lock working = new ReentrantLock();
    private final AtomicBoolean checkWanted = new AtomicBoolean(true);
    private final AtomicReference<CompletableFuture<Void>> nextTry = new AtomicReference<>(new CompletableFuture<>());
    private final Backoff checkpointRetry = new Backoff(RETRY, REST);
    private volatile @Nullable Long nextCheckpointNanos;
    private volatile boolean awaitingLease = true;
    private volatile boolean resting = true;

    /// A checkpoint stops being due once it is written, but frees no room until the old blobs have been deleted.
    private volatile boolean checkpointing;

    JournalMaintainer(
            Host host,
            JournalClouds clouds,
            Outbox outbox,
            Shipper shipper,
            Supplier<ReadView> durable,
            long leastDebt) {
        this.host = host;
        this.clouds = clouds;
        this.outbox = outbox;
        this.shipper = shipper;
        this.durable = durable;
        this.leastDebt = leastDebt;
        this.loop = new Loop(host, "journal keeper", this::step);
    }

    void start() {
        clouds.whenGapLeft(() -> {
            if (!checkWanted.getAndSet(true)) {
                loop.wake();
            }
        });
        loop.start();
    }

    /// A cloud is back, and may have missed something.
    void checkSoon() {
        checkWanted.set(true);
        resting = true;
        loop.wake();
    }

    void wakeIfDue() {
        if (awaitingLease || (resting && checkpointDue())) {
            loop.wake();
        }
    }

    /// On full clouds, waits for a checkpoint that is due. Or else a burst of deletes would take the room that it
    /// needs.
    void awaitRoom() {
        CompletableFuture<Void> tried = nextTry.get();
        if (!awaitingLease && clouds.full() && (checkpointing || checkpointDue())) {
            loop.wake();
            host.await(tried, ROOM_WAIT);
        }
    }

    /// A checkpoint costs no more than the segments that it replaces, so its cost follows the changes.
    private boolean checkpointDue() {
        JournalState state = outbox.state();
        Long next = nextCheckpointNanos;
        long least = clouds.anyFull() ? Math.min(leastDebt, LEAST_DEBT_WHEN_FULL) : leastDebt;
        return state.debt() >= Math.max(least, state.checkpointBytes())
                && (next == null || host.passed(next, Duration.ZERO));
    }

    private Duration step() {
        try {
            if (shipper.lease() == null || shipper.stopped() != null) {
                return REST;
            }
            awaitingLease = false;
            resting = false;
            if (checkpointDue()) {
                checkpointing = true;
                tryCheckpoint();
            }
        } finally {
            checkpointing = false;
            nextTry.getAndSet(new CompletableFuture<>()).complete(null);
        }
        boolean whole = false;
        try {
            // While a cloud is down every segment leaves a gap, so check once, when it returns.
            whole = !checkWanted.getAndSet(clouds.all().stream().anyMatch(cloud -> !cloud.up()))
                    || check(false, true).left() == 0;
        } finally {
            if (!whole) {
                checkWanted.set(true);
            }
        }
        resting = true;
        return whole ? REST : RETRY;
    }

    private void tryCheckpoint() {
        try {
            checkpoint(true);
            checkpointRetry.reset();
        } catch (StoreException e) {
            LOG.warn(
                    "A checkpoint of the journal failed, and will be tried again. {}",
                    outbox.explain(e).getMessage());
            nextCheckpointNanos =
                    host.nanoTime() + checkpointRetry.afterFailure().toNanos();
        }
    }

    /// Writes a checkpoint now, and deletes what it replaces.
    ///
    /// @param mustDelete whether to fail if a delete does
    void checkpoint(boolean mustDelete) {
        working.lock();
        try {
            requireNonNull(shipper.lease()).reseal();
            writeCheckpoint(mustDelete);
        } finally {
            working.unlock();
        }
    }

    /// Compares the clouds' copies of the journal, and with `repair` writes what is missing.
    JournalHealth check(boolean deep, boolean repair) {
        working.lock();
        try {
            Lease lease = shipper.lease();
            int oldMarkers = repair && lease != null ? lease.finishReseal() : 0;
            Position end = shipper.link().position();
            JournalListing journalListing =
                    deep ? JournalListing.whole(clouds) : new JournalListing(clouds, clouds.all());
            Chain chain = Chain.to(end, journalListing);
            List<JournalRepair.Outcome> outcomes = chain == null
                    ? List.of()
                    : new JournalRepair(host, clouds, journalListing).run(chain, deep, repair);
            int unlisted = CloudSet.namesUp(clouds.all()).size()
                    - journalListing.listings().size();
            int damaged =
                    outcomes.stream().mapToInt(JournalRepair.Outcome::damaged).sum();
            int left = outcomes.stream().mapToInt(JournalRepair.Outcome::left).sum() + Math.max(0, unlisted);
            if (chain == null
                    || outcomes.stream().anyMatch(outcome -> outcome.holders().isEmpty())) {
                // No cloud has some link of the chain, but the catalog has all that it held.
                if (repair) {
                    writeCheckpoint(true);
                }
                return new JournalHealth(damaged + 1, repair ? Math.max(0, unlisted) + oldMarkers : left + 1);
            }
            if (repair && outcomes.stream().allMatch(outcome -> clouds.quorum().test(outcome.holders()))) {
                deleteBefore(chain.manifest().link().position(), chain.manifestName(), journalListing);
            }
            return new JournalHealth(damaged, left + oldMarkers);
        } finally {
            working.unlock();
        }
    }

    /// As [Chain#export], with no checkpoint in between.
    void export(BiConsumer<String, byte[]> sink) {
        working.lock();
        try {
            Chain.export(host, clouds, outbox.state().head().position(), sink);
        } finally {
            working.unlock();
        }
    }

    private void writeCheckpoint(boolean mustDelete) {
        JournalState began = outbox.state();
        try (ReadView state = durable.get()) {
            String name = Checkpoints.newName(host, state.link().position());
            long bytes;
            try {
                bytes = Checkpoints.write(clouds, name, state);
            } catch (StoreException e) {
                abandon(name);
                throw e;
            }
            outbox.update(current -> current.checkpointed(began, bytes));
            try {
                deleteBefore(state.link().position(), name, new JournalListing(clouds, clouds.all()));
            } catch (StoreException e) {
                if (mustDelete) {
                    throw e;
                }
                checkSoon();
            }
        }
    }

    /// Deletes a failed checkpoint's parts. Otherwise each try would leave some on the clouds that still have room.
    private void abandon(String manifestName) {
        String stem = manifestName.replace(CheckpointManifest.SUFFIX, ".");
        for (TrackedCloud cloud : clouds.all()) {
            try {
                // Backwards, so that the manifest goes first.
                for (BlobInfo blob : cloud.await(backend -> Listings.all(backend, CheckpointManifest.PREFIX))
                        .reversed()) {
                    if (blob.name().startsWith(stem)) {
                        requireNonNull(shipper.lease()).deleter().delete(cloud, blob.name());
                    }
                }
            } catch (StoreException e) {
                LOG.debug("The next checkpoint deletes what is left of this one.", e);
            }
        }
    }

    /// Deletes the segments up to a checkpoint that is on a quorum, and every checkpoint before it or beside it.
    private void deleteBefore(Position checkpoint, String manifestName, JournalListing journalListing) {
        Lease lease = requireNonNull(shipper.lease());
        String kept = manifestName.replace(CheckpointManifest.SUFFIX, ".");
        journalListing.listings().forEach((cloud, listing) -> {
            // A cloud keeps its own history until it has the checkpoint: it may one day be all that there is.
            if (!manifestName.isEmpty() && !listing.containsKey(manifestName)) {
                return;
            }
            List<String> old = listing.keySet().stream()
                    .filter(name -> !name.startsWith(kept))
                    .filter(name -> Optional.ofNullable(JournalListing.positionOf(name))
                            .filter(at -> !at.follows(checkpoint))
                            .isPresent())
                    .toList();
            Prefetcher.forEach(
                    host,
                    old,
                    WIDTH,
                    name -> {
                        lease.deleter().hide(cloud, name);
                        return name;
                    },
                    _ -> {});
            lease.deleteEarlierMarkers(cloud);
            if (cloud.versioned() && !manifestName.isEmpty()) {
                JournalStart.move(cloud, checkpoint, lease.deleter());
            }
        });
    }

    @Override
    public void close() {
        loop.close();
    }
}
