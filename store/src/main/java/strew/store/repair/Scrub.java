package strew.store.repair;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Snapshot;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.View;
import strew.store.clouds.CloudSet;
import strew.store.clouds.StoreMarker;
import strew.store.clouds.TrackedCloud;
import strew.store.journal.Ledger;
import strew.store.journal.log.ArchivedJournal;
import strew.store.journal.log.JournalHealth;
import strew.store.pack.Indexer;
import strew.store.pack.PackId;
import strew.store.pack.PackRows;
import strew.store.pack.Packs;
import strew.store.pack.UnneededLosses;
import strew.store.pool.Pool;
import strew.store.runtime.Host;
import strew.store.setup.KeyringManager;

/// Checks the packs on each cloud, the spool, the journal and the keys. Then repairs, and finds what is lost.
public final class Scrub {
    private static final Key CURSOR = Table.SETTING.key().with("scrub");

    /// Where the next deep scrub of a cloud begins, as a fraction of the way through the packs' ids. Format 1 has one
    /// for all.
    @StoredRecord(version = 1)
    record Cursor(double at) {}

    private final Host host;
    private final Ledger ledger;
    private final CloudSet clouds;
    private final KeyringManager keys;
    private final Packs packs;
    private final Indexer indexer;
    private final CloudAudit cloudAudit;
    private final SpoolDrainer spools;
    private final Repair repair;
    private final LossSurvey lossSurvey;

    public Scrub(
            Host host,
            Ledger ledger,
            CloudSet clouds,
            KeyringManager keys,
            Packs packs,
            Indexer indexer,
            CloudAudit cloudAudit,
            SpoolDrainer spools,
            Repair repair,
            LossSurvey lossSurvey) {
        this.host = host;
        this.ledger = ledger;
        this.clouds = clouds;
        this.keys = keys;
        this.packs = packs;
        this.indexer = indexer;
        this.cloudAudit = cloudAudit;
        this.spools = spools;
        this.repair = repair;
        this.lossSurvey = lossSurvey;
    }

    /// Plans to read `fraction` of every cloud, or less where that would exceed `budget`.
    public DeepReads plan(double fraction, double budget) {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw StoreException.refused("The fraction to read must be from 0 to 1, not %s.", fraction);
        }
        Map<String, Long> stored = new HashMap<>();
        for (PackRows.Tally tally : PackRows.tallies(ledger.local())) {
            List<TrackedCloud> holders = packs.poolOf(tally).clouds();
            for (int i = 0; i < holders.size(); i++) {
                stored.merge(holders.get(i).name(), tally.bytes() * (tally.held() >>> i & 1), Long::sum);
            }
        }
        return DeepReads.within(budget, fraction, Lists.transform(clouds.all(), TrackedCloud::config), stored);
    }

    public Maintenance.ScrubReport run(
            DeepReads deep, boolean repairing, Consumer<Maintenance.LostObject> lost, Progress progress) {
        return new Run(deep, repairing, progress).run(lost);
    }

    /// One scrub, and what it has found so far.
    private final class Run {
        private final DeepReads deep;
        private final boolean repairing;
        private final Progress progress;
        private final List<String> unchecked = new ArrayList<>();
        private final Map<Key, Cursor> moved = new LinkedHashMap<>();
        private long checked;
        private long lostObjects;
        private long damaged;
        private long unrepaired;
        private long bytesRead;

        Run(DeepReads deep, boolean repairing, Progress progress) {
            this.deep = deep;
            this.repairing = repairing;
            this.progress = progress;
        }

        Maintenance.ScrubReport run(Consumer<Maintenance.LostObject> lost) {
            clouds.probeAllPatiently();
            if (repairing) {
                ledger.awaitWritable();
            }
            progress.estimate(deep.download());
            auditClouds();
            checkSpools();
            checkJournalAndKeys();
            tell(0, 0);
            if (repairing) {
                progress.estimate(repair.estimate());
                repair.run(true, progress);
            }
            if (anyPackBroken()) {
                surveyLosses(lost);
            }
            unrepaired = repairing ? unrepaired + missingBlobs(ledger.local(), lostObjects == 0) : damaged;
            if (unchecked.isEmpty()) {
                ledger.commitChangeLocally(transaction -> LastScrub.note(transaction, host.now()));
            }
            return new Maintenance.ScrubReport(checked, bytesRead, damaged, unrepaired, unchecked, lostObjects);
        }

        /// Says what has been found, with a cloud's audit that is under way, in case the scrub does not end.
        private void tell(long moreDamaged, long moreBytes) {
            long all = damaged + moreDamaged;
            progress.found(new Maintenance.ScrubReport(
                    checked, bytesRead + moreBytes, all, all, List.copyOf(unchecked), lostObjects));
        }

        private void auditClouds() {
            try (Snapshot catalog = ledger.localSnapshot()) {
                damaged += missingBlobs(catalog, UnneededLosses.hold(catalog));
                List<PackRows.Tally> tallies = PackRows.tallies(catalog);
                long blobs = tallies.stream()
                        .mapToLong(tally -> tally.livePacks() * Long.bitCount(tally.held()))
                        .sum();
                AtomicLong done = new AtomicLong();
                for (TrackedCloud cloud : clouds.all()) {
                    CloudAudit.Run audit = cloudAudit.of(cloud);
                    AtomicLong told = new AtomicLong();
                    Runnable tick = () -> {
                        if (told.getAndSet(audit.found()) != told.get()) {
                            tell(told.get(), audit.bytesRead());
                        }
                        progress.step("checking blobs", done.incrementAndGet(), blobs);
                    };
                    try {
                        tryOn(cloud, () -> auditNextPart(cloud, part -> audit.run(catalog, part, false, tick)));
                    } finally {
                        damaged += audit.found();
                        bytesRead += audit.bytesRead();
                        tell(0, 0);
                    }
                }
                ledger.commitChangeLocally(transaction -> moved.forEach(transaction::put));
                checked = tallies.stream().mapToLong(PackRows.Tally::livePacks).sum();
            }
        }

        /// Each audit reads the packs that follow those which the cloud's last one read.
        private void auditNextPart(TrackedCloud cloud, Consumer<Predicate<PackId>> audit) {
            Key own = CURSOR.with("/" + cloud.name());
            double from = Stream.of(own, CURSOR)
                    .flatMap(key -> Stream.ofNullable(ledger.local().read(key, Cursor.class)))
                    .mapToDouble(Cursor::at)
                    .findFirst()
                    .orElse(0);
            double fraction = deep.of(cloud.name());
            // A read-only copy takes a sample: it begins anywhere, and leaves no cloud out.
            boolean sample = ledger.readOnly() && fraction > 0;
            double start = sample ? host.random().nextDouble() : from;
            var first = new AtomicReference<PackId>();
            audit.accept(id -> ((id.high() >>> 11) * 0x1p-53 - start + 1) % 1 < fraction
                    || (sample && id.equals(first.updateAndGet(seen -> seen == null ? id : seen))));
            moved.put(own, new Cursor((from + fraction) % 1));
        }

        /// Adds nothing to the damage: a spooled blob is already counted as missing from its cloud.
        private void checkSpools() {
            progress.step("checking the spool", 0, 0);
            try {
                spools.verifyAll();
            } catch (StoreException e) {
                unchecked.add(e.getMessage());
            }
        }

        private void checkJournalAndKeys() {
            progress.step("checking the journal", 0, 0);
            // A read-only gateway's journal ends where it was recovered, and the writer may have checkpointed it since.
            if (ledger.readOnly()) {
                return;
            }
            JournalHealth journal = ledger.maintenance().check(deep.reachesEveryCloud(), repairing);
            damaged += journal.damaged();
            unrepaired += journal.left();
            for (TrackedCloud cloud : clouds.up()) {
                tryOn(cloud, () -> checkMarker(cloud));
                tryOn(cloud, () -> damaged += keys.check(cloud, repairing ? ledger::ensureLease : null));
                tryOn(cloud, () -> ArchivedJournal.on(cloud).ifPresent(unchecked::add));
            }
        }

        private void checkMarker(TrackedCloud cloud) {
            damaged += cloud.markerCovered() ? 1 : 0;
            if (repairing) {
                StoreMarker.uncover(cloud, keys.keyring().sealer(), ledger::ensureLease);
            }
        }

        /// Blobs that the catalog knows to be missing. A pack with fewer than k left is for the survey of losses to
        /// judge.
        private long missingBlobs(View catalog, boolean repairableOnly) {
            long missing = 0;
            for (PackRows.Tally tally : PackRows.tallies(catalog)) {
                Pool pool = packs.poolOf(tally);
                int holders = Long.bitCount(tally.held());
                missing += repairableOnly && holders < pool.k() ? 0 : tally.livePacks() * (pool.n() - holders);
            }
            return missing;
        }

        private boolean anyPackBroken() {
            View catalog = ledger.local();
            return indexer.run(progress) > 0 || missingBlobs(catalog, false) != missingBlobs(catalog, true);
        }

        private void surveyLosses(Consumer<Maintenance.LostObject> lost) {
            Consumer<Maintenance.LostObject> count = object -> {
                lostObjects += object.removed() ? 0 : 1;
                tell(0, 0);
            };
            try {
                lossSurvey.run(repairing, lost.andThen(count), progress);
            } catch (StoreException e) {
                if (unchecked.isEmpty() || e.reason() != StoreException.Reason.UNAVAILABLE) {
                    throw e;
                }
                unchecked.add("Until those clouds are back, nobody can tell which objects are lost.");
            }
        }

        private void tryOn(TrackedCloud cloud, Runnable check) {
            try {
                if (cloud.up()) {
                    check.run();
                } else {
                    unchecked.add("Cloud %s is down. %s".formatted(cloud.name(), cloud.problem()));
                }
            } catch (StoreException e) {
                if (!(e.getCause() instanceof IOException) && !(e.getCause() instanceof StoreException)) {
                    throw e;
                }
                unchecked.add(e.getMessage());
            }
        }
    }
}
