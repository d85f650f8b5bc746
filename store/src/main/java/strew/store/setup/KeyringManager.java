package strew.store.setup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobInfo;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.clouds.Fanout;
import strew.store.clouds.Listings;
import strew.store.clouds.TrackedCloud;
import strew.store.cluster.Cluster;
import strew.store.config.CloudConfig;
import strew.store.config.StoreConfig;
import strew.store.journal.Ledger;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Escrow;
import strew.store.keys.KeyFloor;
import strew.store.keys.KeyRoster;
import strew.store.keys.Keyring;
import strew.store.keys.RecoveryKey;
import strew.store.runtime.Host;

/// Keeps the wrapped keyring in the catalog and on every cloud, with the escrow's shares if there is one.
public final class KeyringManager {
    /// Journalled, so that a recovery with an earlier key knows of the later ones.
    private static final Key WRAPPED = Table.SETTING.key().with("keyring/");

    private static final int MAX_BLOB_BYTES = 1 << 20;

    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    private record Current(
            RecoveryKey key, byte[] wrapped, @Nullable Escrow escrow) {}

    private final Host host;
    private final Cluster cluster;
    private final StoreConfig config;
    private final Keyring keyring;
    private final Lock lock = new ReentrantLock();
    private volatile Current current;

    private KeyringManager(
            Host host, Cluster cluster, StoreConfig config, Keyring keyring, RecoveryKey key, byte[] wrapped) {
        this.host = host;
        this.cluster = cluster;
        this.config = config;
        this.keyring = keyring;
        this.current = new Current(key, wrapped, escrow(config, key));
    }

    public static boolean present(View catalog) {
        return !Iterables.isEmpty(catalog.rows(WRAPPED));
    }

    public static void save(Catalog catalog, RecoveryKey key, byte[] wrapped) {
        catalog.apply(new Batch().write(WRAPPED.with(key.id()), wrapped));
        catalog.sync();
    }

    /// Makes `key` the only recovery key, and the keyring's newest key the only one that is believed, in a catalog
    /// whose clouds hold nothing under the earlier ones but packs.
    public static void startOver(Transaction transaction, RecoveryKey key, Keyring keyring) {
        int newest = keyring.newestKeyId();
        transaction.rows(WRAPPED).forEach(row -> transaction.delete(row.key()));
        transaction.write(WRAPPED.with(key.id()), keyring.wrap(key));
        KeyRoster.stored(transaction)
                .withOnly(key.id(), newest)
                .raisedTo(new KeyFloor(newest, newest))
                .store(transaction);
    }

    public static KeyringManager open(Host host, Cluster cluster, StoreConfig config, RecoveryKey key) {
        Catalog catalog = cluster.catalog();
        byte[] wrapped = catalog.get(WRAPPED.with(key.id()));
        if (wrapped == null) {
            throw StoreException.refused(
                    "%s is not this store's recovery key. Keep it, since it may be another store's, and %s.",
                    config.recoveryKeyFile(),
                    cluster.shared()
                            ? "copy the store's newest key here. If this is the newest, check that [catalog] names the right database,"
                                    + " and run `strew recover` if that has lost changes"
                            : "put the right one in its place");
        }
        try {
            Keyring keyring = Keyring.unwrap(host, key, wrapped);
            KeyRoster roster = KeyRoster.stored(catalog);
            keyring.sealWith(roster.sealingKey());
            keyring.sealer().raiseFloor(roster.floor());
            cluster.declareKey(key.id());
            return new KeyringManager(host, cluster, config, keyring, key, wrapped);
        } catch (BrokenSealException e) {
            throw StoreException.refused("The keyring in the catalog %s.", e.getMessage());
        }
    }

    public Keyring keyring() {
        return keyring;
    }

    /// The names of the present key's blobs.
    public Set<String> blobNames(TrackedCloud cloud) {
        return blobs(current, cloud.name()).keySet();
    }

    /// Writes the key blobs to a cloud that has no marker yet.
    public void seed(String name, Cloud backend) throws CloudException {
        for (var blob : blobs(current, name).entrySet()) {
            backend.put(blob.getKey(), BlobContent.of(blob.getValue()));
        }
    }

    /// Checks one cloud's key blobs, and gives how many were missing or wrong.
    ///
    /// @param lease unless null, the bad blobs are rewritten, after this has run to check the lease
    public int check(TrackedCloud cloud, @Nullable Runnable lease) {
        lock.lock();
        try {
            Map<String, byte[]> blobs = blobs(current, cloud.name());
            List<String> bad = blobs.keySet().stream()
                    .filter(name -> !holds(cloud, name, requireNonNull(blobs.get(name))))
                    .toList();
            if (lease != null) {
                lease.run(); // A superseded gateway's keys may be ones that the user has replaced.
                bad.forEach(name -> cloud.await(
                        backend -> cloud.put(backend, name, BlobContent.of(requireNonNull(blobs.get(name))))));
            }
            return bad.size();
        } finally {
            lock.unlock();
        }
    }

    /// Gives the clouds the present key blobs, and deletes those that are outdated.
    public void tend(Ledger ledger, List<TrackedCloud> clouds) {
        lock.lock();
        try {
            clouds.forEach(cloud -> check(cloud, ledger::ensureLease));
            ledger.flush();
            // Until every cloud has its new escrow share, the old shares may be the only complete set.
            boolean reshared = clouds.size() == config.clouds().size();
            clouds.forEach(cloud -> deleteOutdated(cloud, ledger, reshared));
        } finally {
            lock.unlock();
        }
    }

    private void deleteOutdated(TrackedCloud cloud, Ledger ledger, boolean reshared) {
        Set<String> kept = blobNames(cloud);
        for (String prefix : List.of(RecoveryKey.KEYRING_PREFIX, Escrow.PREFIX)) {
            List<BlobInfo> listed = cloud.await(backend -> Listings.all(backend, prefix));
            // After the listing: another gateway may be making a key, which enters the roster before it reaches a
            // cloud.
            KeyRoster roster = ledger.readForClient(KeyRoster::stored);
            for (BlobInfo blob : listed) {
                String rest = blob.name().substring(prefix.length());
                if (rest.matches("[0-9a-f]{16}(-[0-9a-f]{16})?") && !kept.contains(blob.name())) {
                    String id = rest.substring(0, 16);
                    if (roster.hasRetired(id) || (prefix.equals(Escrow.PREFIX) && unneeded(roster, id, reshared))) {
                        ledger.flush(); // Another gateway's change to the roster may not be on the clouds yet.
                        ledger.deleter().delete(cloud, blob.name());
                    }
                }
            }
        }
    }

    /// Whether a key's escrow shares can be deleted. A later key's stay, since the gateway that has that key deletes
    /// this one's.
    private boolean unneeded(KeyRoster roster, String id, boolean reshared) {
        return !config.escrow() || (reshared && roster.after(current.key().id()).noneMatch(id::equals));
    }

    /// Makes a new recovery key, over a keyring with a new key. The earlier ones work until they are retired.
    public void replaceRecoveryKey(Ledger ledger, List<TrackedCloud> clouds) {
        lock.lock();
        try {
            RecoveryKey key = RecoveryKey.create(host);
            Keyring longer = keyring.withNewKey();
            Current next = new Current(key, longer.wrap(key), escrow(config, key));
            // The roster comes first, so that any key blob that a failure leaves on the clouds is on record, and can be
            // retired.
            ledger.commitChange(transaction -> KeyRoster.stored(transaction)
                    .with(current.key().id(), key.id())
                    .store(transaction));
            // That change has settled any retirement whose outcome was unknown.
            keyring.sealWith(KeyRoster.stored(cluster.catalog()).sealingKey());
            for (TrackedCloud cloud : clouds) {
                blobs(next, cloud.name())
                        .forEach(
                                (name, blob) -> cloud.await(backend -> cloud.put(backend, name, BlobContent.of(blob))));
            }
            try {
                ledger.commitChange(transaction -> {
                    transaction.write(WRAPPED.with(current.key().id()), current.wrapped());
                    transaction.write(WRAPPED.with(key.id()), next.wrapped());
                });
            } catch (StoreException e) {
                // The change may have applied, but nobody will ever have this key.
                ledger.commitChangeLocally(transaction -> transaction.delete(WRAPPED.with(key.id())));
                throw e;
            }
            key.write(config.recoveryKeyFile());
            keyring.adopt(longer);
            current = next;
            cluster.declareKey(key.id());
        } finally {
            lock.unlock();
        }
    }

    /// Leaves only the present recovery key in the roster, and from then on seals under a key that the others cannot
    /// unwrap. `alongside` adds to that transaction.
    public void retireEarlierKeys(Ledger ledger, List<TrackedCloud> clouds, Consumer<Transaction> alongside) {
        lock.lock();
        try {
            // Exports are made from the file, so the key that stays must be that one.
            if (!RecoveryKey.read(config.recoveryKeyFile())
                    .id()
                    .equals(current.key().id())) {
                throw StoreException.refused(
                        "%s is not the key that this gateway runs with: restart it first.", config.recoveryKeyFile());
            }
            clouds.forEach(cloud -> check(cloud, ledger::ensureLease));
            Key present = WRAPPED.with(current.key().id());
            // The commit may take effect even if it reports failure, and the shipper may seal before it returns. So
            // each seal reads the key from the catalog.
            keyring.sealAsStored(
                    () -> KeyRoster.stored(cluster.catalog().urgent()).sealingKey());
            ledger.commitChange(transaction -> {
                requireNewest(transaction);
                // The other gateways would go on sealing under the old key.
                cluster.expelOthers(transaction, current.key().id());
                KeyRoster.stored(transaction)
                        .withOnly(current.key().id(), keyring.newestKeyId())
                        .store(transaction);
                transaction.rows(WRAPPED).stream()
                        .map(Row::key)
                        .filter(key -> !key.equals(present))
                        .forEach(transaction::delete);
                alongside.accept(transaction);
            });
        } finally {
            lock.unlock();
        }
    }

    /// What the user has yet to do about the store's recovery keys, given the one at hand.
    public static Optional<String> advice(Lookup catalog, String keyId) {
        if (replaced(catalog, keyId)) {
            return Optional.of("This recovery key has been replaced by a newer one: put that in its place, or if it"
                    + " is lost, run `strew key replace` again.");
        }
        return KeyRoster.stored(catalog).recoveryKeys().size() > 1
                ? Optional.of(
                        "An earlier recovery key still works: keep a new export safe, and then run `strew key retire`.")
                : Optional.empty();
    }

    public Optional<String> advice() {
        return advice(cluster.catalog(), current.key().id());
    }

    public static boolean opensWith(Lookup catalog, String keyId) {
        return catalog.get(WRAPPED.with(keyId)) != null;
    }

    /// Whether a later key exists. A key whose creation failed is in the roster too, but has no saved keyring.
    public static boolean replaced(Lookup catalog, String keyId) {
        return KeyRoster.stored(catalog).after(keyId).anyMatch(id -> catalog.get(WRAPPED.with(id)) != null);
    }

    private void requireNewest(Lookup catalog) {
        if (replaced(catalog, current.key().id())) {
            throw StoreException.refused(
                    "This gateway's recovery key has been replaced: put the newer one in %s and restart it, or else run"
                            + " `strew key replace` again.",
                    config.recoveryKeyFile());
        }
    }

    private static boolean holds(TrackedCloud cloud, String name, byte[] expected) {
        try {
            return Arrays.equals(cloud.await(backend -> backend.getWhole(name, MAX_BLOB_BYTES)), expected);
        } catch (StoreException e) {
            if (Fanout.meansDamage(e.getCause())) {
                return false;
            }
            throw e;
        }
    }

    private static Map<String, byte[]> blobs(Current keys, String cloud) {
        Map<String, byte[]> blobs = new TreeMap<>(Map.of(keys.key().keyringName(), keys.wrapped()));
        if (keys.escrow() != null) {
            blobs.put(keys.escrow().name(), keys.escrow().blobFor(cloud));
        }
        return blobs;
    }

    private static @Nullable Escrow escrow(StoreConfig config, RecoveryKey key) {
        OptionalInt k = ConfigCheck.escrowThreshold(config);
        return k.isEmpty() ? null : new Escrow(key, Lists.transform(config.clouds(), CloudConfig::name), k.getAsInt());
    }
}
