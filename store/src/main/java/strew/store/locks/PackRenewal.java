package strew.store.locks;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.PeekingIterator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobVersion;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.CloudSet;
import strew.store.clouds.Fanout;
import strew.store.clouds.StoredBlob;
import strew.store.clouds.TrackedCloud;
import strew.store.clouds.VersionListings;
import strew.store.config.SafetyTimings;
import strew.store.journal.Ledger;
import strew.store.keys.Keyring;
import strew.store.pack.LockBacklog;
import strew.store.pack.LockState;
import strew.store.pack.Pack;
import strew.store.pack.PackBlob;
import strew.store.pack.PackId;
import strew.store.pack.PackRows;
import strew.store.pack.Packs;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;
import strew.store.runtime.Prefetcher;

/// Extends the locks of one cloud's blobs of the live packs: a pass in order of id each generation, and the backlog.
final class PackRenewal {
    private static final Key CURSORS = Table.SETTING.key().with("locks/cursor/");
    private static final Duration SLICE = Duration.ofMinutes(5);
    private static final int BATCH = 256;
    private static final int WIDTH = 16;

    /// The last pack that a pass has dealt with. The other fields tell which pass.
    @StoredRecord(version = 1)
    record Cursor(long since, long target, PackId last) {}

    /// A blob to renew, with the versions that may be it if its record names none.
    private record Job(PackBlob blob, List<BlobVersion> candidates) {}

    /// With neither `locked` nor `failure`, the cloud has lost the blob.
    private record Outcome(
            PackBlob blob,
            @Nullable StoredBlob locked,
            @Nullable StoreException failure) {}

    private final Host host;
    private final Ledger ledger;
    private final Keyring keyring;
    private final MemoryBudget budget;
    private final Packs packs;
    private final TrackedCloud cloud;
    /// Read beside a pass that meets blobs from before the cloud had locks.
    private @Nullable PeekingIterator<BlobVersion> listing;

    PackRenewal(Host host, Ledger ledger, Keyring keyring, MemoryBudget budget, Packs packs, TrackedCloud cloud) {
        this.host = host;
        this.ledger = ledger;
        this.keyring = keyring;
        this.budget = budget;
        this.packs = packs;
        this.cloud = cloud;
    }

    /// Works for a few minutes at most, and gives whether there is more to do.
    boolean step() {
        if (cloud.lockPeriod() == null) {
            dropBacklog();
            return false;
        }
        Due due = Due.of(ledger.local(), cloud);
        if (due == null || !cloud.up() || CloudRecord.isRebuilding(ledger.local(), cloud.name())) {
            return false;
        }
        long began = host.nanoTime();
        boolean more = false;
        try {
            more = pass(due, began) || drainBacklog(due, began);
            return more;
        } finally {
            listing = more ? listing : null;
        }
    }

    private boolean pass(Due due, long began) {
        LockState.OfCloud state = due.state();
        if (state.packs() >= due.date()) {
            return false;
        }
        ledger.awaitWritable();
        Cursor cursor = ledger.local().read(cursorKey(), Cursor.class);
        // A pass that is a generation behind is still worth finishing, but not one whose date no longer keeps the
        // promise.
        if (cursor == null
                || cursor.since() != state.since()
                || cursor.target() != state.target()
                || state.target() < cloud.now().toEpochMilli() + state.lockMillis()) {
            cursor = null;
            listing = null;
            ledger.commitChangeLocally(transaction -> {
                due.update(transaction, now -> now.withPacks(due.date(), now.packs()));
                transaction.delete(cursorKey());
            });
        }
        long target = cursor == null ? due.date() : cursor.target();
        Iterable<Pack> rest =
                cursor == null ? PackRows.all(ledger.local()) : PackRows.after(ledger.local(), cursor.last());
        for (List<Pack> batch : Iterables.partition(rest, BATCH)) {
            if (host.passed(began, SLICE)) {
                return true;
            }
            renewBatch(
                    due,
                    batch,
                    new Cursor(state.since(), target, batch.getLast().id()));
        }
        ledger.commitChangeLocally(transaction -> {
            due.update(transaction, now -> now.withPacks(now.target(), Math.min(now.target(), target)));
            transaction.delete(cursorKey());
        });
        return target < due.date();
    }

    /// A blob that fails goes into the backlog, so that it does not hold up those after it.
    private void renewBatch(Due due, List<Pack> batch, Cursor next) {
        List<Job> jobs = batch.stream()
                .map(pack -> needingRenewal(pack, next.target()))
                .filter(Objects::nonNull)
                .map(blob -> new Job(blob, blob.version() == null ? blob.candidates(listing()) : List.of()))
                .toList();
        List<Outcome> outcomes = renewAll(due, jobs);
        ledger.commitChangeLocally(transaction -> {
            for (Outcome outcome : outcomes) {
                PackBlob blob = outcome.blob();
                StoredBlob locked = outcome.locked();
                if (outcome.failure() != null) {
                    long reached = Math.max(due.state().packs(), blob.recorded().lockedUntil());
                    LockBacklog.add(
                            transaction,
                            cloud.name(),
                            new LockBacklog.Entry(blob.pack().id(), reached));
                } else if (locked != null && !Objects.equals(locked.version(), blob.version())) {
                    record(transaction, blob, locked);
                }
            }
            transaction.put(cursorKey(), next);
        });
    }

    /// Fails at the end if any blob did.
    private boolean drainBacklog(Due due, long began) {
        StoreException failure = null;
        for (List<LockBacklog.Entry> batch : Iterables.partition(LockBacklog.of(ledger.local(), cloud.name()), BATCH)) {
            if (host.passed(began, SLICE)) {
                return true;
            }
            List<Job> jobs = batch.stream()
                    .map(LockBacklog.Entry::pack)
                    .distinct()
                    .map(id -> needingRenewal(packs.live(id), due.date()))
                    .filter(Objects::nonNull)
                    .map(blob -> new Job(blob, List.of()))
                    .toList();
            List<Outcome> outcomes = renewAll(due, jobs);
            ledger.commitChangeLocally(transaction -> settle(transaction, due, batch, outcomes));
            failure = Iterables.getFirst(failures(outcomes), failure);
        }
        if (failure != null) {
            throw failure;
        }
        return false;
    }

    private void settle(Transaction transaction, Due due, List<LockBacklog.Entry> batch, List<Outcome> outcomes) {
        Map<PackId, Outcome> byPack =
                Maps.uniqueIndex(outcomes, outcome -> outcome.blob().pack().id());
        for (LockBacklog.Entry entry : batch) {
            Outcome outcome = byPack.get(entry.pack());
            if (outcome != null && outcome.locked() != null) {
                record(transaction, outcome.blob(), outcome.locked());
            }
            // By the record, since repair may have written the blob again meanwhile.
            if (needingRenewal(PackRows.find(transaction, entry.pack()), due.date()) == null) {
                LockBacklog.remove(transaction, cloud.name(), entry);
            }
        }
    }

    private void dropBacklog() {
        if (cloud.versioned()) {
            for (List<LockBacklog.Entry> batch :
                    Iterables.partition(LockBacklog.of(ledger.local(), cloud.name()), BATCH)) {
                ledger.commitChangeLocally(
                        transaction -> batch.forEach(entry -> LockBacklog.remove(transaction, cloud.name(), entry)));
            }
        }
    }

    private @Nullable PackBlob needingRenewal(@Nullable Pack pack, long date) {
        PackBlob blob = pack != null && pack.live() ? packs.heldOn(cloud, pack) : null;
        return blob != null && blob.recorded().lockedUntil() < date ? blob : null;
    }

    /// Unless the record has changed since `blob` was read.
    private void record(Transaction transaction, PackBlob blob, StoredBlob locked) {
        PackRows.update(
                transaction,
                blob.pack().id(),
                now -> now.heldBy(blob.share())
                                && Objects.equals(now.blobs().get(blob.share()).versionId(), blob.version())
                        ? now.with(blob.share(), locked)
                        : now);
    }

    /// Fails if so many blobs do that the cloud itself must be the cause.
    private List<Outcome> renewAll(Due due, List<Job> jobs) {
        List<Outcome> outcomes = new ArrayList<>();
        Prefetcher.forEach(host, jobs, WIDTH, job -> renew(due, job), outcomes::add);
        List<StoreException> failures = failures(outcomes);
        if (failures.size() > BATCH / 2 || (!failures.isEmpty() && !cloud.up())) {
            throw failures.getFirst();
        }
        return outcomes;
    }

    private static List<StoreException> failures(List<Outcome> outcomes) {
        return outcomes.stream().map(Outcome::failure).filter(Objects::nonNull).toList();
    }

    private Outcome renew(Due due, Job job) {
        PackBlob blob = job.blob();
        try {
            String version = blob.version();
            if (version != null && extendIfThere(due, blob, version)) {
                return new Outcome(blob, new StoredBlob(blob.recorded().checksum(), version, due.date()), null);
            }
            BlobVersion found =
                    identify(blob, job.candidates().isEmpty() ? cloud.await(blob::candidates) : job.candidates());
            if (found == null) {
                confirmLost(blob);
                return new Outcome(blob, null, null);
            }
            due.extend(blob.name(), found.version());
            return new Outcome(blob, new StoredBlob(blob.as(found).checksum(), found.version(), due.date()), null);
        } catch (StoreException e) {
            return new Outcome(blob, null, e);
        }
    }

    private static boolean extendIfThere(Due due, PackBlob blob, String version) {
        try {
            due.extend(blob.name(), version);
            return true;
        } catch (StoreException e) {
            if (Fanout.meansDamage(e.getCause())) {
                return false;
            }
            throw e;
        }
    }

    private @Nullable BlobVersion identify(PackBlob blob, List<BlobVersion> candidates) {
        for (BlobVersion version : candidates) {
            if (blob.hasChecksumOf(version)) {
                return version;
            }
            try (var _ = budget.reserve(blob.pack().length())) {
                if (blob.matches(keyring, version)) {
                    return version;
                }
            }
        }
        return null;
    }

    /// Only the blob itself is evidence, since a listing may lag. Repair then writes it again, with a lock.
    private void confirmLost(PackBlob blob) {
        try (var _ = budget.reserve(blob.pack().length())) {
            if (blob.verified(keyring) != null) {
                throw new StoreException(
                        StoreException.Reason.UNAVAILABLE,
                        "Cloud %s lists no version of %s.".formatted(cloud.name(), blob.name()));
            }
        }
        CompletableFuture<Boolean> up = cloud.probe();
        if (!host.join(up, SafetyTimings.CLOUD_PROBE_LIMIT.multipliedBy(2), "cloud " + cloud.name())) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE,
                    CloudSet.describeDown(List.of(cloud)).strip());
        }
        if (packs.live(blob.pack().id()) != null) {
            packs.markMissing(blob.pack(), blob.share());
        }
    }

    private PeekingIterator<BlobVersion> listing() {
        if (listing == null) {
            listing = VersionListings.stream(cloud, PackId.PREFIX);
        }
        return listing;
    }

    private Key cursorKey() {
        return CURSORS.with(cloud.name());
    }
}
