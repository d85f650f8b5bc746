package strew.store.journal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.journal.log.Lease;
import strew.store.journal.log.LeaseStart;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;

/// How gateways that do not ship get a flush: one raises a counter, and the shipper reports how far it has served it.
///
/// Both sides poll, since not every database that speaks PostgreSQL's protocol has its notifications.
final class FlushRequests implements AutoCloseable {
    private static final Key ASKED = Table.GATEWAY.key().with("f");
    private static final Key REPORT = Table.GATEWAY.key().with("r");
    private static final Duration FIRST_POLL = Duration.ofMillis(3);
    private static final Duration LONGEST_POLL = Duration.ofMillis(50);
    private static final Report NO_REPORT = new Report(0, 0, 0, null, null);

    /// Why the shipper's last flush failed.
    ///
    /// @param round the number of the last request that the flush was for
    /// @param forGood whether no gateway may use this catalog any more
    record Failure(long round, StoreException.Reason reason, String message, boolean forGood) {
        StoreException toException() {
            return new StoreException(reason, message);
        }
    }

    /// @param shipped the number of the last request that was served
    /// @param leaseMillis what was left of the shipper's lease after that flush
    /// @param terms the shipper's epoch and the whole length of its leases, which version 1 lacks
    @StoredRecord(version = 2)
    record Report(
            long shipped,
            int epoch,
            long leaseMillis,
            Lease.@Nullable Terms terms,
            @Nullable Failure failure) {}

    /// The shipper's lease, counted from before this gateway asked, so that it runs out here first.
    private record SharedLease(LeaseStart asked, Duration length) {}

    /// The catalog's rows at one moment.
    ///
    /// @param backlog the transactions that are not on the clouds
    record Status(long asked, long backlog, Report report) {}

    private final Host host;
    private final Catalog catalog;
    private final Loop loop;
    private final AtomicReference<@Nullable CompletableFuture<Void>> nextFlush = new AtomicReference<>();
    private volatile Status last = new Status(0, 0, NO_REPORT);
    private volatile @Nullable SharedLease sharedLease;
    private volatile boolean closed;

    FlushRequests(Host host, Catalog catalog) {
        this.host = host;
        this.catalog = catalog;
        this.loop = new Loop(host, "journal relay", this::askForOne);
    }

    void start() {
        loop.start();
    }

    /// The status that was last read.
    Status last() {
        return last;
    }

    /// How much longer the shipper's lease is known to last.
    Duration leaseLeft() {
        SharedLease latest = sharedLease;
        return latest == null ? Duration.ZERO : latest.asked().left(host, latest.length());
    }

    Status read() {
        List<Key> keys = List.of(ASKED, REPORT, Outbox.LAST, JournalState.KEY);
        List<byte @Nullable []> values = catalog.getAll(keys);
        Lookup rows = key -> values.get(keys.indexOf(key));
        Status now = new Status(
                rows.tally(ASKED),
                rows.tally(Outbox.LAST) - JournalState.load(rows).head().transaction(),
                requireNonNullElse(rows.read(REPORT, Report.class), NO_REPORT));
        last = now;
        return now;
    }

    /// Only the shipper calls this.
    void report(Report report) {
        catalog.apply(new Batch().write(REPORT, Records.encode(report)));
    }

    /// Completes after a flush that began after this call. Concurrent callers share one request.
    CompletableFuture<Void> ask() {
        CompletableFuture<Void> flush =
                requireNonNull(nextFlush.updateAndGet(next -> next != null ? next : new CompletableFuture<>()));
        loop.wake();
        if (closed) {
            flush.completeExceptionally(Shipper.closedError());
        }
        return flush;
    }

    private Duration askForOne() {
        CompletableFuture<Void> flush = nextFlush.getAndSet(null);
        if (flush != null) {
            try {
                LeaseStart asked = LeaseStart.begin(host);
                catalog.apply(new Batch().add(ASKED, 1));
                sharedLease = new SharedLease(
                        asked, Duration.ofMillis(await(read().asked()).leaseMillis()));
                flush.complete(null);
            } catch (RuntimeException e) {
                flush.completeExceptionally(e);
            }
        }
        return Duration.ofDays(1);
    }

    private Report await(long request) {
        long began = host.nanoTime();
        while (!host.passed(began, Shipping.FLUSH_LIMIT)) {
            host.sleep(Comparators.min(
                    LONGEST_POLL, FIRST_POLL.plus(host.since(began).dividedBy(8))));
            Report report = read().report();
            if (report.shipped() >= request) {
                return report;
            }
            if (report.failure() != null && report.failure().round() >= request) {
                throw report.failure().toException();
            }
        }
        throw new StoreException(StoreException.Reason.UNAVAILABLE, "Gave up waiting for the journal's shipper.");
    }

    @Override
    public void close() {
        closed = true;
        loop.close();
        Optional.ofNullable(nextFlush.get()).ifPresent(flush -> flush.completeExceptionally(Shipper.closedError()));
    }
}
