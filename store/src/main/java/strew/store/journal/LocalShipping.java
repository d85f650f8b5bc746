package strew.store.journal;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.config.Tuning;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalHealth;
import strew.store.journal.log.Lease;
import strew.store.runtime.Host;

/// Ships and maintains the journal from this gateway, for one epoch.
final class LocalShipping implements Shipping {
    static final int BACKLOG_TO_SHIP = 256;
    static final int MAX_BACKLOG = 100_000;

    private final Host host;
    private final Outbox outbox;
    private final Takeover takeover;
    private final ViewSource views;
    private final Shipper shipper;
    private final JournalMaintainer maintainer;

    LocalShipping(
            Host host, Catalog catalog, Function<Outbox, ViewSource> viewSource, JournalClouds clouds, Tuning tuning) {
        this.host = host;
        this.outbox = new Outbox(catalog);
        this.takeover = new Takeover(host, clouds, outbox, tuning.lease());
        this.views = viewSource.apply(outbox);
        this.shipper = new Shipper(host, outbox, views::offer, clouds, takeover, this::afterShipping);
        this.maintainer = new JournalMaintainer(host, clouds, outbox, shipper, this::durable, tuning.checkpointBytes());
    }

    private void afterShipping() {
        maintainer.wakeIfDue();
    }

    /// Whether the catalog has moved on without this instance, so that a new one must take over.
    boolean outdated() {
        return outbox.outdated();
    }

    /// The epoch, once its first segment is on the clouds, or else 0.
    int epoch() {
        Lease lease = shipper.lease();
        return lease == null ? 0 : lease.epoch().number();
    }

    @Override
    public Lease.@Nullable Terms terms() {
        Lease lease = shipper.lease();
        return lease == null ? null : lease.terms();
    }

    @Override
    public Duration leaseLeft() {
        Lease lease = shipper.lease();
        return lease == null ? Duration.ZERO : lease.left();
    }

    @Override
    public Duration earlierLease() {
        return takeover.earlierLease();
    }

    @Override
    public void start() {
        shipper.start();
        maintainer.start();
    }

    @Override
    public void flush() {
        maintainer.awaitRoom();
        awaitShipped();
    }

    private void awaitShipped() {
        host.join(shipper.flush(), FLUSH_LIMIT, "the journal");
    }

    @Override
    public void applied() {
        if (outbox.backlog() >= BACKLOG_TO_SHIP) {
            var _ = shipper.flush();
        }
    }

    @Override
    public ReadView visible() {
        return durable();
    }

    @Override
    public ReadView durable() {
        return views.latest(this::awaitShipped);
    }

    @Override
    public int readyEpoch() {
        return outbox.backlog() > MAX_BACKLOG ? 0 : epoch();
    }

    @Override
    public void ensureLease() {
        requireNonNull(shipper.lease()).ensure();
    }

    @Override
    public JournalState state() {
        return outbox.state();
    }

    @Override
    public boolean readOnly() {
        return outbox.state().readOnly();
    }

    @Override
    public @Nullable StoreException stopped() {
        return shipper.stopped();
    }

    @Override
    public @Nullable String problem() {
        return shipper.problem();
    }

    @Override
    public boolean shipsHere() {
        return true;
    }

    @Override
    public void checkSoon() {
        maintainer.checkSoon();
    }

    @Override
    public JournalHealth check(boolean deep, boolean repair) {
        return maintainer.check(deep, repair);
    }

    @Override
    public void checkpoint() {
        maintainer.checkpoint(true);
    }

    @Override
    public void checkpointForLocks() {
        maintainer.checkpoint(false);
    }

    @Override
    public void export(BiConsumer<String, byte[]> sink) {
        maintainer.export(sink);
    }

    @Override
    public void close() {
        maintainer.close();
        shipper.close();
        views.close();
    }
}
