package strew.store.journal;

import static com.google.common.base.Preconditions.checkState;

import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.store.CatalogFault;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.catalog.CommitHook;
import strew.store.catalog.Lookup;
import strew.store.catalog.Snapshot;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.clouds.BlobDeleter;
import strew.store.cluster.Cluster;
import strew.store.cluster.Membership;
import strew.store.cluster.SingleGateway;
import strew.store.config.StoreConfig;
import strew.store.config.Tuning;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalListing;
import strew.store.journal.log.Position;
import strew.store.runtime.Host;

/// The catalog as the rest of the store uses it: transactions that go to the journal, and reads of known freshness.
///
/// | Write | Waits for the clouds | On full clouds |
/// |---|---|---|
/// | [#commit], [#commitChange] | Yes, so a client may be told | Uses the reserve |
/// | [#commitIfRoom], [#commitChangeIfRoom] | Yes, so a client may be told | Refused if it adds to the catalog |
/// | [#commitLocally], [#commitChangeLocally] | No: [#flush] before relying on it | Uses the reserve |
/// | [#commitLocallyIfRoom] | Only now and then | Refused if it adds to the catalog |
///
/// | Read | Shows | Waits for the clouds | For a client |
/// |---|---|---|---|
/// | [#forClient], [#readForClient] | Every acknowledged write | If the read lease has run out | Yes |
/// | [#possiblyStale], [#readPossiblyStale] | May lack a newer gateway's writes | No | Only tokens, alerts, scrub |
/// | [#durable] | Only what is on the clouds | On PostgreSQL | No: jobs delete and publish by it |
/// | [#local], [#localSnapshot] | Also what may yet be lost | No | Only status and the audit log |
public final class Ledger implements AutoCloseable {
    private static final int EPOCH_TRIES = 3;
    private static final int READ_TRIES = 3;

    private final Cluster cluster;
    private final Catalog catalog;
    private final JournalClouds clouds;
    private final Shipping shipping;
    private final ReadLease readLease;
    private final DecodedRecords records = new DecodedRecords();
    private final Admission admission;
    private volatile Consumer<Transaction> lastStep = _ -> {};
    private final BlobDeleter deleter = new BlobDeleter(this::ensureLease);

    public Ledger(Host host, Cluster cluster, JournalClouds clouds, StoreConfig config) {
        Tuning tuning = config.tuning();
        this.cluster = cluster;
        this.catalog = cluster.catalog();
        this.clouds = clouds;

        this.shipping = switch (cluster) {
            case Membership membership -> new ClusterShipping(host, membership, clouds, tuning);
            case SingleGateway _ -> new LocalShipping(host, catalog, RetainedView::new, clouds, tuning);
        };
        // A shared catalog shows its readers the latest state, which has every segment that it sealed.
        UnconfirmedSegment unconfirmed = cluster.shared() ? null : new Outbox(catalog).unconfirmedSegment();
        this.readLease = new ReadLease(host, cluster, clouds, shipping, tuning.lease(), unconfirmed);
        this.admission = new Admission(clouds, this::checkpointRoom);
    }

    /// Fails with `REFUSED` if the clouds hold writes that this catalog lacks.
    public void checkNotBehind() {
        Takeover.checkNotBehind(new JournalListing(clouds, clouds.all()), shipping::state);
    }

    /// As [#checkNotBehind], for a start: a slow cloud costs seconds at most.
    public void checkAtStart() {
        readLease.checkAtStart();
    }

    /// Takes an epoch in the background. Reads are served meanwhile, and writes wait.
    public void start() {
        shipping.start();
        readLease.start();
    }

    public boolean readOnly() {
        return shipping.readOnly();
    }

    public static boolean isReadOnly(Lookup catalog) {
        return JournalState.load(catalog).readOnly();
    }

    /// The number of the latest transaction. Numbers rise in the journal's order, also across recoveries.
    public long lastTransaction() {
        return catalog.tally(Outbox.LAST);
    }

    /// A number below this transaction's own, and no lower than that of any whose writes it has read.
    public static long lastTransaction(Transaction transaction) {
        return transaction.peekTally(Outbox.LAST);
    }

    /// Where the journal ends on the clouds.
    public Position head() {
        return shipping.state().head().position();
    }

    public JournalMaintenance maintenance() {
        return shipping;
    }

    /// The newest state, which may not have reached the clouds. Not for answering users.
    public View local() {
        return catalog;
    }

    /// A snapshot of the newest state. The caller closes it.
    public Snapshot localSnapshot() {
        return catalog.snapshot();
    }

    /// Makes the transactions so far survive a power cut, for when they cannot reach the clouds.
    public void syncLocally() {
        catalog.sync();
    }

    /// What users see: the last state that reached the clouds, or the latest in a shared catalog. The caller closes it.
    public ReadView possiblyStale() {
        checkRunning(); // A superseded gateway would call a newer object absent.
        return shipping.visible();
    }

    /// As [#possiblyStale], but only under a [ReadLease], so that it lacks no write which any gateway has acknowledged.
    public ReadView forClient() {
        ReadView state = possiblyStale();
        if (readOnly() || readLease.holds(state)) {
            return state;
        }
        for (int tries = 0; tries < READ_TRIES; tries++) {
            state.close(); // It holds one of a database's few connections.
            long disruptions = readLease.await();
            state = possiblyStale();
            if (catalog.disruptions() == disruptions) {
                return readLease.restrictToCurrent(state);
            }
        }
        state.close();
        throw new StoreException(StoreException.Reason.UNAVAILABLE, "The catalog's database keeps changing servers.");
    }

    /// Reads a state as [#forClient] gives it. The reader may be cut short, and run again.
    public <T extends @Nullable Object> T readForClient(Function<View, T> reader) {
        if (cluster.shared() && stopped() == null && readLease.holdsNow()) {
            PointReads state = new PointReads(catalog, records);
            try {
                T result = reader.apply(state);
                if (state.sufficient() && readLease.holdsNow()) {
                    return result;
                }
            } catch (RuntimeException e) {
                boolean outage =
                        e instanceof StoreException known && known.reason() == StoreException.Reason.UNAVAILABLE;
                if (outage || (state.sufficient() && readLease.holdsNow())) {
                    throw e;
                }
            }
        }
        try (ReadView state = forClient()) {
            return reader.apply(state.view());
        }
    }

    /// Fails if this gateway has been expelled, or may have been replaced.
    public void requireCurrent() {
        cluster.requireMember();
        forClient().close();
    }

    /// A state that is on the clouds, and no older than any that users have seen. The caller closes it.
    public ReadView durable() {
        checkRunning();
        return shipping.durable();
    }

    /// For what must work while the clouds are down, and may be out of date: admin tokens and alerts.
    public <T> T readPossiblyStale(Function<View, T> reader) {
        try (ReadView state = possiblyStale()) {
            return reader.apply(state.view());
        }
    }

    /// Runs a transaction, perhaps more than once, and returns when it is on the clouds.
    public <T> T commit(Function<Transaction, T> work) {
        return CommitHook.run(work, this::applyAndFlush);
    }

    /// As [#commit], for changes to objects. If it would add to the catalog, and the clouds are full, it is not made.
    public <T> T commitIfRoom(Function<Transaction, T> work) {
        return admission.commit(work, this::commit);
    }

    /// As [#commitIfRoom], for a transaction with no result.
    public void commitChangeIfRoom(Consumer<Transaction> work) {
        commitIfRoom(asFunction(work));
    }

    /// As [#commitLocally], for a job that changes objects. It is refused as [#commitIfRoom] is, and flushes now and
    /// then.
    public <T> T commitLocallyIfRoom(Function<Transaction, T> work) {
        return admission.commitLocally(work, this::commitLocally, this::flush);
    }

    /// A transaction of deletes, which asks after each whether it may go on.
    public interface Deletes<T> {
        T run(Transaction transaction, BooleanSupplier mayGoOn);
    }

    /// As [#commitIfRoom], but full clouds still take a few that only move versions into history, or out of it.
    public <T> T commitDeletes(Deletes<T> work) {
        return admission.commitDeletes(work, true, this);
    }

    /// As [#commitDeletes], for a job. Unless the clouds are full, it waits as little as [#commitLocallyIfRoom].
    public <T> T commitDeletesLocally(Deletes<T> work) {
        return admission.commitDeletes(work, false, this);
    }

    private <T> T applyAndFlush(Function<Transaction, T> work) {
        awaitWritable();
        try {
            return transact(work);
        } finally {
            // A refusal waits too: it may rest on a write that has not reached the clouds, and never will.
            flush();
        }
    }

    /// As [#commit], for a transaction with no result.
    public void commitChange(Consumer<Transaction> work) {
        commit(asFunction(work));
    }

    /// Runs a transaction without waiting for the clouds. It reaches the clouds with the next commit, or within a
    /// minute; a read-only gateway keeps it to itself.
    public void commitChangeLocally(Consumer<Transaction> work) {
        commitLocally(asFunction(work));
    }

    /// As [#commitChangeLocally], for a transaction with a result.
    public <T> T commitLocally(Function<Transaction, T> work) {
        checkRunning();
        T result = transact(work);
        shipping.applied();
        return result;
    }

    /// Sets what ends every transaction, once its own work is done.
    public void endEachWith(Consumer<Transaction> step) {
        lastStep = step;
    }

    private <T> T transact(Function<Transaction, T> work) {
        return Outbox.transact(catalog, transaction -> {
            T result = work.apply(transaction);
            lastStep.accept(transaction);
            return result;
        });
    }

    /// For a transaction that [#commitIfRoom] does not run: fails if the clouds are too full for this many more bytes.
    public void requireRoom(long bytes) {
        admission.charge(bytes);
    }

    /// Has readers see a read-only catalog's own transactions so far, from its next start.
    public void showLocalChanges() {
        checkState(readOnly(), "the journal needs those transactions");
        new Outbox(catalog).update(state -> state.skippingTo(lastTransaction()));
    }

    /// Returns when every transaction so far is on the clouds and visible to readers.
    public void flush() {
        checkAllowed();
        admission.flush(shipping::flush);
    }

    /// Waits until there is a writer, or fails at once if a write could not succeed. Gives its epoch.
    public int awaitWritable() {
        checkAllowed();
        clouds.requireUp();
        int epoch = shipping.readyEpoch();
        for (int tries = 0; epoch == 0 && tries < EPOCH_TRIES; tries++) {
            flush();
            epoch = shipping.readyEpoch();
        }
        if (epoch == 0) {
            throw new StoreException(StoreException.Reason.BUSY, "The journal cannot keep up.");
        }
        return epoch;
    }

    /// What the last checkpoint takes on each of the journal's clouds.
    public long checkpointBytes() {
        return JournalState.load(local()).checkpointBytes();
    }

    /// What the next checkpoint, and the segments before it, may take on each cloud.
    public long checkpointRoom() {
        JournalState state = shipping.state();
        long bytes = state.checkpointBytes() + Math.max(state.checkpointBytes(), state.growth());
        return bytes + bytes / 8; // For padding.
    }

    /// Deletes blobs under this gateway's lease.
    public BlobDeleter deleter() {
        return deleter;
    }

    /// Returns only while no other gateway can be writing. Call it just before overwriting a blob.
    public void ensureLease() {
        awaitWritable();
        shipping.ensureLease();
    }

    /// Why this gateway will neither read nor write again, if so.
    public @Nullable StoreException stopped() {
        StoreException stopped = shipping.stopped();
        return stopped != null ? stopped : readLease.behind();
    }

    /// Why writes are failing, if they are.
    public @Nullable String problem() {
        StoreException stopped = stopped();
        if (stopped != null) {
            return stopped.getMessage();
        }
        CatalogFault fault = catalog.fault();
        return fault != null ? fault.message() : shipping.problem();
    }

    /// Fails if this gateway will never write.
    public void checkAllowed() {
        if (readOnly()) {
            throw new StoreException(
                    StoreException.Reason.READ_ONLY, "This gateway was recovered read-only, and changes nothing.");
        }
        checkRunning();
    }

    private void checkRunning() {
        StoreException stopped = stopped();
        if (stopped != null) {
            throw new StoreException(stopped.reason(), stopped.detail(), stopped.getMessage(), null);
        }
    }

    private static Function<Transaction, Boolean> asFunction(Consumer<Transaction> work) {
        return transaction -> {
            work.accept(transaction);
            return true;
        };
    }

    @Override
    public void close() {
        readLease.close();
        shipping.close();
    }
}
