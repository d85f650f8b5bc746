package strew.store.locks;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Streams;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.BlobVersion;
import strew.store.StoreException;
import strew.store.catalog.Transaction;
import strew.store.clouds.CloudSet;
import strew.store.clouds.StoreMarker;
import strew.store.clouds.TrackedCloud;
import strew.store.clouds.VersionListings;
import strew.store.journal.Ledger;
import strew.store.journal.log.EpochMarker;
import strew.store.keys.Escrow;
import strew.store.keys.RecoveryKey;
import strew.store.pack.LockState;
import strew.store.pack.Packs;
import strew.store.runtime.Backoff;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;
import strew.store.runtime.Prefetcher;
import strew.store.setup.KeyringManager;

/// Renews the provider locks, once a generation, on the gateway that ships the journal.
///
/// The journal gets a fresh checkpoint, which frees the older segments. Every other blob's lock is extended.
public final class LockRenewal {
    public static final String NAME = "lock renewal";
    private static final Logger LOG = LoggerFactory.getLogger(LockRenewal.class);
    private static final Duration REST = Duration.ofMinutes(1);
    private static final Duration LONGEST_RETRY = Duration.ofMinutes(30);
    private static final List<String> EXTENDED =
            List.of(StoreMarker.NAME, RecoveryKey.KEYRING_PREFIX, Escrow.PREFIX, EpochMarker.PREFIX);
    private static final int MOST_EXTENDED = 100;

    private final Host host;
    private final Ledger ledger;
    private final CloudSet clouds;
    private final KeyringManager keys;
    private final Part journal;
    private final ListMultimap<TrackedCloud, Part> byCloud = LinkedListMultimap.create();
    private final Lock running = new ReentrantLock();

    public LockRenewal(
            Host host, Ledger ledger, CloudSet clouds, KeyringManager keys, MemoryBudget budget, Packs packs) {
        this.host = host;
        this.ledger = ledger;
        this.clouds = clouds;
        this.keys = keys;
        this.journal = new Part("the journal", this::renewJournal);
        for (TrackedCloud cloud : clouds.all()) {
            PackRenewal ofPacks = new PackRenewal(host, ledger, keys.keyring(), budget, packs, cloud);
            byCloud.put(cloud, new Part("the keys on cloud " + cloud.name(), () -> renewKeys(cloud)));
            byCloud.put(cloud, new Part("the packs on cloud " + cloud.name(), ofPacks::step));
        }
    }

    public Duration step() {
        return ledger.stopped() == null && round(false) ? Duration.ZERO : REST;
    }

    /// Does all that is due on the clouds that are up, and gives a sentence for each part that failed.
    public List<String> finish() {
        boolean more = round(true);
        while (more) {
            more = round(false);
        }
        ledger.flush();
        return problemsOf(byCloud.values());
    }

    /// Why the last tries for a cloud failed, if they were made on this gateway.
    public List<String> problems(TrackedCloud cloud) {
        return problemsOf(byCloud.get(cloud));
    }

    private List<String> problemsOf(Collection<Part> parts) {
        return Stream.concat(Stream.of(journal), parts.stream())
                .map(part -> part.problem)
                .filter(Objects::nonNull)
                .toList();
    }

    /// Gives whether there is more to do at once.
    private boolean round(boolean retryNow) {
        running.lock();
        try {
            adoptConfiguration();
            if (clouds.all().stream().noneMatch(TrackedCloud::versioned)) {
                return false;
            }
            // First, since a checkpoint also frees the markers of earlier epochs.
            journal.run(retryNow);
            List<Boolean> more = new ArrayList<>();
            Prefetcher.forEach(host, byCloud.values(), byCloud.size(), part -> part.run(retryNow), more::add);
            return more.contains(true);
        } finally {
            running.unlock();
        }
    }

    private void adoptConfiguration() {
        LockState.markVersioned(ledger.local(), clouds.all());
        Transaction trial = new Transaction(ledger.local());
        LockState.adopt(trial, clouds.all());
        if (trial.batch().size() > 0) {
            ledger.commitChangeLocally(transaction -> LockState.adopt(transaction, clouds.all()));
        }
    }

    /// A cloud that is down needs no checkpoint of its own: whatever it takes later is locked as it arrives.
    private boolean renewJournal() {
        List<Due> due = clouds.all().stream()
                .map(cloud -> Due.of(ledger.local(), cloud))
                .filter(Objects::nonNull)
                .filter(each -> each.cloud().config().journal() && each.state().journal() < each.date())
                .toList();
        if (!due.isEmpty()) {
            ledger.flush(); // So that no segment from the last generation follows the checkpoint.
            ledger.maintenance().checkpointForLocks();
            ledger.commitChangeLocally(transaction ->
                    due.forEach(each -> each.update(transaction, state -> state.withJournal(each.date()))));
        }
        return false;
    }

    private boolean renewKeys(TrackedCloud cloud) {
        Due due = Due.of(ledger.local(), cloud);
        if (due != null && due.state().keys() < due.date() && cloud.up()) {
            // Only the latest versions are extended, so those must be the true ones.
            StoreMarker.uncover(cloud, keys.keyring().sealer(), ledger::ensureLease);
            keys.check(cloud, ledger::ensureLease);
            EXTENDED.forEach(prefix -> extendLatest(due, prefix));
            ledger.commitChangeLocally(transaction -> due.update(transaction, state -> state.withKeys(due.date())));
        }
        return false;
    }

    private void extendLatest(Due due, String prefix) {
        TrackedCloud cloud = due.cloud();
        // Made-up names must not crowd out those that a rescue needs.
        Set<String> needed = keys.blobNames(cloud);
        AtomicLong others = new AtomicLong();
        List<BlobVersion> latest = Streams.stream(VersionListings.stream(cloud, prefix))
                .filter(version -> version.latest() && !version.marker())
                .filter(version -> prefix.endsWith("/") || version.name().equals(prefix))
                .filter(version -> needed.contains(version.name()) || others.incrementAndGet() <= MOST_EXTENDED)
                .toList();
        // An empty listing may be false. A new cloud gets its epoch's marker later, and locked as it arrives.
        boolean expected = prefix.equals(StoreMarker.NAME)
                || needed.stream().anyMatch(name -> name.startsWith(prefix))
                || (prefix.equals(EpochMarker.PREFIX)
                        && cloud.config().journal()
                        && due.state().keys() > 0);
        if (latest.isEmpty() && expected) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE,
                    "Cloud %s lists no version of %s.".formatted(cloud.name(), prefix));
        }
        latest.forEach(version -> due.extend(version.name(), version.version()));
    }

    /// Work that waits by itself after a failure, so that it holds up no other.
    private final class Part {
        private final String what;
        private final BooleanSupplier work;
        private final Backoff retry = new Backoff(REST.dividedBy(2), LONGEST_RETRY);
        private volatile @Nullable String problem;
        private long retryAt;

        /// `work` gives whether there is more to do at once.
        Part(String what, BooleanSupplier work) {
            this.what = what;
            this.work = work;
        }

        boolean run(boolean retryNow) {
            if (problem != null && !retryNow && !host.passed(retryAt, Duration.ZERO)) {
                return false;
            }
            try {
                boolean more = work.getAsBoolean();
                problem = null;
                retry.reset();
                return more;
            } catch (StoreException e) {
                String failure = "Renewing the locks of %s failed. %s".formatted(what, e.getMessage());
                if (!failure.equals(problem) && !Thread.currentThread().isInterrupted()) {
                    LOG.warn("{}", failure);
                }
                problem = failure;
                retryAt = host.nanoTime() + retry.afterFailure().toNanos();
                return false;
            }
        }
    }
}
