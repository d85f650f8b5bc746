package strew.store.journal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.Cloud;
import strew.store.StoreException;
import strew.store.clouds.CloudSet;
import strew.store.clouds.Fanout;
import strew.store.clouds.TrackedCloud;
import strew.store.cluster.Cluster;
import strew.store.journal.log.Epoch;
import strew.store.journal.log.EpochMarker;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalListing;
import strew.store.journal.log.Lease;
import strew.store.journal.log.LeaseStart;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;
import strew.store.runtime.Task;

/// The right to answer from the catalog, which a gateway has only while no other can have acknowledged a write.
///
/// Any N - W + 1 of the journal's N clouds include a member of every write quorum. They can grant it in two ways:
///
/// - The epoch's writer is known to write to this very catalog, and the clouds list no higher epoch. That gives a
///   lease as long as the writer's own, which the next writer waits out.
/// - The journal holds nothing that the catalog lacks. That covers only the requests which came before the check, since
///   the catalog may be a copy whose original goes on writing. It serves at a start, and after a failover.
final class ReadLease implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReadLease.class);
    private static final String TOO_FEW = "Too few of the journal's clouds answer to show that the catalog is current";
    private static final Duration START_LIMIT = Duration.ofSeconds(3);
    private static final Duration LINGER = Duration.ofMillis(100);
    private static final Duration FLUSH_LIMIT = Duration.ofSeconds(25);
    private static final Duration WAIT_LIMIT = Duration.ofSeconds(45);
    private static final int MOST_WAITS = 4;
    private static final long FULL_LINK_BYTES = 1 << 20;
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);
    private static final Duration REST = Duration.ofDays(1);

    /// The epoch's writer was seen to write to this catalog, in a flush that began at the [Host#nanoTime] `since`.
    private record Confirmed(Lease.Terms terms, long since) {}

    /// A check that found no epoch above the confirmed one.
    private record Grant(Confirmed under, LeaseStart began) {}

    /// The check that reads are waiting for, the first of them since the [Host#nanoTime] `since`.
    private record Check(CompletableFuture<Long> result, long since) {}

    /// A flush that reads wait for, begun at the [Host#nanoTime] `since`.
    private record Flush(Task<?> task, long since) {}

    private final Host host;
    private final Cluster cluster;
    private final JournalClouds clouds;
    private final Shipping shipping;
    private final Duration lease;
    private final @Nullable UnconfirmedSegment unconfirmed;
    private final Loop checking;
    private final Loop confirming;
    private final AtomicReference<@Nullable Check> nextCheck = new AtomicReference<>();
    private final AtomicReference<@Nullable Confirmed> confirmed = new AtomicReference<>();
    private volatile @Nullable Grant grant;
    private volatile @Nullable Flush flush;
    private volatile boolean refuted;
    private volatile boolean higherEpochSeen;
    private volatile @Nullable StoreException behind;
    private volatile boolean closed;

    ReadLease(
            Host host,
            Cluster cluster,
            JournalClouds clouds,
            Shipping shipping,
            Duration lease,
            @Nullable UnconfirmedSegment unconfirmed) {
        this.host = host;
        this.cluster = cluster;
        this.clouds = clouds;
        this.shipping = shipping;
        this.lease = lease;
        this.unconfirmed = unconfirmed;
        this.checking = new Loop(host, "read lease", this::checkForThoseWaiting);
        this.confirming = new Loop(host, "read lease's flush", this::confirm);
    }

    /// Fails with `REFUSED` if the clouds that answer within seconds show writes that the catalog lacks.
    void checkAtStart() {
        long began = host.nanoTime();
        JournalListing listing = JournalListing.until(
                clouds,
                answered -> clouds.quorum().overlappedBy(answered) || host.passed(began, START_LIMIT),
                START_LIMIT);
        Takeover.checkNotBehind(listing, shipping::state);
    }

    void start() {
        checking.start();
        confirming.start();
    }

    /// Whether a state that has just been taken is current. Renews the lease in the background near its end.
    boolean holds(ReadView state) {
        return holdsNow() && (unconfirmed == null || unconfirmed.settledIn(state));
    }

    /// The same for a shared catalog, which has no segment to confirm.
    boolean holdsNow() {
        Confirmed under = steady();
        Duration left = left(under);
        if (left.isPositive() && nearlyOver(requireNonNull(under), left) && nextCheck.get() == null) {
            var _ = ask();
        }
        return left.isPositive();
    }

    /// For a state that was taken after [#await]: makes reads fail for the keys that an unconfirmed segment may change.
    ReadView restrictToCurrent(ReadView state) {
        return unconfirmed == null || refuted || unconfirmed.settledIn(state)
                ? state
                : state.seenThrough(unconfirmed.guard(state.view()));
    }

    /// Returns once the catalog has been shown to hold every write that was acknowledged before this call.
    ///
    /// @return the catalog's count of disruptions. The result holds only while that count is unchanged
    long await() {
        CompletableFuture<Long> check = ask();
        // On a full link, two or three round trips can outlast the limit though nothing is wrong.
        long moved = bytesMoved();
        for (int waits = 1; !host.await(check, WAIT_LIMIT) && waits < MOST_WAITS; waits++) {
            long before = moved;
            moved = bytesMoved();
            if (moved - before < FULL_LINK_BYTES) {
                break;
            }
        }
        return host.join(check, Duration.ZERO, "the journal's clouds to show that the catalog is current");
    }

    private long bytesMoved() {
        return clouds.all().stream().mapToLong(TrackedCloud::bytesMoved).sum();
    }

    /// The reason, once a check has found the catalog behind.
    @Nullable
    StoreException behind() {
        return behind;
    }

    /// Completes after a check that begins after this call. Concurrent callers share one check.
    private CompletableFuture<Long> ask() {
        CompletableFuture<Long> check = requireNonNull(nextCheck.updateAndGet(
                        next -> next != null ? next : new Check(new CompletableFuture<>(), host.nanoTime())))
                .result();
        checking.wake();
        if (closed) {
            check.completeExceptionally(Shipper.closedError());
        }
        return check;
    }

    private @Nullable Confirmed steady() {
        Confirmed known = confirmed.get();
        return known != null && cluster.steadySince(known.since()) ? known : null;
    }

    /// The writer's own lease counts too, so that reads beside writes cost no requests.
    private Duration left(@Nullable Confirmed under) {
        if (under == null) {
            return Duration.ZERO;
        }
        Grant last = grant;
        Duration own = last != null && last.under().equals(under)
                ? last.began().left(host, under.terms().length())
                : Duration.ZERO;
        return Comparators.max(own, shipping.leaseLeft());
    }

    private static boolean nearlyOver(Confirmed under, Duration left) {
        return left.toNanos() < under.terms().length().toNanos() / 3;
    }

    private Duration checkForThoseWaiting() {
        Check waiting = nextCheck.getAndSet(null);
        if (waiting != null) {
            try {
                long disruptions = cluster.catalog().disruptions();
                check(waiting.since());
                waiting.result().complete(disruptions);
            } catch (RuntimeException e) {
                waiting.result().completeExceptionally(e);
            }
        }
        return REST;
    }

    private void check(long askedAt) {
        Confirmed under = steady();
        if (under != null && !nearlyOver(under, left(under))) {
            return;
        }
        CloudSet.require(host, clouds.all(), clouds.quorum()::overlappedBy, TOO_FEW);
        if (under == null || !renew(under)) {
            confirming.wake();
            compareUnlessLeased(askedAt);
        }
    }

    /// The comparison may hang on the one cloud that listed a segment, while the flush brings a lease.
    private void compareUnlessLeased(long askedAt) {
        Task<Boolean> comparing = new Task<>(host, "look at the journal", () -> {
            compareWithJournal(askedAt);
            return true;
        });
        try {
            while (!host.await(comparing.result(), LOOK_AGAIN)) {
                Confirmed under = steady();
                if (under != null && (left(under).isPositive() || renew(under))) {
                    return;
                }
            }
            host.join(comparing.result(), WAIT_LIMIT, "the journal's clouds");
        } finally {
            comparing.abandon();
        }
    }

    private boolean renew(Confirmed under) {
        LeaseStart began = LeaseStart.begin(host);
        Fanout<Boolean> answers = Fanout.first(
                host,
                clouds.all(),
                (cloud, backend) -> checkCloud(under, cloud, backend),
                clouds.quorum()::overlappedBy);
        boolean granted = under.equals(confirmed.get()) && clouds.quorum().overlappedBy(answers.answered());
        if (granted) {
            grant = new Grant(under, began);
        }
        return granted;
    }

    /// A cloud that answers late still ends the lease, if it has a higher epoch.
    private boolean checkCloud(Confirmed under, TrackedCloud cloud, Cloud queued) throws IOException {
        Cloud backend = queued.urgent();
        List<Epoch> listed = Lease.listEpochs(backend);
        if (EpochMarker.anyAbove(under.terms().epoch(), clouds, backend, listed)) {
            higherEpochSeen |= !cluster.shared(); // On a shared catalog it is mostly the next shipper's.
            confirmed.compareAndSet(under, null);
        } else if (!listed.contains(under.terms().epoch())) {
            cloud.confirm(); // An unmounted disk lists nothing.
        }
        return true;
    }

    private void compareWithJournal(long askedAt) {
        JournalListing listing = JournalListing.until(clouds, clouds.quorum()::overlappedBy, LINGER);
        requireNotBehind(listing);
        if (!clouds.quorum().overlappedBy(listing.witnesses())
                && listing.witnesses().size() < listing.listings().size()) {
            // A damaged cloud was counted as a witness, so the others may have been cut short.
            listing = JournalListing.until(clouds, _ -> false, LINGER);
            requireNotBehind(listing);
        }
        if (!clouds.quorum().overlappedBy(listing.witnesses())) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE, TOO_FEW + "." + CloudSet.describeDown(clouds.all()));
        }
        if (unconfirmed != null && !settled(unconfirmed)) {
            refuted = unconfirmed.refutedBy(listing, clouds.quorum());
            if (!refuted && clouds.quorum().test(CloudSet.namesUp(clouds.all()))) {
                awaitFlush(askedAt);
            }
        }
    }

    private boolean settled(UnconfirmedSegment segment) {
        try (ReadView state = shipping.visible()) {
            return segment.settledIn(state);
        }
    }

    /// Waits for the flush that confirms the segment. If the reads have waited much longer than the last writer's
    /// lease, for this flush or for earlier ones, a cloud that the quorum needs is stalling. They then go on as if
    /// it were down.
    private void awaitFlush(long askedAt) {
        Flush current = flush;
        if (current == null || current.task().result().isDone()) {
            current = new Flush(new Task<>(host, "flush for a read", this::confirm), host.nanoTime());
            flush = current;
        }
        // The limit grows when the flush finds a marker with a longer lease.
        long since = askedAt - current.since() < 0 ? askedAt : current.since();
        Duration left = waitLeft(since);
        while (left.isPositive() && !host.await(current.task().result(), left)) {
            left = waitLeft(since);
        }
    }

    private Duration waitLeft(long since) {
        return FLUSH_LIMIT.plus(Comparators.max(lease, shipping.earlierLease())).minus(host.since(since));
    }

    private void requireNotBehind(JournalListing listing) {
        try {
            Takeover.checkNotBehind(listing, shipping::state);
        } catch (StoreException e) {
            // A segment that this release cannot read is one that the catalog lacks, too.
            if (e.detail() != StoreException.Detail.BEHIND && e.detail() != StoreException.Detail.INCOMPATIBLE_DATA) {
                throw e;
            }
            StoreException reason = higherEpochSeen
                    ? Lease.supersededError()
                    : new StoreException(StoreException.Reason.UNAVAILABLE, e.getMessage());
            behind = reason;
            throw reason;
        }
    }

    private Duration confirm() {
        if (steady() == null && behind == null) {
            long since = host.nanoTime();
            try {
                shipping.flush();
                Optional.ofNullable(shipping.terms()).ifPresent(terms -> confirmed.set(new Confirmed(terms, since)));
            } catch (StoreException e) {
                LOG.debug("Each read waits for a look at the journal, until it can be written.", e);
            }
        }
        return REST;
    }

    @Override
    public void close() {
        closed = true;
        checking.close();
        confirming.close();
        Optional.ofNullable(flush).ifPresent(last -> last.task().abandon());
        Optional.ofNullable(nextCheck.get())
                .ifPresent(check -> check.result().completeExceptionally(Shipper.closedError()));
    }
}
