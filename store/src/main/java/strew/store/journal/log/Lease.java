package strew.store.journal.log;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.StoreException;
import strew.store.clouds.BlobDeleter;
import strew.store.clouds.Fanout;
import strew.store.clouds.TrackedCloud;
import strew.store.clouds.TransferPause;
import strew.store.config.SafetyTimings;
import strew.store.runtime.Host;
import strew.store.runtime.Task;

/// An epoch, and the right to acknowledge and delete in it.
///
/// The right lasts for a short time from the start of a check: a listing of a quorum that found no higher epoch. A new
/// writer waits that long after its marker reaches a quorum, so two writers never hold it at once.
public final class Lease {
    /// How long each step of a takeover waits for the other clouds, once a quorum has answered. Reads wait meanwhile.
    public static final Duration TAKEOVER_LINGER = Duration.ofSeconds(3);

    private static final String SUPERSEDED =
            "Another gateway has taken over this store: use that one. To take the store"
                    + " back, stop both, and run `strew recover` on this one's data directory.";
    private static final int LEAST_CHECKS = 3;
    private static final Duration PATIENCE = Duration.ofSeconds(40);
    private static final int MAX_SKIP = 1000;
    private static final Duration LONGEST_BELIEVED = Duration.ofMinutes(10);
    private static final Duration CHECK_LIMIT = Duration.ofMinutes(1);

    /// An epoch, and how long its marker says that its leases are.
    public record Terms(Epoch epoch, long millis) {
        public Duration length() {
            return Duration.ofMillis(millis);
        }
    }

    /// An epoch that is about to be taken, and the longest lease that must be waited out for it.
    public record Choice(Epoch epoch, Duration earlierLease) {}

    private record Markers(Map<Epoch, EpochMarker> opened, int highestListed) {}

    private final Host host;
    private final JournalClouds clouds;
    private final Epoch epoch;
    private final Duration length;
    private final BlobDeleter deleter = new BlobDeleter(this::ensure);
    private volatile byte[] marker;
    // The clouds that have taken the marker since it was last sealed again, or null if it never was.
    private volatile @Nullable Set<String> resealedOn;
    private volatile @Nullable LeaseStart checkBegan;
    private volatile boolean superseded;
    private Set<String> fenced = Set.of();
    private @Nullable EpochMarker previous;
    private CompletableFuture<Boolean> check = CompletableFuture.completedFuture(true);

    private Lease(Host host, JournalClouds clouds, Epoch epoch, Duration length) {
        this.host = host;
        this.clouds = clouds;
        this.epoch = epoch;
        this.length = length;
        this.marker = clouds.seal(EpochMarker.name(epoch), new EpochMarker(length.toMillis(), host.name()));
    }

    /// Takes an epoch above `floor` and all on the clouds, and waits until no earlier writer can hold a lease.
    ///
    /// @param chosen is called with the epoch before its marker is written
    public static Lease take(Host host, JournalClouds clouds, Duration length, Epoch floor, Consumer<Choice> chosen) {
        clouds.requireUp();
        Instant began = host.now();
        Fanout<Markers> markers =
                clouds.askUntil((_, backend) -> readMarkers(clouds, backend), clouds.quorum(), TAKEOVER_LINGER);
        markers.require(clouds.quorum(), clouds.needs());
        NavigableMap<Epoch, EpochMarker> seen = new TreeMap<>();
        markers.answers().values().forEach(each -> seen.putAll(each.opened()));
        int highest = highestNumber(
                clouds, markers, seen.keySet().stream().mapToInt(Epoch::number).reduce(floor.number(), Math::max));
        Lease lease = new Lease(host, clouds, Epoch.chosen(highest + 1, began, host.random()), length);
        lease.previous = seen.isEmpty() ? null : seen.lastEntry().getValue();
        Duration longest = Stream.concat(
                        Stream.of(length), seen.values().stream().map(EpochMarker::lease))
                .max(Comparator.naturalOrder())
                .orElseThrow();
        if (highest == Integer.MAX_VALUE || longest.compareTo(Comparators.max(length, LONGEST_BELIEVED)) > 0) {
            throw StoreException.refused(
                    "The clouds hold a forged epoch, with a number or a lease that no gateway would take: someone"
                            + " else has this store's key.");
        }
        chosen.accept(new Choice(lease.epoch, longest));
        lease.fenced = clouds.writeForTakeover(EpochMarker.name(lease.epoch), lease.marker);
        if (highest > 0) {
            host.sleep(SafetyTimings.takeoverWait(longest));
        }
        return lease;
    }

    public Epoch epoch() {
        return epoch;
    }

    public Terms terms() {
        return new Terms(epoch, length.toMillis());
    }

    /// Whether the epoch before this one was in format 1.
    public boolean upgrades() {
        return previous != null && previous.gateway() == null;
    }

    /// The clouds that had the marker before the wait for earlier leases.
    public Set<String> fenced() {
        return fenced;
    }

    /// Writes the marker again if its key has been retired, since the next writer must be able to read it.
    public void reseal() {
        byte[] resealed = clouds.resealed(EpochMarker.name(epoch), marker);
        if (resealed != null) {
            marker = resealed; // First, or a check meanwhile could put the old one back.
            resealedOn = Set.of();
        }
        Set<String> holders = resealedOn;
        if (holders != null && !clouds.quorum().test(holders)) {
            resealedOn = clouds.write(EpochMarker.name(epoch), marker);
        }
    }

    /// Gives the marker to the clouds that are up and missed [#reseal], and tells how many of them still lack it.
    public int finishReseal() {
        Set<String> holders = resealedOn;
        if (holders == null) {
            return 0;
        }
        List<TrackedCloud> lacking = clouds.all().stream()
                .filter(cloud -> cloud.up() && !holders.contains(cloud.name()))
                .toList();
        Set<String> taken = clouds.ask(
                        lacking,
                        (cloud, backend) -> cloud.put(backend, EpochMarker.name(epoch), BlobContent.of(marker)))
                .answered();
        resealedOn = Sets.union(holders, taken).immutableCopy();
        return lacking.size() - taken.size();
    }

    public boolean superseded() {
        return superseded;
    }

    /// How much longer it is held without another check. It is not held unless that is positive.
    public Duration left() {
        LeaseStart began = checkBegan;
        return began == null || superseded ? Duration.ZERO : began.left(host, length);
    }

    /// Starts a check if half of the lease has passed, so that it is ready by the time an upload ends.
    public void refresh() {
        if (!heldFor(length.dividedBy(2))) {
            var _ = check();
        }
    }

    /// Returns only while the lease is held.
    ///
    /// On a full link every check may outlast the lease. So after one that did, transfers pause. Those of other
    /// gateways cannot be paused, and are given time to end.
    public void ensure() {
        try (TransferPause pause = clouds.pause()) {
            long began = host.nanoTime();
            for (int checks = 0; !heldFor(length); ) {
                if (superseded) {
                    throw supersededError();
                }
                if (checks >= LEAST_CHECKS && host.passed(began, PATIENCE)) {
                    throw new StoreException(
                            StoreException.Reason.UNAVAILABLE,
                            "The clouds take longer to answer than the lease of %d ms lasts: configure a longer lease."
                                    .formatted(length.toMillis()));
                }
                if (checks == 0 || !pause.draining()) {
                    checks++;
                }
                host.join(check(), CHECK_LIMIT, "the journal's clouds");
            }
        }
    }

    public static StoreException supersededError() {
        return new StoreException(
                StoreException.Reason.UNAVAILABLE, StoreException.Detail.SUPERSEDED, SUPERSEDED, null);
    }

    /// Deletes blobs under this lease.
    public BlobDeleter deleter() {
        return deleter;
    }

    /// Deletes the markers of earlier epochs from one cloud, once it has this one's.
    public void deleteEarlierMarkers(TrackedCloud cloud) {
        List<Epoch> epochs = cloud.await(EpochMarker::list);
        for (Epoch other : epochs) {
            if (epochs.contains(epoch) && other.compareTo(epoch) < 0) {
                deleter.delete(cloud, EpochMarker.name(other));
            }
        }
    }

    private boolean heldFor(Duration time) {
        return left().compareTo(length.minus(time)) > 0;
    }

    private synchronized CompletableFuture<Boolean> check() {
        if (check.isDone()) {
            check = new Task<>(host, "lease", this::runCheck).result();
        }
        return check;
    }

    private boolean runCheck() {
        clouds.requireUp();
        LeaseStart began = LeaseStart.begin(host);
        Fanout<Boolean> checks = Fanout.first(host, clouds.all(), this::checkCloud, clouds.quorum());
        if (!superseded) {
            checks.require(clouds.quorum(), clouds.needs());
            checkBegan = began;
        }
        return true;
    }

    private boolean checkCloud(TrackedCloud cloud, Cloud queued) throws IOException {
        Cloud backend = queued.urgent();
        List<Epoch> epochs = listEpochs(backend);
        if (EpochMarker.anyAbove(epoch, clouds, backend, epochs)) {
            superseded = true;
        } else if (!epochs.contains(epoch)) {
            cloud.putAtOnce(backend, EpochMarker.name(epoch), BlobContent.of(marker));
        }
        return true;
    }

    /// Urgent calls retry only throttling, and one dropped connection should not fail the requests that wait.
    public static List<Epoch> listEpochs(Cloud urgent) throws IOException {
        try {
            return EpochMarker.list(urgent);
        } catch (CloudException e) {
            if (e.kind() != CloudException.Kind.TRANSIENT || e.throttled()) {
                throw e;
            }
            return EpochMarker.list(urgent);
        }
    }

    /// A damaged marker may be real, so its number is skipped too. One far above the rest is a cloud's invention.
    private static int highestNumber(JournalClouds clouds, Fanout<Markers> markers, int opened) {
        Map<TrackedCloud, Markers> believed =
                Maps.filterValues(markers.answers(), each -> each.highestListed() - opened <= MAX_SKIP);
        if (!clouds.quorum()
                .test(believed.keySet().stream().map(TrackedCloud::name).collect(Collectors.toSet()))) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE,
                    clouds.needs() + ", and too many list epochs that cannot be read.");
        }
        return believed.values().stream().mapToInt(Markers::highestListed).reduce(opened, Math::max);
    }

    private static Markers readMarkers(JournalClouds clouds, Cloud backend) throws IOException {
        List<Epoch> listed = EpochMarker.list(backend);
        return new Markers(
                EpochMarker.read(clouds, backend, listed),
                listed.stream().mapToInt(Epoch::number).max().orElse(0));
    }
}
