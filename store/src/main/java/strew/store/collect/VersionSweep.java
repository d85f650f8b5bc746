package strew.store.collect;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Longs;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobVersion;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.clouds.Fanout;
import strew.store.clouds.LockingWriter;
import strew.store.clouds.StoreMarker;
import strew.store.clouds.TrackedCloud;
import strew.store.clouds.VersionListings;
import strew.store.config.LockPeriod;
import strew.store.journal.Ledger;
import strew.store.journal.log.CheckpointManifest;
import strew.store.journal.log.EpochMarker;
import strew.store.journal.log.Segment;
import strew.store.keys.Escrow;
import strew.store.keys.RecoveryKey;
import strew.store.pack.LockState;
import strew.store.pack.LockedGarbage;
import strew.store.pack.PackBlob;
import strew.store.pack.PackRows;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;

/// One collection's deletions by version, and its count of what locks still hold.
///
/// Listings do not show locks. So the date of each lock that refuses a delete is kept in the catalog, and the version
/// costs no further call until then.
final class VersionSweep {
    private static final Key DATES = Table.LOCAL.key().with("locked versions/");
    private static final List<String> JOURNAL = List.of(Segment.PREFIX, CheckpointManifest.PREFIX);
    static final List<String> PREFIXES = ImmutableList.<String>builder()
            .add(StoreMarker.NAME, RecoveryKey.KEYRING_PREFIX, Escrow.PREFIX, EpochMarker.PREFIX)
            .addAll(JOURNAL)
            .addAll(LockingWriter.UNLOCKED_PREFIXES)
            .build();
    private static final int WIDTH = 8;
    private static final int ROWS_AT_ONCE = 1000;

    private final Host host;
    private final Ledger ledger;
    private final boolean dryRun;
    private final Map<String, LockedGarbage> locked = new ConcurrentHashMap<>();

    VersionSweep(Host host, Ledger ledger, boolean dryRun) {
        this.host = host;
        this.ledger = ledger;
        this.dryRun = dryRun;
    }

    /// On all clouds together.
    LockedGarbage locked() {
        return locked.values().stream().reduce(LockedGarbage.NONE, LockedGarbage::plus);
    }

    void countAgain() {
        locked.clear();
    }

    /// Whether a retired pack's blob is recorded as locked. If so, it is counted.
    boolean isLocked(PackBlob blob) {
        long until = blob.recorded().lockedUntil();
        boolean held = blob.version() != null && until > blob.cloud().now().toEpochMilli();
        if (held) {
            count(blob.cloud(), new LockedGarbage(blob.pack().length(), 0, until));
        }
        return held;
    }

    /// Deletes a retired pack's blob, and tells whether it could. If it is locked, its record learns the date.
    boolean deleteRetired(PackBlob blob, String version) {
        Optional<Instant> lock = ledger.deleter().deleteVersion(blob.cloud(), blob.name(), version);
        lock.map(Instant::toEpochMilli).ifPresent(until -> {
            count(blob.cloud(), new LockedGarbage(blob.pack().length(), 0, until));
            ledger.commitChangeLocally(transaction ->
                    PackRows.update(transaction, blob.pack().id(), now -> now.lockedUntil(blob.share(), until)));
        });
        return lock.isEmpty();
    }

    /// Deletes the versions that lie beside a live pack's blob, and gives their bytes.
    long deleteOthers(PackBlob blob, VersionListings.Group group) {
        String own = blob.version();
        // Without a lock on it, a blob that repair has just put and not yet recorded could be among them.
        if (own == null || blob.cloud().lockPeriod() == null) {
            return 0;
        }
        List<BlobVersion> others = group.versions().stream()
                .filter(version -> !version.version().equals(own))
                .toList();
        // In a bucket that has been copied, the recorded version is gone and another is the blob.
        boolean there = others.size() < group.versions().size() || (!group.whole() && exists(blob, own));
        return there ? bytes(deleteUnlocked(blob.cloud(), others)) : 0;
    }

    /// Deletes the `dead` versions of a name, and gives their bytes. A marker on top goes last, with nothing under it.
    long delete(TrackedCloud cloud, VersionListings.Group group, Predicate<BlobVersion> dead) {
        Map<Boolean, List<BlobVersion>> hiding = group.versions().stream()
                .collect(Collectors.partitioningBy(version -> version.latest() && version.marker()));
        List<BlobVersion> below = requireNonNull(hiding.get(false));
        List<BlobVersion> deleted = deleteUnlocked(
                cloud,
                below.stream()
                        .filter(version -> version.marker() || dead.test(version))
                        .toList());
        if (group.whole() && deleted.size() == below.size()) {
            deleteUnlocked(cloud, requireNonNull(hiding.get(true)));
        }
        return bytes(deleted);
    }

    /// Deletes the hidden and replaced versions of all but the packs, and gives their bytes.
    long deleteOldMetadata(TrackedCloud cloud) {
        if (cloud.markerCovered()) {
            return 0; // Someone else has hidden things, which may be needed.
        }
        AtomicLong deleted = new AtomicLong();
        for (String prefix : PREFIXES) {
            Iterable<VersionListings.Group> old = Iterables.filter(
                    () -> VersionListings.groups(cloud, prefix),
                    group -> (prefix.endsWith("/") || group.name().equals(prefix))
                            && group.versions().stream().anyMatch(version -> version.marker() || !version.latest()));
            LockState.OfCloud state =
                    JOURNAL.contains(prefix) ? LockState.stored(ledger.local()).of(cloud.name()) : null;
            Prefetcher.forEach(
                    host,
                    old,
                    WIDTH,
                    group -> delete(
                            cloud, group, version -> !version.latest() && !isLockedSincePut(cloud, state, version)),
                    deleted::addAndGet);
        }
        return deleted.get();
    }

    /// Saves the count for a cloud that has been swept, and forgets the dates that have passed.
    void finish(TrackedCloud cloud) {
        if (dryRun) {
            return;
        }
        long now = cloud.now().toEpochMilli();
        Iterable<Row> passed =
                Iterables.filter(ledger.local().rows(dates(cloud)), row -> Longs.fromByteArray(row.value()) <= now);
        for (List<Row> rows : Iterables.partition(passed, ROWS_AT_ONCE)) {
            ledger.commitChangeLocally(transaction -> rows.forEach(row -> transaction.delete(row.key())));
        }
        LockedGarbage found = locked.getOrDefault(cloud.name(), LockedGarbage.NONE);
        ledger.commitChangeLocally(transaction -> found.store(transaction, cloud.name()));
    }

    /// The journal's blobs are many and never renewed, so their locks are worked out from their dates, and not asked
    /// for. One that is locked is counted.
    private boolean isLockedSincePut(TrackedCloud cloud, LockState.@Nullable OfCloud state, BlobVersion version) {
        if (state == null || state.lockMillis() == 0 || version.created().toEpochMilli() < state.since()) {
            return false;
        }
        LockPeriod period = new LockPeriod(Duration.ofMillis(state.lockMillis()));
        boolean held = period.due(version.created()).isAfter(cloud.now());
        if (held) {
            count(
                    cloud,
                    new LockedGarbage(
                            0, version.length(), period.until(version.created()).toEpochMilli()));
        }
        return held;
    }

    /// Gives those that it deleted, and counts the others.
    private List<BlobVersion> deleteUnlocked(TrackedCloud cloud, List<BlobVersion> versions) {
        List<BlobVersion> deleted = new ArrayList<>();
        for (BlobVersion version : versions) {
            Key key = dates(cloud).with(version.name() + " " + version.version());
            long until = version.marker() ? 0 : ledger.local().tally(key);
            if (until <= cloud.now().toEpochMilli()) {
                until = dryRun ? 0 : tryDelete(cloud, version, key);
            }
            if (until == 0) {
                deleted.add(version);
            } else {
                count(cloud, new LockedGarbage(0, version.length(), until));
            }
        }
        return deleted;
    }

    /// Gives the end of the lock that prevented it, or 0.
    private long tryDelete(TrackedCloud cloud, BlobVersion version, Key key) {
        long until = ledger.deleter()
                .deleteVersion(cloud, version.name(), version.version())
                .map(Instant::toEpochMilli)
                .orElse(0L);
        if (until > 0) {
            ledger.commitChangeLocally(transaction -> transaction.write(key, Longs.toByteArray(until)));
        }
        return until;
    }

    private static boolean exists(PackBlob blob, String version) {
        try {
            return blob.cloud()
                    .await(backend -> backend.versions().lockedUntil(blob.name(), version))
                    .isPresent();
        } catch (StoreException e) {
            if (Fanout.meansDamage(e.getCause())) {
                return false;
            }
            throw e;
        }
    }

    private void count(TrackedCloud cloud, LockedGarbage more) {
        locked.merge(cloud.name(), more, LockedGarbage::plus);
    }

    private static long bytes(List<BlobVersion> versions) {
        return versions.stream().mapToLong(BlobVersion::length).sum();
    }

    private static Key dates(TrackedCloud cloud) {
        return DATES.with(cloud.name()).with(new byte[1]);
    }
}
