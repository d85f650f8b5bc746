package strew.store.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.store.Reopening;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Key;
import strew.store.catalog.Snapshot;
import strew.store.catalog.Table;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.LineageRecord;
import strew.store.cluster.Cluster;
import strew.store.cluster.ReopenVote;
import strew.store.config.CloudConfig;
import strew.store.config.StoreConfig;
import strew.store.journal.Ledger;
import strew.store.keys.RecoveryKey;
import strew.store.keysource.SourceCheck;
import strew.store.runtime.Host;
import strew.store.setup.Adoption;
import strew.store.setup.ConfigCheck;
import strew.store.setup.KeyringManager;
import strew.store.setup.LockCheck;
import strew.store.setup.PoolLayout;

/// The [Setup] of an open store.
record RunningSetup(
        StoreConfig config, Host host, Cluster cluster, KeyringManager keys, Ledger ledger, ReopenVote votes)
        implements Setup {
    /// Not journalled: a gateway whose export is still valid announces it again.
    private static final Key EXPORT = Table.LOCAL.key().with("export");

    private static final Key EXPORT_TIME = Table.LOCAL.key().with("exported");

    @Override
    public String storeId() {
        return keys.keyring().storeId();
    }

    @Override
    public boolean readOnly() {
        return ledger.readOnly();
    }

    @Override
    public Reopening vote(StoreConfig next, Reopening.Stage own) {
        String layout = ConfigCheck.layout(next);
        return cluster.shared() && !layout.equals(ConfigCheck.layout(config))
                ? votes.cast(layout, own)
                : new Reopening(own, List.of());
    }

    @Override
    public void checkStart(StoreConfig next) {
        check(next, true);
    }

    @Override
    public void checkReload(StoreConfig next) {
        check(next, false);
    }

    private void check(StoreConfig next, boolean alone) {
        try {
            Stores.check(next);
            requireCatalog(next);
            if (alone) {
                requireAgreement(next);
            }
            try (Snapshot catalog = cluster.catalog().snapshot()) {
                LineageRecord.require(catalog, next.lineage());
                var _ = new PoolLayout(host, catalog, next.pools());
                if (readOnly()) {
                    return;
                }
                ConfigCompatibility.require(next, catalog);
            }
            SourceCheck.requireAvailable(next);
            LockCheck.require(host, next.clouds());
            for (CloudConfig cloud : next.clouds()) {
                if (CloudRecord.find(cluster.catalog(), cloud.name()) == null) {
                    Adoption.requireFree(host, cloud, keys.keyring().sealer(), false);
                }
            }
        } finally {
            Stores.closeClouds(next);
        }
    }

    private void requireCatalog(StoreConfig next) {
        if (Objects.equals(next.database(), config.database())) {
            return;
        }
        Catalogs catalogs = Stores.catalogsOf(next);
        if (!catalogs.exists(StoreOpener.catalogPlace(next))) {
            throw StoreException.refused(
                    "There is no catalog in %s: put [catalog] back as it was, or stop the server and run `strew catalog move`.",
                    catalogs.describe(StoreOpener.catalogPlace(next)));
        }
    }

    private void requireAgreement(StoreConfig next) {
        if (cluster.gateways().size() > 1 && !ConfigCheck.layout(next).equals(ConfigCheck.layout(config))) {
            throw StoreException.refused(
                    "The other gateways run with other clouds, locks, pools or escrow. To change those, give every gateway"
                            + " the new configuration, and run `strew reload` on each.");
        }
    }

    @Override
    public boolean opensWith(RecoveryKey key) {
        return KeyringManager.opensWith(cluster.catalog(), key.id());
    }

    @Override
    public boolean hasReplaced(RecoveryKey key) {
        return KeyringManager.replaced(cluster.catalog(), key.id());
    }

    @Override
    public void announceExport(RecoveryKey key, String fingerprint) {
        if (cluster.shared()) {
            cluster.catalog().apply(new Batch().write(EXPORT, (scope(key) + fingerprint).getBytes(UTF_8)));
        }
    }

    @Override
    public void noteExport(Instant time) {
        if (time.toEpochMilli() > cluster.catalog().tally(EXPORT_TIME)) {
            cluster.catalog().apply(new Batch().write(EXPORT_TIME, Longs.toByteArray(time.toEpochMilli())));
        }
    }

    @Override
    public @Nullable Instant lastExport() {
        long millis = cluster.catalog().tally(EXPORT_TIME);
        return millis == 0 ? null : Instant.ofEpochMilli(millis);
    }

    @Override
    public Optional<String> announcedExport(RecoveryKey key) {
        byte[] row = cluster.shared() ? cluster.catalog().get(EXPORT) : null;
        if (row == null) {
            return Optional.empty();
        }
        String text = new String(row, UTF_8);
        String scope = scope(key);
        return text.startsWith(scope) ? Optional.of(text.substring(scope.length())) : Optional.empty();
    }

    /// Changes with the key, the clouds and the pools, and whenever a cloud is replaced.
    private String scope(RecoveryKey key) {
        return "%s %s %s "
                .formatted(
                        key.id(),
                        ConfigCheck.layout(config),
                        Lists.transform(CloudRecord.all(cluster.catalog()), CloudRecord::generation));
    }
}
