package strew.store.repair;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.BlobContent;
import strew.store.Maintenance.RepairReport;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.clouds.TrackedCloud;
import strew.store.cluster.Cluster;
import strew.store.journal.Ledger;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pack.PackReader;
import strew.store.pack.PackRows;
import strew.store.pack.Packs;
import strew.store.pack.UnneededLosses;
import strew.store.pool.Pool;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;
import strew.store.runtime.Prefetcher;

/// Writes the blobs that packs lack, each taken from the spool, or rebuilt from k others with no chunk's secret.
public final class Repair {
    private static final Logger LOG = LoggerFactory.getLogger(Repair.class);
    private static final int WIDTH = 2;
    private static final Duration TURN_POLL = Duration.ofMillis(250);
    private static final Duration RETRY_UNREPAIRABLE_AFTER = Duration.ofDays(1);

    private final Host host;
    private final Ledger ledger;
    private final Cluster cluster;
    private final MemoryBudget budget;
    private final Packs packs;
    private final PackReader packReader;
    private final Lock running = new ReentrantLock();
    // Trying a lost pack downloads what is left of it, so background repair does that seldom, or when its blobs within
    // reach have changed. The values are the clouds that held those.
    private final Cache<PackId, Long> unrepairable;

    public Repair(Host host, Ledger ledger, Cluster cluster, MemoryBudget budget, Packs packs, PackReader packReader) {
        this.host = host;
        this.ledger = ledger;
        this.cluster = cluster;
        this.budget = budget;
        this.packs = packs;
        this.packReader = packReader;
        this.unrepairable = Caffeine.newBuilder()
                .executor(Runnable::run)
                .ticker(host::nanoTime)
                .expireAfterWrite(RETRY_UNREPAIRABLE_AFTER)
                .maximumSize(100_000)
                .build();
    }

    /// How much a repair of all repairable packs would download.
    long estimate() {
        return repairable()
                .mapToLong(tally -> packs.poolOf(tally).download(tally.bytes(), tally.held()))
                .sum();
    }

    private Stream<PackRows.Tally> repairable() {
        return PackRows.tallies(ledger.local()).stream().filter(tally -> {
            long up = packs.poolOf(tally).upMask();
            return tally.livePacks() > 0
                    && (up & ~tally.held()) != 0
                    && Long.bitCount(up) >= packs.poolOf(tally).k();
        });
    }

    /// Repairs the packs that lack a blob.
    ///
    /// @param asked whether to try also those that were beyond repair the last time
    public RepairReport run(boolean asked, Progress progress) {
        if (cluster.shared()
                && repairable()
                        .anyMatch(tally -> Long.bitCount(tally.held())
                                <= packs.poolOf(tally).k())) {
            SpoolDrainer.awaitOthers(cluster); // Outside the lock, since another gateway may be asking the same.
        }
        long owedAtFirst = awaitTurn(asked, progress);
        try {
            if (asked) {
                unrepairable.invalidateAll();
            }
            long owed = owed();
            long total = Math.max(owed, owedAtFirst);
            if (owed == 0) {
                return new RepairReport(0, 0);
            }
            ledger.awaitWritable();
            Set<TrackedCloud> refusing = ConcurrentHashMap.newKeySet();
            AtomicLong written = new AtomicLong();
            AtomicLong left = new AtomicLong();
            AtomicLong tried = new AtomicLong(total - owed);
            Prefetcher.forEach(host, PackRows.degraded(ledger.local()), WIDTH, id -> repair(id, refusing), result -> {
                written.addAndGet(result.rebuilt());
                left.addAndGet(result.missing());
                progress.step("repairing packs", Math.min(total, tried.incrementAndGet()), total);
            });
            if (written.get() > 0) {
                LOG.info("Repaired {} blobs.", written.get());
                ledger.flush();
                packs.drainSpoolsSoon();
            }
            return new RepairReport(written.get(), left.get());
        } finally {
            running.unlock();
        }
    }

    /// Takes the lock. A job follows the progress of the repair that holds it, and can be cancelled meanwhile.
    ///
    /// @return the most packs that were owed while it waited
    private long awaitTurn(boolean asked, Progress progress) {
        long most = 0;
        if (!asked) {
            running.lock();
            return most;
        }
        while (!running.tryLock()) {
            long owed = owed();
            most = Math.max(most, owed);
            progress.step("repairing packs", most - owed, most);
            host.sleep(TURN_POLL);
        }
        return most;
    }

    /// How many packs lack a blob that could be written now.
    private long owed() {
        return repairable().mapToLong(PackRows.Tally::livePacks).sum();
    }

    /// Whatever the reason, but for lost packs that no object needs.
    public long lackingBlobs() {
        boolean unneeded = UnneededLosses.hold(ledger.local());
        return PackRows.tallies(ledger.local()).stream()
                .filter(tally -> !unneeded
                        || Long.bitCount(tally.held()) >= packs.poolOf(tally).k())
                .mapToLong(tally -> tally.livePacks() * (packs.poolOf(tally).n() - Long.bitCount(tally.held())))
                .sum();
    }

    /// Whether any pack that is owed has enough blobs on the clouds.
    boolean anyRebuildable() {
        return repairable()
                .anyMatch(tally ->
                        Long.bitCount(tally.held()) >= packs.poolOf(tally).k());
    }

    /// Repairs these packs alone. Clouds that take no blob are added to `refusing`, and not tried again.
    void run(List<PackId> ids, Set<TrackedCloud> refusing) {
        running.lock();
        try {
            Prefetcher.forEach(host, ids, WIDTH, id -> repair(id, refusing), _ -> {});
        } finally {
            running.unlock();
        }
    }

    private RepairReport repair(PackId id, Set<TrackedCloud> refusing) {
        Pack pack = packs.live(id);
        if (pack == null) {
            return new RepairReport(0, 0);
        }
        Pool pool = packs.poolOf(pack);
        long lacking = pool.upMask() & ~pack.held();
        List<Integer> targets = IntStream.range(0, pool.n())
                .filter(i -> (lacking >>> i & 1) != 0
                        && !refusing.contains(pool.clouds().get(i)))
                .boxed()
                .toList();
        Long heldThen = unrepairable.getIfPresent(id);
        long reachable = pack.held() & pool.upMask();
        boolean beyondRepair = heldThen != null && heldThen == reachable;
        long written = 0;
        if (!targets.isEmpty()) {
            ledger.awaitWritable();
            try (var _ = budget.reserve(packReader.rebuildBytes(pool, pack));
                    var _ = packs.puts().begin()) {
                List<Integer> toRebuild = new ArrayList<>();
                for (int share : targets) {
                    byte[] spooled = packs.spool().verified(pack, share);
                    if (spooled == null) {
                        toRebuild.add(share);
                    } else {
                        written += write(pool, pack, share, spooled, refusing) ? 1 : 0;
                    }
                }
                if (!toRebuild.isEmpty() && !beyondRepair) {
                    byte[] @Nullable [] verified = packReader.blobsToRebuildFrom(pool, pack);
                    for (int share : toRebuild) {
                        byte[] blob = packReader.rebuild(pool, pack, verified, share);
                        written += write(pool, pack, share, blob, refusing) ? 1 : 0;
                    }
                }
            } catch (StoreException e) {
                if (e.reason() == StoreException.Reason.DAMAGED) {
                    LOG.warn("Cannot repair a pack. {}", e.getMessage());
                    unrepairable.put(id, reachable);
                    beyondRepair = true;
                } else {
                    LOG.debug("Cannot repair {} now.", id.name(), e);
                }
            }
        }
        return new RepairReport(written, beyondRepair ? 0 : Long.bitCount(lacking) - written);
    }

    private boolean write(Pool pool, Pack pack, int share, byte[] bytes, Set<TrackedCloud> refusing) {
        TrackedCloud cloud = pool.clouds().get(share);
        BlobContent blob = cloud.config().tariff().classify(pack.kind(), BlobContent.of(bytes));
        try {
            packs.markHeld(
                    pack,
                    share,
                    cloud.await(
                            target -> cloud.reserve().putPack(target, pack.id().name(), blob)));
            return true;
        } catch (StoreException e) {
            // Every further try might first download k blobs for nothing.
            if (refusing.add(cloud)) {
                LOG.warn("Repair is put off. {}", e.getMessage());
            }
            return false;
        }
    }
}
