package strew.store.rescue;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.time.Instant;
import java.util.Set;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.catalog.Transaction;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.CloudSet;
import strew.store.clouds.Fanout;
import strew.store.clouds.LineageFence;
import strew.store.clouds.LineageRecord;
import strew.store.clouds.StoreMarker;
import strew.store.cluster.SingleGateway;
import strew.store.config.CloudConfig;
import strew.store.config.Lineage;
import strew.store.config.StoreConfig;
import strew.store.jobs.KeyRetirement;
import strew.store.journal.LineageStart;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalQuorum;
import strew.store.keys.Keyring;
import strew.store.keys.RecoveryKey;
import strew.store.keys.Sealer;
import strew.store.pack.LockState;
import strew.store.runtime.Host;
import strew.store.setup.Adoption;
import strew.store.setup.ConfigCheck;
import strew.store.setup.KeyringManager;

/// Moves a replayed catalog to new keys and a new lineage. It writes only under that lineage's names, so a rescue that
/// is cut short here has changed nothing.
final class NewLineage {
    private final Host host;
    private final StoreConfig config;
    private final Catalog catalog;
    private final Keyring keyring;
    private final Set<String> witnesses;
    private final JournalQuorum quorum;
    private final Survey joining;

    /// Fails unless enough clouds can join. Writes nothing.
    ///
    /// @param config with the catalog's layout, in the old lineage
    /// @param witnesses the clouds that are known to be at their places
    NewLineage(Host host, StoreConfig config, Catalog catalog, Keyring keyring, Set<String> witnesses) {
        this.host = host;
        this.config = config;
        this.catalog = catalog;
        this.keyring = keyring;
        this.witnesses = witnesses;
        this.quorum = ConfigCheck.journalQuorum(config).joinedWith(JournalQuorum.stored(catalog));
        this.joining = new Survey(host, config.clouds());
        joining.ask(cloud -> witnesses.contains(cloud.name()) || requireOwnPlace(cloud));
        requireQuorum();
    }

    /// The clouds that have joined, in the old lineage.
    Survey clouds() {
        return joining;
    }

    /// Gives the new recovery key.
    RecoveryKey begin(Lineage lineage, Instant at, Progress progress) {
        progress.step("beginning a new lineage", 0, 0);
        RecoveryKey key = RecoveryKey.create(host);
        Transaction.run(catalog, transaction -> {
            KeyringManager.startOver(transaction, key, keyring.forNewLineage());
            KeyRetirement.renewAuthority(transaction);
            LockState.forgetMetadata(transaction);
            new LineageRecord(lineage.id(), host.now().toEpochMilli(), at.toEpochMilli()).store(transaction);
            // The thief could do anything to a cloud without locks, so repair first takes stock of it.
            CloudRecord.all(catalog).stream()
                    .filter(cloud -> !witnesses.contains(cloud.name()))
                    .forEach(cloud -> transaction.put(
                            CloudRecord.key(cloud.name()), new CloudRecord(cloud.name(), cloud.generation(), true)));
            return true;
        });
        StoreConfig next = config.in(lineage);
        KeyringManager keys = KeyringManager.open(host, new SingleGateway(catalog), next, key);
        joining.ask(cloud -> {
            try {
                Adoption.mark(host, cloud.in(lineage), keys, generationOf(cloud.name()));
                return true;
            } catch (StoreException e) {
                throw new IOException(e.getMessage(), e);
            }
        });
        requireQuorum();
        Sealer sealer = keys.keyring().sealer();
        try (CloudSet clouds = new CloudSet(host, sealer, next.clouds(), this::generationOf)) {
            clouds.probeAllPatiently();
            LineageStart.write(
                    host,
                    new JournalClouds(
                            host, clouds, sealer, quorum, config.tuning().writeDeadline()),
                    catalog);
        }
        return key;
    }

    /// A thief may have erased or replaced the marker, so only one that speaks against the place counts.
    private boolean requireOwnPlace(CloudConfig cloud) throws IOException {
        for (Lineage lineage : LineageFence.lineagesOn(cloud.cloud())) {
            if (StoreMarker.isOtherStores(lineage.on(cloud.cloud()), keyring.sealer())) {
                throw new IOException("It has another store's marker: correct its place, or empty it.");
            }
        }
        StoreMarker marker;
        try {
            marker = StoreMarker.inspect(cloud.cloud(), keyring.sealer()).marker();
        } catch (IOException e) {
            if (e instanceof LineageFence.FencedException || Fanout.meansDamage(e)) {
                return true;
            }
            throw e;
        } catch (RuntimeException _) {
            return true; // It opens, and is no marker.
        }
        if (!marker.cloud().equals(cloud.name()) || marker.generation() < generationOf(cloud.name())) {
            throw new IOException(
                    "Its marker is another cloud's, or from before a replacement: correct its place, or empty it.");
        }
        return true;
    }

    private int generationOf(String cloud) {
        return requireNonNull(CloudRecord.find(catalog, cloud)).generation();
    }

    private void requireQuorum() {
        if (!quorum.test(Set.copyOf(Lists.transform(joining.answering(), CloudConfig::name)))) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE,
                    "A rescue that can write needs %s: bring them back, or use --read-only.%s"
                            .formatted(quorum.describe(), joining.describeProblems()));
        }
    }
}
