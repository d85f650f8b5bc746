package strew.store.purge;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.access.AuditErasure;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.collect.Collector;
import strew.store.history.HistoryExpiry;
import strew.store.journal.Ledger;
import strew.store.journal.log.JournalClouds;
import strew.store.publish.Publisher;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;

/// A collection that erases: afterwards no cloud holds a byte or a name of what was deleted before it began, but for
/// what its report names. It may be killed at any point, and run again.
public final class Purge {
    private static final int WIDTH = 8;

    private final Host host;
    private final Ledger ledger;
    private final CloudSet clouds;
    private final JournalClouds journal;
    private final HistoryExpiry history;
    private final Collector collector;
    private final Publisher publisher;
    private final LocalCopies localCopies;

    public Purge(
            Host host,
            Ledger ledger,
            CloudSet clouds,
            JournalClouds journal,
            HistoryExpiry history,
            Collector collector,
            Publisher publisher,
            LocalCopies localCopies) {
        this.host = host;
        this.ledger = ledger;
        this.clouds = clouds;
        this.journal = journal;
        this.history = history;
        this.collector = collector;
        this.publisher = publisher;
        this.localCopies = localCopies;
    }

    /// The caller holds the lock on the packs.
    public Maintenance.CollectReport run(Maintenance.CollectOptions options, Progress progress) {
        long began = host.nanoTime();
        // A cloud that returns halfway has missed some of the steps.
        Set<TrackedCloud> down = new HashSet<>(clouds.all());
        clouds.up().forEach(down::remove);
        if (!options.dryRun()) {
            ledger.awaitWritable();
            history.forgetUnfinishedRewinds(progress);
        }
        return collector.purge(options, progress, () -> {
            List<String> left = new ArrayList<>();
            if (!options.dryRun()) {
                eraseAllButPacks(began, left::add, progress);
            }
            for (TrackedCloud cloud : clouds.all()) {
                if (down.contains(cloud) || !cloud.up()) {
                    left.add("Cloud %s %s down, so deleted data and names may remain there."
                            .formatted(cloud.name(), cloud.up() ? "was" : "is"));
                } else if (cloud.markerCovered()) {
                    left.add(
                            "Cloud %s has been tampered with, so its old versions stay until `strew scrub --repair` has run."
                                    .formatted(cloud.name()));
                } else if (options.dryRun() && cloud.config().lock() != null) {
                    left.add("Cloud %s keeps what is deleted until its locks end.".formatted(cloud.name()));
                }
            }
            return left;
        });
    }

    private void eraseAllButPacks(long began, Consumer<String> left, Progress progress) {
        attempt("The audit log may still hold deleted names.", left, () -> new AuditErasure(ledger).run(progress));
        progress.step("erasing the gateways' own copies", 0, 0);
        attempt("A gateway's disk may still hold deleted data.", left, localCopies::erase);
        attempt("What was published may still show deleted objects.", left, () -> {
            Publisher.Outcome outcome = publisher.refresh(false, progress);
            outcome.warnings().forEach(left);
        });
        progress.step("replacing the journal", 0, 0);
        attempt("The journal may still hold deleted names.", left, () -> {
            OldJournal old = OldJournal.replace(ledger);
            for (TrackedCloud cloud : clouds.up()) {
                String risk = "Cloud %s may still hold deleted names.".formatted(cloud.name());
                attempt(risk, left, () -> {
                    if (!erase(old, cloud)) {
                        left.accept(risk + " It has not taken the journal's new checkpoint.");
                    }
                    ledger.deleter().deleteUnfinished(cloud, host.since(began));
                });
            }
        });
    }

    /// The journal clears its own clouds. One that has left it keeps what it had, until this.
    private boolean erase(OldJournal old, TrackedCloud cloud) {
        List<String> blobs = old.on(cloud);
        if (journal.quorum().includes(cloud.name())) {
            return blobs.isEmpty();
        }
        Prefetcher.forEach(
                host,
                blobs,
                WIDTH,
                blob -> {
                    ledger.deleter().delete(cloud, blob);
                    return blob;
                },
                _ -> {});
        return true;
    }

    /// One step's failure does not hold the others back.
    private static void attempt(String risk, Consumer<String> left, Runnable step) {
        try {
            step.run();
        } catch (StoreException e) {
            left.accept(risk + " " + e.getMessage());
        }
    }
}
