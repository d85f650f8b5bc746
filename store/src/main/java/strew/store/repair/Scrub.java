package strew.store.repair;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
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
import strew.store.pool.Pool;
import strew.store.setup.KeyringManager;

/// Checks the packs on each cloud, the spool, the journal and the keys. Then repairs, and finds what is lost.
public final class Scrub {
    private static final Key CURSOR = Table.SETTING.key().with("scrub");

    /// Where the next deep scrub begins, as a fraction of the way through the packs' ids.
    @StoredRecord(version = 1)
    record Cursor(double at) {}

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
            Ledger ledger,
            CloudSet clouds,
            KeyringManager keys,
            Packs packs,
            Indexer indexer,
            CloudAudit cloudAudit,
            SpoolDrainer spools,
            Repair repair,
            LossSurvey lossSurvey) {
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

    /// What reading every blob would download.
    public long fullDownload() {
        return PackRows.tallies(ledger.local()).stream()
                .mapToLong(tally -> {
                    Pool pool = packs.poolOf(tally);
                    return tally.bytes()
                            * Long.bitCount(tally.held()
                                    & pool.mask(
                                            i -> !pool.clouds().get(i).config().local()));
                })
                .sum();
    }

    public Maintenance.ScrubReport run(
            Maintenance.ScrubOptions options, Consumer<Maintenance.LostObject> lost, Progress progress) {
        if (!(options.deepFraction() >= 0 && options.deepFraction() <= 1)) {
            throw StoreException.refused("The fraction to read must be from 0 to 1, not %s.", options.deepFraction());
        }
        return new Run(options, progress).run(lost);
    }

    /// One scrub, and what it has found so far.
    private final class Run {
        private final Maintenance.ScrubOptions options;
        private final Progress progress;
        private final List<String> unchecked = new ArrayList<>();
        private long damaged;
        private long unrepaired;
        private long bytesRead;

        Run(Maintenance.ScrubOptions options, Progress progress) {
            this.options = options;
            this.progress = progress;
        }

        Maintenance.ScrubReport run(Consumer<Maintenance.LostObject> lost) {
            clouds.probeAllPatiently();
            if (options.repair()) {
                ledger.awaitWritable();
            }
            progress.estimate((long) (fullDownload() * options.deepFraction()));
            long checked = auditClouds();
            checkSpools();
            checkJournalAndKeys();
            if (options.repair()) {
                progress.estimate(repair.estimate());
                repair.run(true, progress);
                unrepaired += missingBlobs(ledger.local(), true);
            } else {
                unrepaired = damaged;
            }
            long lostObjects = anyPackBroken() ? surveyLosses(lost) : 0;
            return new Maintenance.ScrubReport(checked, bytesRead, damaged, unrepaired, unchecked, lostObjects);
        }

        private long auditClouds() {
            double from = Objects.requireNonNullElse(ledger.local().read(CURSOR, Cursor.class), new Cursor(0))
                    .at();
            Predicate<PackId> deep = id -> ((id.high() >>> 11) * 0x1p-53 - from + 1) % 1 < options.deepFraction();
            try (Snapshot catalog = ledger.localSnapshot()) {
                damaged += missingBlobs(catalog, false);
                List<PackRows.Tally> tallies = PackRows.tallies(catalog);
                long blobs = tallies.stream()
                        .mapToLong(tally -> tally.livePacks() * Long.bitCount(tally.held()))
                        .sum();
                AtomicLong done = new AtomicLong();
                for (TrackedCloud cloud : clouds.all()) {
                    CloudAudit.Run audit = cloudAudit.of(cloud);
                    tryOn(
                            cloud,
                            () -> audit.run(
                                    catalog,
                                    deep,
                                    false,
                                    () -> progress.step("checking packs", done.incrementAndGet(), blobs)));
                    damaged += audit.found();
                    bytesRead += audit.bytesRead();
                }
                ledger.commitChangeLocally(
                        transaction -> transaction.put(CURSOR, new Cursor((from + options.deepFraction()) % 1)));
                return tallies.stream().mapToLong(PackRows.Tally::livePacks).sum();
            }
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
            JournalHealth journal = ledger.maintenance().check(options.deepFraction() > 0, options.repair());
            damaged += journal.damaged();
            unrepaired += journal.left();
            for (TrackedCloud cloud : clouds.up()) {
                tryOn(cloud, () -> checkMarker(cloud));
                tryOn(cloud, () -> damaged += keys.check(cloud, options.repair() ? ledger::ensureLease : null));
                tryOn(cloud, () -> ArchivedJournal.on(cloud).ifPresent(unchecked::add));
            }
        }

        private void checkMarker(TrackedCloud cloud) {
            damaged += cloud.markerCovered() ? 1 : 0;
            if (options.repair()) {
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

        private long surveyLosses(Consumer<Maintenance.LostObject> lost) {
            AtomicLong count = new AtomicLong();
            try {
                lossSurvey.run(
                        options.repair(), lost.andThen(object -> count.addAndGet(object.removed() ? 0 : 1)), progress);
            } catch (StoreException e) {
                if (unchecked.isEmpty() || e.reason() != StoreException.Reason.UNAVAILABLE) {
                    throw e;
                }
                unchecked.add("Until those clouds are back, nobody can tell which objects are lost.");
            }
            return count.get();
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
