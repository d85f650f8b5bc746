package strew.store.purge;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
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
        Map<TrackedCloud, Long> timesDown = Maps.toMap(clouds.up(), TrackedCloud::timesDown);
        if (!options.dryRun()) {
            ledger.awaitWritable();
            history.forgetUnfinishedRewinds(progress);
        }
        List<String> left = new ArrayList<>();
        return collector.purge(
                options,
                progress,
                () -> {
                    if (!options.dryRun()) {
                        eraseAllButPacks(began, left::add, progress);
                    }
                },
                () -> {
                    clouds.all()
                            .forEach(cloud -> nameIfUnerased(cloud, timesDown.get(cloud), options.dryRun(), left::add));
                    return left;
                });
    }

    /// @param timesDown the cloud's count when the purge began, or null if it was down then
    private static void nameIfUnerased(
            TrackedCloud cloud, @Nullable Long timesDown, boolean dryRun, Consumer<String> left) {
        // A cloud that was away for a while has missed some of the steps.
        if (timesDown == null || timesDown != cloud.timesDown()) {
            left.accept("Cloud %s %s down, so deleted data and names may remain there."
                    .formatted(cloud.name(), cloud.up() ? "was" : "is"));
        } else if (cloud.markerCovered()) {
            left.accept(
                    "Cloud %s has been tampered with, so its old versions stay until `strew scrub --repair` has run."
                            .formatted(cloud.name()));
        } else if (dryRun && cloud.config().lock() != null) {
            left.accept("Cloud %s keeps what is deleted until its locks end.".formatted(cloud.name()));
        }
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
