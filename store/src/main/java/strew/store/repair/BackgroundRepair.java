package strew.store.repair;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.clouds.CloudSet;
import strew.store.cluster.Cluster;
import strew.store.journal.Ledger;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalQuorum;
import strew.store.pack.Indexer;
import strew.store.runtime.Backoff;
import strew.store.runtime.Host;
import strew.store.setup.KeyringManager;

/// Repairs automatically what an outage, a crash or a new configuration has left incomplete.
public final class BackgroundRepair {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundRepair.class);
    private static final String JOURNAL_MOVED = "journal moved";
    private static final Duration REST = Duration.ofMinutes(10);
    private static final Duration BETWEEN_ROUNDS = Duration.ofSeconds(1);

    /// Runs a repair as a job that the operator can see.
    public interface Logged {
        void apply(Function<Progress, Maintenance.RepairReport> repair);
    }

    private final Host host;
    private final Ledger ledger;
    private final Cluster cluster;
    private final CloudSet clouds;
    private final KeyringManager keys;
    private final Indexer indexer;
    private final Repair repair;
    private final JournalClouds journal;
    private final JournalQuorum configured;
    private final Runnable finishReplacements;
    private final Logged logged;
    private final AtomicBoolean keysUnchecked = new AtomicBoolean(true);
    private final AtomicReference<CompletableFuture<Void>> cloudReturned =
            new AtomicReference<>(new CompletableFuture<>());
    private final Backoff retry = new Backoff(Duration.ofSeconds(5), REST);

    public BackgroundRepair(
            Host host,
            Ledger ledger,
            Cluster cluster,
            CloudSet clouds,
            KeyringManager keys,
            Indexer indexer,
            Repair repair,
            JournalClouds journal,
            JournalQuorum configured,
            Runnable finishReplacements,
            Logged logged) {
        this.host = host;
        this.ledger = ledger;
        this.cluster = cluster;
        this.clouds = clouds;
        this.keys = keys;
        this.indexer = indexer;
        this.repair = repair;
        this.journal = journal;
        this.configured = configured;
        this.finishReplacements = finishReplacements;
        this.logged = logged;
        cluster.whenNudged(JOURNAL_MOVED, () -> {
            if (configured.equals(JournalQuorum.stored(ledger.local()))) {
                journal.use(configured);
            }
        });
    }

    public void cloudReturned() {
        keysUnchecked.set(true);
        cloudReturned.get().complete(null);
    }

    public Duration step() {
        CompletableFuture<Void> returned = new CompletableFuture<>();
        cloudReturned.set(returned);
        if (tryAll()) {
            retry.reset();
            host.sleep(BETWEEN_ROUNDS); // Every write during an outage wakes this.
            return REST;
        }
        // A failed try may have cost downloads, so only a cloud's return cuts the wait short.
        host.await(returned, retry.afterFailure());
        return Duration.ZERO;
    }

    private boolean tryAll() {
        List<BooleanSupplier> tasks = new ArrayList<>();
        tasks.add(() -> indexer.run(Progress.NONE) == 0);
        if (!ledger.readOnly()) {
            tasks.addAll(List.of(this::moveJournal, this::checkKeys, () -> {
                finishReplacements.run();
                return repairPacks();
            }));
        }
        boolean done = true;
        for (BooleanSupplier task : tasks) {
            try {
                done &= task.getAsBoolean();
            } catch (StoreException e) {
                LOG.debug("Background repair is put off.", e);
                done = false;
            }
        }
        return done;
    }

    /// Tells whether all is written that could be. A try at packs that are lost already gets no place among the jobs.
    private boolean repairPacks() {
        if (!repair.anyRebuildable()) {
            return repair.run(false, Progress.NONE).missing() == 0;
        }
        var done = new AtomicBoolean();
        logged.apply(job -> {
            Maintenance.RepairReport tried = repair.run(false, job);
            done.set(tried.missing() == 0);
            return new Maintenance.RepairReport(tried.rebuilt(), repair.lackingBlobs());
        });
        return done.get();
    }

    /// Once the new clouds have a checkpoint, the old ones are no longer needed.
    private boolean moveJournal() {
        if (!journal.quorum().equals(configured)) {
            ledger.awaitWritable();
            ledger.maintenance().checkpoint();
            ledger.commitChange(configured::store);
            journal.use(configured);
            cluster.nudge(JOURNAL_MOVED);
            LOG.info("The journal now needs {}.", configured.describe());
        }
        return true;
    }

    private boolean checkKeys() {
        if (keysUnchecked.getAndSet(false)) {
            try {
                keys.tend(ledger, clouds.up());
            } catch (RuntimeException e) {
                keysUnchecked.set(true);
                throw e;
            }
        }
        return true;
    }
}
