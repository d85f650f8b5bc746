package strew.store.pack;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.catalog.Records;
import strew.store.catalog.Transaction;
import strew.store.clouds.StoredBlob;
import strew.store.clouds.TrackedCloud;
import strew.store.cluster.Cluster;
import strew.store.config.PoolConfig;
import strew.store.journal.Ledger;
import strew.store.pool.Pool;
import strew.store.pool.Pools;
import strew.store.runtime.Activity;
import strew.store.runtime.Host;

/// What reads, writes and maintenance share about packs: their records, and which are being written or collected.
public final class Packs {
    /// The name under which gateways ask each other to drain their spools.
    public static final String DRAIN_SPOOL = "tend the spool";

    private static final Logger LOG = LoggerFactory.getLogger(Packs.class);

    private final Host host;
    private final Ledger ledger;
    private final Cluster cluster;
    private final Pools pools;
    private final Spool spool;
    private final Set<String> wantingSpare;
    private final Activity puts;
    private final Set<PackId> uploading = ConcurrentHashMap.newKeySet();

    private volatile Runnable onDegraded = () -> {};

    public Packs(Host host, Ledger ledger, Cluster cluster, Pools pools, Spool spool, List<PoolConfig> configured) {
        this.pools = pools;
        this.spool = spool;
        this.wantingSpare = configured.stream()
                .filter(PoolConfig::wantsSpare)
                .map(PoolConfig::name)
                .collect(Collectors.toSet());
        this.cluster = cluster;
        this.host = host;
        this.ledger = ledger;
        this.puts = new Activity(host);
    }

    /// The uploads of blobs whose outcome is not in the catalog yet.
    public Activity puts() {
        return puts;
    }

    public Spool spool() {
        return spool;
    }

    public Pool poolOf(Pack pack) {
        return pools.withId(pack.pool());
    }

    public Pool poolOf(PackRows.Tally tally) {
        return pools.withId(tally.pool());
    }

    /// Has every gateway look through its spool soon, for blobs that are no longer needed.
    public void drainSpoolsSoon() {
        cluster.nudge(DRAIN_SPOOL);
    }

    /// Whether a write to the pool is refused unless its packs have more than k blobs, the spool's included.
    public boolean wantsSpare(Pool pool) {
        return wantingSpare.contains(pool.name());
    }

    /// Whether a write may count on a pack instead of storing its chunks: it can be read now, and has a spare blob.
    /// A blob on a cloud that is down is a spare, since an outage is no evidence of loss.
    ///
    /// @param trusted the clouds that are up, and whose blobs the catalog is right about
    public boolean isDependable(Pool pool, Pack pack, long trusted) {
        if (Long.bitCount(pack.held() & trusted) < pool.k()) {
            return false;
        }
        return !wantsSpare(pool)
                || Long.bitCount(pack.held() & (trusted | ~pool.upMask())) > pool.k()
                || spool.clouds(pack) != 0;
    }

    /// Whether the clouds that are up hold more than k of a pack's blobs, or the pool asks for no more.
    public boolean hasSpareCloud(Pool pool, Pack pack) {
        return !wantsSpare(pool) || Long.bitCount(pack.held() & pool.upMask()) > pool.k();
    }

    /// Fails if work that can wait for a cloud would use up the room that clients' writes need meanwhile.
    public void requireRoomForMaintenance(Pool pool) {
        if (spool.used() > spool.limit() / 2 && wantsSpare(pool) && writableClouds(pool) <= pool.k()) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE,
                    pool.needs(pool.k() + 1) + " for this to go on: half of the spool is kept for clients' writes.");
        }
    }

    /// Leaves out full clouds, which count as up.
    public static int writableClouds(Pool pool) {
        return Long.bitCount(pool.mask(i -> pool.clouds().get(i).problem() == null));
    }

    /// The pack's present record, unless collection has retired it.
    public @Nullable Pack live(PackId id) {
        Pack pack = PackRows.find(ledger.local(), id);
        return pack != null && pack.live() ? pack : null;
    }

    /// A pack's record, and whether collection has condemned it.
    record Standing(Pack pack, boolean condemned) {}

    Optional<Standing> standing(PackId id) {
        // In this order, because a pack is retired before it stops being condemned.
        List<byte @Nullable []> rows = ledger.local().getAll(List.of(CondemnedPacks.key(id), PackRows.key(id)));
        boolean doomed = rows.getFirst() != null && cluster.isHeld(Cluster.Role.PACKS);
        byte[] record =
                rows.getFirst() == null ? rows.getLast() : ledger.local().get(PackRows.key(id));
        return Optional.ofNullable(record)
                .map(bytes -> Records.decode(bytes, Pack.class))
                .filter(Pack::live)
                .map(pack -> new Standing(pack, doomed));
    }

    /// New writes no longer deduplicate against these packs, and do again against any others.
    public void condemn(Set<PackId> packs) {
        CondemnedPacks.replace(cluster.catalog(), packs);
    }

    /// Whether a blob of this name is part of the store, or this gateway may yet make it so.
    public boolean claimed(PackId id) {
        // In this order, because an upload ends after its record is in.
        return uploading.contains(id) || PackRows.find(ledger.local(), id) != null;
    }

    public boolean isUploading(PackId id) {
        return uploading.contains(id);
    }

    Activity.Ticket uploading(PackId id) {
        uploading.add(id);
        Activity.Ticket put = puts.begin();
        return () -> {
            uploading.remove(id);
            put.close();
        };
    }

    public void whenDegraded(Runnable listener) {
        onDegraded = listener;
    }

    void add(Pack pack, List<DispersedChunk> blocks) {
        ledger.commitChangeLocally(transaction -> {
            transaction.prefetch(List.of(PackRows.key(pack.id()), LockState.KEY));
            PackRows.add(transaction, pack);
            noteShortLocks(transaction, pack, pack.held());
            ChunkIndex.add(transaction, pack, blocks);
        });
        if (!pack.whole()) {
            onDegraded.run();
        }
    }

    /// Records that a cloud's blob is missing or wrong, unless the whole cloud is: an outage is no evidence of loss.
    void reportBad(Pool pool, Pack pack, int share) {
        TrackedCloud cloud = pool.clouds().get(share);
        // A reader may be slower than collection, and miss a blob that was rightly deleted.
        if (standing(pack.id()).filter(now -> now.pack().heldBy(share)).isEmpty()) {
            return;
        }
        CompletableFuture<Boolean> up = cloud.probe();
        if (host.await(up, Duration.ofSeconds(1)) && up.resultNow()) {
            try {
                markMissing(pack, share);
                LOG.warn(
                        "Cloud {} has lost or altered {}, which will be repaired.",
                        cloud.name(),
                        pack.id().name());
            } catch (StoreException e) {
                LOG.debug("Cannot record the damage.", e); // The read goes on, and the next scrub finds it again.
            }
        }
    }

    public void markMissing(Pack pack, int share) {
        ledger.commitChangeLocally(transaction -> {
            PackRows.update(transaction, pack.id(), current -> current.without(share));
            if (pack.live()) {
                UnneededLosses.forget(transaction);
            }
        });
        onDegraded.run();
    }

    public void markHeld(Pack pack, int share, StoredBlob stored) {
        ledger.commitChangeLocally(transaction -> {
            PackRows.update(transaction, pack.id(), current -> current.with(share, stored));
            noteShortLocks(transaction, pack.with(share, stored), 1L << share);
        });
    }

    private void noteShortLocks(Transaction transaction, Pack pack, long shares) {
        LockState state = LockState.stored(transaction);
        for (int share = 0; share < pack.blobs().size() && !state.clouds().isEmpty(); share++) {
            if ((shares >>> share & 1) != 0) {
                String cloud = poolOf(pack).clouds().get(share).name();
                LockBacklog.addIfShort(
                        transaction,
                        state,
                        cloud,
                        pack.id(),
                        pack.blobs().get(share).lockedUntil());
            }
        }
    }

    /// The cloud's blob of a pack, or null unless it is believed to hold one.
    public @Nullable PackBlob heldOn(TrackedCloud cloud, Pack pack) {
        int share = poolOf(pack).clouds().indexOf(cloud);
        return share >= 0 && pack.heldBy(share) ? new PackBlob(cloud, pack, share) : null;
    }
}
