package strew.store.repair;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.BlobContent;
import strew.store.StoreException;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.cluster.Cluster;
import strew.store.journal.Ledger;
import strew.store.journal.ReadView;
import strew.store.pack.Pack;
import strew.store.pack.PackReader;
import strew.store.pack.PackRows;
import strew.store.pack.Packs;
import strew.store.pack.Spool;
import strew.store.pool.Pool;
import strew.store.runtime.Backoff;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;
import strew.store.runtime.MemoryBudget;

/// Empties this gateway's spool: has its blobs placed on their clouds, and deletes those that are no longer needed.
///
/// Every gateway runs one, since only the shipper runs repair and each has its own disk.
public final class SpoolDrainer {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolDrainer.class);
    private static final String VERIFY = "verify the spool";
    private static final Duration REST = Duration.ofMinutes(10);
    private static final Duration BETWEEN_ROUNDS = Duration.ofSeconds(1);
    private static final Duration OTHERS_LIMIT = Duration.ofMinutes(10);

    private final Host host;
    private final Ledger ledger;
    private final Cluster cluster;
    private final CloudSet clouds;
    private final MemoryBudget budget;
    private final Packs packs;
    private final PackReader packReader;
    private final Repair repair;
    private final Spool spool;
    private final Loop loop;
    private final Lock running = new ReentrantLock();
    private final Backoff retry = new Backoff(Duration.ofSeconds(5), REST);
    private final AtomicReference<CompletableFuture<Void>> drainRequested =
            new AtomicReference<>(new CompletableFuture<>());

    public SpoolDrainer(
            Host host,
            Ledger ledger,
            Cluster cluster,
            CloudSet clouds,
            MemoryBudget budget,
            Packs packs,
            PackReader packReader,
            Repair repair) {
        this.host = host;
        this.ledger = ledger;
        this.cluster = cluster;
        this.clouds = clouds;
        this.budget = budget;
        this.packs = packs;
        this.packReader = packReader;
        this.repair = repair;
        this.spool = packs.spool();
        this.loop = new Loop(host, "spool drain", this::step);
    }

    /// The caller starts the loop, and closes it.
    public Loop loop() {
        spool.whenChanged(damaged -> {
            if (damaged) {
                drainNow();
            }
            loop.wake();
        });
        clouds.whenOneReturns(this::drainNow);
        cluster.whenNudged(Packs.DRAIN_SPOOL, this::drainNow);
        cluster.answer(Packs.DRAIN_SPOOL, () -> {
            if (spool.used() > 0) {
                clouds.probeAll(); // The asker may have seen a cloud return first.
                drain();
            }
            return new byte[0];
        });
        cluster.answer(VERIFY, () -> {
            verifyOwn();
            return new byte[0];
        });
        return loop;
    }

    /// Lets the other gateways place their blobs, which a repair here would have to download k others for.
    static void awaitOthers(Cluster cluster) {
        try {
            cluster.askOthers(Packs.DRAIN_SPOOL, OTHERS_LIMIT, "the other gateways' spools");
        } catch (StoreException e) {
            LOG.debug("Repair goes on without the other gateways' spools.", e);
        }
    }

    /// Checks every gateway's spooled blobs by their MACs. Each gateway rebuilds those that are wrong.
    void verifyAll() {
        verifyOwn();
        cluster.askOthers(VERIFY, OTHERS_LIMIT, "the other gateways' spools");
    }

    private void verifyOwn() {
        spool.forEachBatch(blobs -> blobs.forEach(blob -> {
            Pack pack = packs.live(blob.pack());
            if (pack != null && isNeeded(pack, blob)) {
                try (var _ = budget.reserve(pack.length())) {
                    var _ = spool.verified(pack, blob.cloud());
                }
            }
        }));
    }

    private void drainNow() {
        drainRequested.get().complete(null);
        loop.wake();
    }

    private Duration step() {
        CompletableFuture<Void> urgent = new CompletableFuture<>();
        drainRequested.set(urgent);
        try {
            if (drain()) {
                retry.reset();
                host.sleep(BETWEEN_ROUNDS);
                return REST;
            }
        } catch (StoreException e) {
            LOG.debug("The spool's maintenance is put off.", e);
        }
        // A round reads the whole spool, so an outage's writes must not each start one.
        host.await(urgent, retry.afterFailure());
        return Duration.ZERO;
    }

    /// Gives whether every blob that it found has gone.
    private boolean drain() {
        running.lock();
        try {
            AtomicBoolean emptied = new AtomicBoolean(true);
            Set<TrackedCloud> refusing = ConcurrentHashMap.newKeySet();
            spool.recount();
            spool.forEachBatch(blobs -> {
                repair.run(Lists.transform(blobs, Spool.Blob::pack), refusing);
                blobs.stream().filter(spool::isDamaged).forEach(this::rebuild);
                if (release(blobs) < blobs.size()) {
                    emptied.set(false);
                }
            });
            return emptied.get();
        } finally {
            running.unlock();
        }
    }

    /// Deletes now the blobs that no pack needs.
    public void releaseUnneeded() {
        running.lock();
        try {
            spool.forEachBatch(this::release);
        } finally {
            running.unlock();
        }
    }

    private void rebuild(Spool.Blob blob) {
        Pack pack = packs.live(blob.pack());
        if (pack == null || !isNeeded(pack, blob)) {
            return;
        }
        Pool pool = packs.poolOf(pack);
        if (Long.bitCount(pack.held() & pool.upMask()) < pool.k()) {
            return;
        }
        try (var _ = budget.reserve(packReader.rebuildBytes(pool, pack))) {
            byte[] @Nullable [] verified = packReader.blobsToRebuildFrom(pool, pack);
            spool.write(blob, BlobContent.of(packReader.rebuild(pool, pack, verified, blob.cloud())));
        } catch (StoreException e) {
            LOG.debug("Cannot rebuild the spooled blob of {} now.", pack.id().name(), e);
        }
    }

    /// Deletes the blobs that no pack needs, by the durable state of the catalog, and gives how many.
    private int release(List<Spool.Blob> blobs) {
        List<Spool.Blob> unneeded = blobs.stream().filter(this::isUnneeded).toList();
        if (unneeded.isEmpty()) {
            return 0;
        }
        ledger.ensureLease(); // A catalog that is behind the clouds lacks packs that still need their blobs.
        ledger.flush();
        try (ReadView state = ledger.durable()) {
            unneeded = unneeded.stream()
                    .filter(blob -> !isNeeded(PackRows.find(state.view(), blob.pack()), blob))
                    .toList();
        }
        unneeded.forEach(spool::delete);
        return unneeded.size();
    }

    private boolean isUnneeded(Spool.Blob blob) {
        // In this order, because an upload ends after its record is in.
        return !packs.isUploading(blob.pack()) && !isNeeded(packs.live(blob.pack()), blob);
    }

    private static boolean isNeeded(@Nullable Pack pack, Spool.Blob blob) {
        return pack != null && pack.live() && blob.cloud() < pack.blobs().size() && !pack.heldBy(blob.cloud());
    }
}
