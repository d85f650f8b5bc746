package strew.store.history;

import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import strew.store.Actor;
import strew.store.Progress;
import strew.store.RecoveryReport;
import strew.store.StoreException;
import strew.store.access.PastAccounts;
import strew.store.admin.AuditLog;
import strew.store.admin.Goal;
import strew.store.admin.Outcome;
import strew.store.catalog.Key;
import strew.store.catalog.Snapshot;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.journal.Ledger;
import strew.store.objects.ObjectRows;
import strew.store.objects.RemovedRows;
import strew.store.objects.UploadExpiry;
import strew.store.objects.Versions;
import strew.store.pool.Pools;
import strew.store.usage.StoreClock;

/// Brings a store that has just been recovered back to a past time. Its changes are ordinary ones, so what they
/// displace enters history, and they can be undone in turn. A run that was cut short is finished by the next.
public final class PastStore {
    private static final Key UNFINISHED = Table.SETTING.key().with("recovering");
    public static final String ACTOR = "recovery";

    /// A run that has begun to change the store, and has not ended.
    @StoredRecord(version = 1)
    record Unfinished(long began, long at) {}

    private final Ledger ledger;
    private final StoreClock clock;
    private final Pools pools;
    private final Versions.Factory versions;
    private final UploadExpiry uploads;
    private final AuditLog audit;

    public PastStore(
            Ledger ledger,
            StoreClock clock,
            Pools pools,
            Versions.Factory versions,
            UploadExpiry uploads,
            AuditLog audit) {
        this.ledger = ledger;
        this.clock = clock;
        this.pools = pools;
        this.versions = versions;
        this.uploads = uploads;
        this.audit = audit;
    }

    /// Tells once of a run that was cut short.
    public Optional<String> takeWarning() {
        Unfinished run = ledger.local().read(UNFINISHED, Unfinished.class);
        if (run == null) {
            return Optional.empty();
        }
        if (!ledger.readOnly()) {
            ledger.commitChange(transaction -> transaction.delete(UNFINISHED));
        }
        Instant at = Instant.ofEpochMilli(run.at());
        return Optional.of(("A recovery to a past time was cut short, so only part of the store is as it was then."
                        + " Finish it with --at %s, or undo it with --at %s.")
                .formatted(at, clock.corrected(Instant.ofEpochMilli(run.began()))));
    }

    /// Nothing else may be changing the catalog.
    public RecoveryReport.Past restore(Instant at, Consumer<String> warnings, Progress progress) {
        RecoveryCommits commits = new RecoveryCommits(ledger, ledger.readOnly());
        if (commits.readOnly()) {
            new Horizon(clock).require(ledger.local(), at);
            RecoveryReport.Past report = Actor.as(ACTOR, () -> apply(commits, at, clock.now(), warnings, progress));
            commits.run(transaction -> transaction.delete(UNFINISHED));
            ledger.showLocalChanges();
            return report;
        }
        try {
            new Horizon(clock).require(ledger.local(), at);
        } catch (StoreException e) {
            // A collection has run since the check that came before the fence.
            throw StoreException.refused("%s The store's gateway has been stopped: recover again.", e.getMessage());
        }
        AuditLog.Change entry = audit.begin(
                ACTOR, "store.recover", "{\"at\":\"%s\"}".formatted(at), Goal.of(Goal.Kind.MAINTENANCE, ""));
        long began = ledger.commit(transaction -> {
            Unfinished earlier = transaction.read(UNFINISHED, Unfinished.class);
            long first = earlier == null ? clock.now().toEpochMilli() : earlier.began();
            transaction.put(UNFINISHED, new Unfinished(first, at.toEpochMilli()));
            return first;
        });
        RecoveryReport.Past report;
        try {
            report = Actor.as(
                    ACTOR, () -> apply(commits, at, clock.corrected(Instant.ofEpochMilli(began)), warnings, progress));
        } catch (StoreException e) {
            throw new StoreException(
                    e.reason(),
                    e.getMessage() + " Part of the store may be back at %s: run the recovery again.".formatted(at),
                    e);
        }
        ledger.commitChange(transaction -> transaction.delete(UNFINISHED));
        var _ = entry.end(Outcome.DONE);
        ledger.flush();
        return report;
    }

    private RecoveryReport.Past apply(
            RecoveryCommits commits, Instant at, Instant began, Consumer<String> warnings, Progress progress) {
        Moment moment = new Moment(clock, at);
        long total = ledger.local().tally(ObjectRows.COUNT) + ledger.local().tally(RemovedRows.COUNT);
        AtomicLong done = new AtomicLong();
        progress.step("restoring users and settings", 0, 0);
        long aborted = uploads.abortAll();
        try (Snapshot source = ledger.localSnapshot()) {
            PastRows past = new PastRows(source, moment);
            // Users go first, so that what comes back is wrapped under keys that the later ones never had.
            PastAccounts accounts = new PastAccounts(past, commits::run);
            accounts.restore()
                    .forEach(user -> warnings.accept(
                            "User %s has lost a kit that would give more than they had then.".formatted(user)));
            PastBuckets buckets = new PastBuckets(
                    commits,
                    clock,
                    pools,
                    versions,
                    source,
                    past,
                    moment,
                    () -> progress.step("restoring versions", Math.min(total, done.incrementAndGet()), total));
            buckets.restore();
            buckets.warnings().stream().distinct().forEach(warnings);
            return new RecoveryReport.Past(
                    began,
                    buckets.counts().restored(),
                    buckets.counts().removed(),
                    buckets.restored(),
                    buckets.removed(),
                    aborted,
                    accounts.revivedKeys(),
                    accounts.revivedTokens());
        }
    }
}
