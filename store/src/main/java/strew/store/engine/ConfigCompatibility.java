package strew.store.engine;

import java.util.Set;
import java.util.stream.Collectors;
import strew.codec.Threshold;
import strew.codec.dispersal.Schemes;
import strew.store.StoreException;
import strew.store.access.CatalogKits;
import strew.store.catalog.Lookup;
import strew.store.catalog.View;
import strew.store.config.CloudConfig;
import strew.store.config.PoolConfig;
import strew.store.config.StoreConfig;
import strew.store.journal.log.JournalQuorum;
import strew.store.setup.ConfigCheck;

/// What a store's journal and kits require of a configuration, before a gateway may write with it.
final class ConfigCompatibility {
    private ConfigCompatibility() {}

    static void require(StoreConfig config, View catalog) {
        requireJournalClouds(config, catalog);
        if (config.escrow()) {
            CatalogKits.requireNoneLive(catalog);
        }
        for (PoolConfig pool : config.pools()) {
            var scheme = Schemes.named(
                    pool.scheme(), new Threshold(pool.k(), pool.clouds().size()), pool.z());
            if (!scheme.traits().keyed() && CatalogKits.anyLive(catalog)) {
                throw StoreException.refused(
                        "Pool %s uses %s, which any %d of its clouds open with no secret, so a kit could read all of"
                                + " it: first revoke the kits and their credentials.",
                        pool.name(), scheme.name(), pool.k());
            }
        }
    }

    /// The journal leaves its old clouds only with the consent of a quorum of them.
    static void requireJournalClouds(StoreConfig config, Lookup catalog) {
        Set<String> configured = config.clouds().stream().map(CloudConfig::name).collect(Collectors.toSet());
        JournalQuorum quorum = ConfigCheck.journalQuorum(config).joinedWith(JournalQuorum.stored(catalog));
        for (JournalQuorum.Group group : quorum.groups()) {
            if (group.among(configured) < group.needed()) {
                throw StoreException.refused(
                        "The journal is on the clouds %s, and %d of them must stay in the configuration while it moves:"
                                + " put them back with `journal = false`, start once, and then remove them.",
                        String.join(", ", group.clouds()), group.needed());
            }
        }
    }
}
