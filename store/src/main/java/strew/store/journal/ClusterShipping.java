package strew.store.journal;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.catalog.Records;
import strew.store.clouds.CloudSet;
import strew.store.cluster.Cluster;
import strew.store.cluster.Membership;
import strew.store.config.Tuning;
import strew.store.journal.log.Chain;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalHealth;
import strew.store.journal.log.Lease;
import strew.store.journal.log.SegmentId;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;

/// Shipping on a shared catalog. The gateway that holds the role runs a [LocalShipping] in an epoch of its own, so the
/// clouds see a change of shipper as they would a restart. The other gateways send it [FlushRequests].
final class ClusterShipping implements Shipping {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterShipping.class);
    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration BUSY_POLL = Duration.ofMillis(4);
    private static final Duration IDLE_POLL = Duration.ofMillis(50);
    private static final Duration BUSY_FOR = Duration.ofMillis(500);
    private static final Duration CHECK_LIMIT = Duration.ofHours(24);
    private static final String CHECKPOINT = "write a checkpoint";
    private static final String GAPS = "journal gaps";

    private final Host host;
    private final Membership cluster;
    /// Uses the urgent connections, since every write waits for shipping.
    private final Catalog catalog;
    private final JournalClouds clouds;
    private final Tuning tuning;
    private final FlushRequests requests;
    private final Loop loop;
    private volatile @Nullable LocalShipping writer;
    private long served;
    private long servedAt;

    ClusterShipping(Host host, Membership cluster, JournalClouds clouds, Tuning tuning) {
        this.host = host;
        this.cluster = cluster;
        this.catalog = cluster.catalog().urgent();
        this.clouds = clouds;
        this.tuning = tuning;
        this.requests = new FlushRequests(host, catalog);
        this.loop = new Loop(host, "shipper's role", this::step);
    }

    @Override
    public void start() {
        cluster.whenNudged(GAPS, () -> Optional.ofNullable(writer).ifPresent(LocalShipping::checkSoon));
        for (boolean deep : List.of(false, true)) {
            for (boolean repair : List.of(false, true)) {
                cluster.answer(
                        checkTopic(deep, repair),
                        () -> checkHere(deep, repair).map(Records::encode).orElse(new byte[0]));
            }
        }
        cluster.answer(CHECKPOINT, () -> new byte[checkpointHere() ? 1 : 0]);
        requests.start();
        loop.start();
    }

    private Duration step() {
        try {
            boolean shouldYield = cluster.shouldYield(clouds.quorum().test(CloudSet.namesUp(clouds.all())));
            LocalShipping mine = writer;
            if (mine != null && (shouldYield || mine.outdated())) {
                resign();
                return TICK;
            }
            FlushRequests.Status status = requests.read();
            if (mine != null) {
                return serve(mine, status);
            }
            return !shouldYield && !cluster.seenHeld(Cluster.Role.SHIPPING) && takeOver() ? Duration.ZERO : TICK;
        } catch (StoreException e) {
            LOG.debug("The shipper's role cannot be seen to.", e);
            return TICK;
        }
    }

    private boolean takeOver() {
        if (!cluster.tryHold(Cluster.Role.SHIPPING)) {
            return false;
        }
        LocalShipping mine;
        try {
            mine = new LocalShipping(host, catalog, _ -> new OnDemandView(), clouds, tuning);
        } catch (RuntimeException e) {
            cluster.release(Cluster.Role.SHIPPING);
            throw e;
        }
        LOG.info("This gateway now ships the journal.");
        served = -1;
        mine.start();
        writer = mine;
        return true;
    }

    private void resign() {
        LocalShipping mine = writer;
        writer = null;
        if (mine != null) {
            mine.close();
            cluster.release(Cluster.Role.SHIPPING);
        }
    }

    private Duration serve(LocalShipping mine, FlushRequests.Status status) {
        FlushRequests.Failure reported = status.report().failure();
        boolean changed = (reported != null) != (mine.problem() != null)
                || (mine.stopped() != null && (reported == null || !reported.forGood()));
        if (status.asked() > served
                || changed
                || (reported == null && status.backlog() >= LocalShipping.BACKLOG_TO_SHIP)) {
            requests.report(ship(mine, status));
            served = status.asked();
            servedAt = host.nanoTime();
        }
        return !cluster.hasOthers() ? TICK : host.passed(servedAt, BUSY_FOR) ? IDLE_POLL : BUSY_POLL;
    }

    private FlushRequests.Report ship(LocalShipping mine, FlushRequests.Status status) {
        try {
            mine.flush();
            return new FlushRequests.Report(
                    status.asked(), mine.epoch(), mine.leaseLeft().toMillis(), mine.terms(), null);
        } catch (StoreException e) {
            if (mine.outdated() || Thread.currentThread().isInterrupted()) {
                throw e; // The next writer serves the request.
            }
            FlushRequests.Report was = status.report();
            return new FlushRequests.Report(
                    was.shipped(),
                    was.epoch(),
                    0,
                    was.terms(),
                    new FlushRequests.Failure(status.asked(), e.reason(), e.getMessage(), mine.stopped() != null));
        }
    }

    @Override
    public void flush() {
        LocalShipping mine = writer;
        if (mine != null) {
            mine.flush();
        } else {
            host.join(requests.ask(), FLUSH_LIMIT, "the journal");
        }
    }

    @Override
    public void applied() {} // The shipper watches the backlog.

    /// What the database has committed depends on no gateway's disk, so readers need not wait for the clouds.
    @Override
    public ReadView visible() {
        return new ReadView(cluster.catalog().snapshot(), SegmentId.START);
    }

    @Override
    public ReadView durable() {
        ReadView state = visible();
        try {
            flush();
            return state;
        } catch (RuntimeException e) {
            state.close();
            throw e;
        }
    }

    @Override
    public int readyEpoch() {
        LocalShipping mine = writer;
        FlushRequests.Status status =
                requests.last().backlog() > LocalShipping.MAX_BACKLOG ? requests.read() : requests.last();
        return status.backlog() > LocalShipping.MAX_BACKLOG
                ? 0
                : mine != null ? mine.epoch() : status.report().epoch();
    }

    @Override
    public void ensureLease() {
        if (!leaseLeft().isPositive()) {
            flush();
        }
        cluster.requireMember();
    }

    @Override
    public Duration leaseLeft() {
        LocalShipping mine = writer;
        return mine != null ? mine.leaseLeft() : requests.leaseLeft();
    }

    @Override
    public Lease.@Nullable Terms terms() {
        LocalShipping mine = writer;
        return mine != null ? mine.terms() : requests.last().report().terms();
    }

    @Override
    public JournalState state() {
        return JournalState.load(catalog);
    }

    @Override
    public boolean readOnly() {
        return false;
    }

    @Override
    public @Nullable StoreException stopped() {
        FlushRequests.Failure failure = requests.last().report().failure();
        return failure != null && failure.forGood() ? failure.toException() : null;
    }

    @Override
    public @Nullable String problem() {
        FlushRequests.Failure failure = requests.last().report().failure();
        return failure == null ? null : failure.message();
    }

    @Override
    public boolean shipsHere() {
        return writer != null;
    }

    @Override
    public void checkSoon() {
        cluster.nudge(GAPS);
    }

    @Override
    public JournalHealth check(boolean deep, boolean repair) {
        // Without repair it first tries as it is, since a flush needs enough clouds to write.
        return (repair ? Optional.<JournalHealth>empty() : checkAnywhere(deep, false))
                .or(() -> {
                    flush(); // Waits for there to be a shipper.
                    return checkAnywhere(deep, repair);
                })
                .orElseThrow(Outbox::overtaken);
    }

    private Optional<JournalHealth> checkAnywhere(boolean deep, boolean repair) {
        return checkHere(deep, repair)
                .or(() -> cluster.askOthers(checkTopic(deep, repair), CHECK_LIMIT, "the journal's check").stream()
                        .filter(answer -> answer.length > 0)
                        .map(answer -> Records.decode(answer, JournalHealth.class))
                        .findAny());
    }

    private Optional<JournalHealth> checkHere(boolean deep, boolean repair) {
        LocalShipping mine = writer;
        if (mine != null && repair) {
            mine.flush(); // Until its first flush, a writer has no lease, and no state that a checkpoint could hold.
        }
        return Optional.ofNullable(mine).map(here -> here.check(deep, repair));
    }

    private static String checkTopic(boolean deep, boolean repair) {
        return (deep ? "read" : "list") + (repair ? " and mend" : "") + " the journal";
    }

    @Override
    public void checkpoint() {
        if (!checkpointHere()
                && cluster.askOthers(CHECKPOINT, CHECK_LIMIT, "the journal's checkpoint").stream()
                        .allMatch(answer -> answer.length == 0)) {
            throw Outbox.overtaken();
        }
    }

    @Override
    public void checkpointForLocks() {
        Optional.ofNullable(writer).orElseThrow(Outbox::overtaken).checkpointForLocks();
    }

    /// Tells whether this gateway ships, and so has written it.
    private boolean checkpointHere() {
        LocalShipping mine = writer;
        if (mine != null) {
            mine.flush();
            mine.checkpoint();
        }
        return mine != null;
    }

    @Override
    public void export(BiConsumer<String, byte[]> sink) {
        Chain.export(host, clouds, state().head().position(), sink);
    }

    @Override
    public void close() {
        requests.close();
        loop.close();
        resign();
    }
}
