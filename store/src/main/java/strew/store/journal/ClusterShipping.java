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

/// Shipping on a shared catalog. Whichever gateway holds the role is the [LocalShipping], in an epoch of its own, so
/// the
/// clouds see a change of shipper as they would a restart. The others ask it for [FlushRequests].
final class ClusterShipping implements Shipping {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterShipping.class);
    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration BUSY_POLL = Duration.ofMillis(4);
    private static final Duration IDLE_POLL = Duration.ofMillis(50);
    private static final Duration BUSY_FOR = Duration.ofMillis(500);
    private static final Duration CHECK_LIMIT = Duration.ofHours(24);
    private static final String GAPS = "journal gaps";

    private final Host host;
    private final Membership cluster;
    /// For the shipping, which every write waits on.
    private final Catalog catalog;
    private final JournalClouds clouds;
    private final Tuning tuning;
    private final FlushRequests rounds;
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
        this.rounds = new FlushRequests(host, catalog);
        this.loop = new Loop(host, "shipper's role", this::step);
    }

    @Override
    public void start() {
        cluster.whenNudged(GAPS, () -> Optional.ofNullable(writer).ifPresent(LocalShipping::checkSoon));
        for (boolean deep : List.of(false, true)) {
            for (boolean mend : List.of(false, true)) {
                cluster.answer(
                        checkTopic(deep, mend),
                        () -> checkHere(deep, mend).map(Records::encode).orElse(new byte[0]));
            }
        }
        rounds.start();
        loop.start();
    }

    private Duration step() {
        try {
            boolean outdone = cluster.outdone(clouds.quorum().test(CloudSet.namesUp(clouds.all())));
            LocalShipping mine = writer;
            if (mine != null && (outdone || mine.outdated())) {
                resign();
                return TICK;
            }
            FlushRequests.Standing standing = rounds.read();
            if (mine != null) {
                return serve(mine, standing);
            }
            return !outdone && !cluster.seenHeld(Cluster.Role.SHIPPING) && takeOver() ? Duration.ZERO : TICK;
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

    private Duration serve(LocalShipping mine, FlushRequests.Standing standing) {
        FlushRequests.Failure told = standing.report().failure();
        boolean news = (told != null) != (mine.problem() != null)
                || (mine.stopped() != null && (told == null || !told.forGood()));
        if (standing.asked() > served
                || news
                || (told == null && standing.backlog() >= LocalShipping.BACKLOG_TO_SHIP)) {
            rounds.report(ship(mine, standing));
            served = standing.asked();
            servedAt = host.nanoTime();
        }
        return !cluster.hasCompany() ? TICK : host.passed(servedAt, BUSY_FOR) ? IDLE_POLL : BUSY_POLL;
    }

    private FlushRequests.Report ship(LocalShipping mine, FlushRequests.Standing standing) {
        try {
            mine.flush();
            return new FlushRequests.Report(
                    standing.asked(), mine.epoch(), mine.leaseLeft().toMillis(), mine.terms(), null);
        } catch (StoreException e) {
            if (mine.outdated() || Thread.currentThread().isInterrupted()) {
                throw e; // The next writer serves the round.
            }
            FlushRequests.Report was = standing.report();
            return new FlushRequests.Report(
                    was.shipped(),
                    was.epoch(),
                    0,
                    was.terms(),
                    new FlushRequests.Failure(standing.asked(), e.reason(), e.getMessage(), mine.stopped() != null));
        }
    }

    @Override
    public void flush() {
        LocalShipping mine = writer;
        if (mine != null) {
            mine.flush();
        } else {
            host.join(rounds.ask(), FLUSH_LIMIT, "the journal");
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
        FlushRequests.Standing standing =
                rounds.last().backlog() > LocalShipping.MAX_BACKLOG ? rounds.read() : rounds.last();
        return standing.backlog() > LocalShipping.MAX_BACKLOG
                ? 0
                : mine != null ? mine.epoch() : standing.report().epoch();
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
        return mine != null ? mine.leaseLeft() : rounds.leaseLeft();
    }

    @Override
    public Lease.@Nullable Terms terms() {
        LocalShipping mine = writer;
        return mine != null ? mine.terms() : rounds.last().report().terms();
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
        FlushRequests.Failure failure = rounds.last().report().failure();
        return failure != null && failure.forGood() ? failure.toException() : null;
    }

    @Override
    public @Nullable String problem() {
        FlushRequests.Failure failure = rounds.last().report().failure();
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
    public JournalHealth check(boolean deep, boolean mend) {
        if (mend) {
            flush(); // Waits for there to be a shipper.
        }
        return checkHere(deep, mend)
                .or(() -> cluster.askOthers(checkTopic(deep, mend), CHECK_LIMIT, "the journal's check").stream()
                        .filter(answer -> answer.length > 0)
                        .map(answer -> Records.decode(answer, JournalHealth.class))
                        .findAny())
                .orElseThrow(Outbox::overtaken);
    }

    private Optional<JournalHealth> checkHere(boolean deep, boolean mend) {
        LocalShipping mine = writer;
        if (mine != null && mend) {
            mine.flush(); // Until its first, a writer has no lease, and no state that a checkpoint could hold.
        }
        return Optional.ofNullable(mine).map(here -> here.check(deep, mend));
    }

    private static String checkTopic(boolean deep, boolean mend) {
        return (deep ? "read" : "list") + (mend ? " and mend" : "") + " the journal";
    }

    @Override
    public void checkpoint() {
        LocalShipping mine = Optional.ofNullable(writer).orElseThrow(Outbox::overtaken);
        mine.flush();
        mine.checkpoint();
    }

    @Override
    public void export(BiConsumer<String, byte[]> sink) {
        Chain.export(host, clouds, state().head().position(), sink);
    }

    @Override
    public void close() {
        rounds.close();
        loop.close();
        resign();
    }
}
