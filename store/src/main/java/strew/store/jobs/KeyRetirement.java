package strew.store.jobs;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.Maintenance;
import strew.store.StoreException;
import strew.store.access.CatalogKits;
import strew.store.access.RetiredKits;
import strew.store.catalog.Transaction;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.CloudSet;
import strew.store.clouds.StoreMarker;
import strew.store.clouds.TrackedCloud;
import strew.store.cluster.Cluster;
import strew.store.journal.Ledger;
import strew.store.keys.KeyFloor;
import strew.store.keys.KeyRoster;
import strew.store.keys.Sealer;
import strew.store.locks.RetiredKeyBlobs;
import strew.store.objects.BucketRecord;
import strew.store.publish.Publisher;
import strew.store.publish.SharedStates;
import strew.store.runtime.Backoff;
import strew.store.runtime.Host;
import strew.store.setup.KeyringManager;

/// Retires the earlier keys, so that nothing that their holder puts on a cloud is believed.
///
/// 1. One transaction names the new sealing key, begins a new authority and revokes the kits.
/// 2. A checkpoint frees the journal of the old keys, and then its floor rises.
/// 3. Every marker is sealed again, and then the markers' floor rises.
/// 4. The markers are written with both floors, and the old keyrings are deleted.
///
/// A floor rises only when nothing that is needed lies below it, so a crash at any point loses nothing. The roster says
/// how far it has come, and the shipper does the rest in the background.
public final class KeyRetirement {
    public static final String NAME = "key retirement";

    private static final Logger LOG = LoggerFactory.getLogger(KeyRetirement.class);
    private static final Duration REST = Duration.ofMinutes(10);
    /// The last kit may go by a revocation, or by a change to its user, on any gateway.
    private static final Duration KIT_LOOK = Duration.ofSeconds(5);

    private static final Duration ANSWER_LIMIT = Duration.ofHours(24);
    private static final int SHIPPER_TRIES = 5;

    private final Host host;
    private final Ledger ledger;
    private final Cluster cluster;
    private final CloudSet clouds;
    private final KeyringManager keys;
    private final Sealer sealer;
    private final Publisher publisher;
    private final Lock lock = new ReentrantLock();
    private final Backoff retry = new Backoff(Duration.ofSeconds(5), REST);
    /// The sealing key for which this gateway has seen every step done.
    private volatile int finishedKey;

    public KeyRetirement(
            Host host, Ledger ledger, Cluster cluster, CloudSet clouds, KeyringManager keys, Publisher publisher) {
        this.host = host;
        this.ledger = ledger;
        this.cluster = cluster;
        this.clouds = clouds;
        this.keys = keys;
        this.sealer = keys.keyring().sealer();
        this.publisher = publisher;
    }

    public void start() {
        clouds.whenOneReturns(this::wakeIfUnfinished);
        cluster.answer(NAME, () -> {
            moveJournalIfShipping();
            sealer.raiseFloor(roster().floor());
            return new byte[0];
        });
    }

    /// The step before a retirement: the new recovery key opens the store from now on, beside the earlier ones.
    void replaceRecoveryKey() {
        keys.replaceRecoveryKey(ledger, everyCloud("Replacing the recovery key needs every cloud"));
    }

    /// A cloud that is left out would lack the new keyring, or keep one that an old key opens.
    private List<TrackedCloud> everyCloud(String need) {
        ledger.ensureLease();
        clouds.probeAllPatiently(); // One that went a moment ago still counts as up.
        List<TrackedCloud> all = clouds.all();
        CloudSet.require(host, all, up -> up.size() == all.size(), need);
        return all;
    }

    /// Returns only when every step is done, and every gateway knows.
    Maintenance.RetireReport run() {
        List<TrackedCloud> everyCloud = everyCloud("Retiring recovery keys needs every cloud");
        try {
            keys.retireEarlierKeys(ledger, everyCloud, KeyRetirement::renewAuthority);
            awaitJournalMoved();
            finish(everyCloud);
            askOthers();
        } finally {
            wakeIfUnfinished();
        }
        List<String> warnings = publisher.tryRefresh();
        return new Maintenance.RetireReport(
                ledger.readForClient(RetiredKits::toIssueAgain),
                warnings,
                RetiredKeyBlobs.warning(everyCloud).stream().toList());
    }

    /// Goes on with a retirement that was cut short, or that an earlier release made.
    public Duration step() {
        try {
            renewAuthorityIfNoKitIsLive();
            if (finishedKey < roster().sealingKey()) {
                moveJournalIfShipping();
                finish(clouds.up());
            }
            if (finishedKey == roster().sealingKey()) {
                retry.reset();
                return roster().authorityOutdated() ? KIT_LOOK : REST;
            }
        } catch (StoreException e) {
            LOG.debug("The rest of the retirement is put off.", e);
        }
        return retry.afterFailure();
    }

    /// An upgrade must not invalidate kits that people rely on. Only `strew key retire` may do that.
    private void renewAuthorityIfNoKitIsLive() {
        if (roster().authorityOutdated() && !CatalogKits.anyLive(ledger.local())) {
            ledger.commitChange(transaction -> {
                if (RetiredKits.noneLive(transaction)) {
                    renewAuthority(transaction);
                }
            });
            publisher.tryRefresh().forEach(problem -> LOG.warn("{}", problem));
        }
    }

    List<String> warnings() {
        KeyRoster roster = roster();
        List<String> warnings = new ArrayList<>();
        if (roster.floor().markers() < roster.sealingKey()) {
            warnings.add("The earlier keys are being retired. That ends by itself once every cloud is up.");
        }
        if (roster.authorityOutdated()
                && (CatalogKits.anyLive(ledger.local())
                        || Iterables.any(BucketRecord.all(ledger.local()), BucketRecord::published))) {
            warnings.add("Kits and publications rest on keys that a retired recovery key may open:"
                    + " run `strew key retire` again, and then issue new kits.");
        }
        return warnings;
    }

    /// Each bucket leaves the old authority's chain when it is next written or published.
    public static void renewAuthority(Transaction transaction) {
        KeyRoster roster = KeyRoster.stored(transaction);
        if (roster.authorityOutdated()) {
            roster.withNewAuthority().store(transaction);
            RetiredKits.revokeAll(transaction);
            for (BucketRecord bucket : BucketRecord.allHeld(transaction)) {
                bucket.withKeys(bucket.keys().spend()).store(transaction);
                SharedStates.dropBelow(transaction, bucket, Integer.MAX_VALUE);
            }
        }
    }

    /// The retirement has expelled the other gateways, so the shipper may be changing.
    private void awaitJournalMoved() {
        for (int tries = 0; !journalMoved(); tries++) {
            if (tries == SHIPPER_TRIES) {
                throw new StoreException(
                        StoreException.Reason.BUSY, "The gateway that ships the journal keeps changing.");
            }
            ledger.flush();
            moveJournalIfShipping();
            if (!journalMoved()) {
                askOthers();
            }
        }
    }

    private void askOthers() {
        cluster.askOthers(NAME, ANSWER_LIMIT, "the other gateways to leave the old keys");
    }

    private boolean journalMoved() {
        KeyRoster roster = roster();
        return roster.floor().journal() == roster.sealingKey();
    }

    private void moveJournalIfShipping() {
        lock.lock();
        try {
            if (!journalMoved() && ledger.maintenance().shipsHere()) {
                KeyFloor floor = new KeyFloor(roster().sealingKey(), 0);
                ledger.flush(); // So that the checkpoint has the retirement, and only the new key seals what follows.
                ledger.maintenance().checkpoint();
                sealer.raiseFloor(floor);
                // Until this moment a forged checkpoint could have displaced that one. If so, this writes another.
                ledger.maintenance().check(false, true);
                record(floor);
            }
        } finally {
            lock.unlock();
        }
    }

    /// The last two steps, as far as these clouds allow.
    private void finish(List<TrackedCloud> reached) {
        lock.lock();
        try {
            KeyRoster roster = roster();
            int key = roster.sealingKey();
            boolean complete = roster.floor().journal() == key
                    && reached.size() == clouds.all().size();
            ledger.flush(); // No marker may tell of a retirement that a recovery would not find.
            sealer.raiseFloor(roster.floor());
            updateMarkers(reached);
            if (complete && roster.floor().markers() < key) {
                record(new KeyFloor(key, key));
                updateMarkers(reached);
            }
            keys.tend(ledger, reached);
            if (complete) {
                finishedKey = key;
            }
        } finally {
            lock.unlock();
        }
    }

    /// A cloud that refuses the write must not keep the floor from the others.
    private void updateMarkers(List<TrackedCloud> clouds) {
        StoreException failure = null;
        for (TrackedCloud cloud : clouds) {
            try {
                CloudRecord record = requireNonNull(CloudRecord.find(ledger.local(), cloud.name()));
                new StoreMarker(cloud.name(), record.generation()).bringUpToDate(cloud, sealer, ledger::ensureLease);
            } catch (StoreException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void record(KeyFloor floor) {
        ledger.commitChange(
                transaction -> KeyRoster.stored(transaction).raisedTo(floor).store(transaction));
        sealer.raiseFloor(floor);
    }

    private void wakeIfUnfinished() {
        if (finishedKey < keys.keyring().newestKeyId()) {
            cluster.nudge(NAME);
        }
    }

    private KeyRoster roster() {
        return KeyRoster.stored(ledger.local());
    }
}
