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
import strew.store.clouds.TrackedCloud;
import strew.store.jobs.Plant;
import strew.store.journal.log.ArchivedJournal;
import strew.store.journal.log.JournalHealth;
import strew.store.pack.PackId;
import strew.store.pack.PackRows;
import strew.store.pool.Pool;

/// One scrub: the packs on each cloud, the spool, the journal and the keys, then repair, then what is beyond it.
public final class Scrub {
    private static final Key CURSOR = Table.SETTING.key().with("scrub");

    /// Where the next deep scrub begins, as a fraction of the way through the packs' ids.
    @StoredRecord(version = 1)
    record Cursor(double at) {}

    private final Plant plant;
    private final Repair repair;
    private final Maintenance.ScrubOptions options;
    private final Progress progress;
    private final List<String> unchecked = new ArrayList<>();
    private long damaged;
    private long unrepaired;
    private long bytesRead;

    public Scrub(Plant plant, Repair repair, Maintenance.ScrubOptions options, Progress progress) {
        if (!(options.deepFraction() >= 0 && options.deepFraction() <= 1)) {
            throw StoreException.refused("The fraction to read must be from 0 to 1, not %s.", options.deepFraction());
        }
        this.plant = plant;
        this.repair = repair;
        this.options = options;
        this.progress = progress;
    }

    /// What reading every blob would download.
    public static long fullDownload(Plant plant) {
        return PackRows.tallies(plant.ledger().local()).stream()
                .mapToLong(tally -> {
                    Pool pool = plant.names().pools().withId(tally.pool());
                    return tally.bytes()
                            * Long.bitCount(tally.held()
                                    & pool.mask(
                                            i -> !pool.clouds().get(i).config().local()));
                })
                .sum();
    }

    public Maintenance.ScrubReport run(Consumer<Maintenance.LostObject> lost) {
        plant.clouds().probeAllPatiently();
        if (options.repair()) {
            plant.ledger().awaitWritable();
        }
        progress.estimate((long) (fullDownload(plant) * options.deepFraction()));
        long packs = auditClouds();
        checkSpools();
        checkJournalAndKeys();
        if (options.repair()) {
            progress.estimate(repair.estimate());
            repair.run(true, progress);
            unrepaired += missingBlobs(plant.ledger().local(), true);
        } else {
            unrepaired = damaged;
        }
        long lostObjects = anyPackBroken() ? surveyLosses(lost) : 0;
        return new Maintenance.ScrubReport(packs, bytesRead, damaged, unrepaired, unchecked, lostObjects);
    }

    private long auditClouds() {
        double from = Objects.requireNonNullElse(plant.ledger().local().read(CURSOR, Cursor.class), new Cursor(0))
                .at();
        Predicate<PackId> deep = id -> ((id.high() >>> 11) * 0x1p-53 - from + 1) % 1 < options.deepFraction();
        try (Snapshot catalog = plant.ledger().localSnapshot()) {
            damaged += missingBlobs(catalog, false);
            List<PackRows.Tally> tallies = PackRows.tallies(catalog);
            long blobs = tallies.stream()
                    .mapToLong(tally -> tally.livePacks() * Long.bitCount(tally.held()))
                    .sum();
            AtomicLong done = new AtomicLong();
            for (TrackedCloud cloud : plant.clouds().all()) {
                CloudAudit audit = new CloudAudit(plant, cloud);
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
            plant.ledger()
                    .commitChangeLocally(
                            transaction -> transaction.put(CURSOR, new Cursor((from + options.deepFraction()) % 1)));
            return tallies.stream().mapToLong(PackRows.Tally::livePacks).sum();
        }
    }

    /// What their clouds lack has been counted already.
    private void checkSpools() {
        progress.step("checking the spool", 0, 0);
        try {
            SpoolDrainer.verifyAll(plant);
        } catch (StoreException e) {
            unchecked.add(e.getMessage());
        }
    }

    private void checkJournalAndKeys() {
        progress.step("checking the journal", 0, 0);
        // A read-only gateway's journal ends where it was recovered, and the writer may have checkpointed it since.
        if (plant.ledger().readOnly()) {
            return;
        }
        JournalHealth journal = plant.ledger().maintenance().check(options.deepFraction() > 0, options.repair());
        damaged += journal.damaged();
        unrepaired += journal.left();
        for (TrackedCloud cloud : plant.clouds().up()) {
            tryOn(
                    cloud,
                    () -> damaged += plant.keys().check(cloud, options.repair() ? plant.ledger()::ensureLease : null));
            tryOn(cloud, () -> ArchivedJournal.on(cloud).ifPresent(unchecked::add));
        }
    }

    /// Blobs that the catalog knows to be missing. A pack with fewer than k left is for the survey of losses to judge.
    private long missingBlobs(View catalog, boolean mendableOnly) {
        long missing = 0;
        for (PackRows.Tally tally : PackRows.tallies(catalog)) {
            Pool pool = plant.names().pools().withId(tally.pool());
            int holders = Long.bitCount(tally.held());
            missing += mendableOnly && holders < pool.k() ? 0 : tally.livePacks() * (pool.n() - holders);
        }
        return missing;
    }

    private boolean anyPackBroken() {
        View catalog = plant.ledger().local();
        return plant.indexer().run(progress) > 0 || missingBlobs(catalog, false) != missingBlobs(catalog, true);
    }

    private long surveyLosses(Consumer<Maintenance.LostObject> lost) {
        AtomicLong count = new AtomicLong();
        try {
            new LossSurvey(plant, options.repair()).run(lost.andThen(_ -> count.incrementAndGet()), progress);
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
