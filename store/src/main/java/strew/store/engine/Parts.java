package strew.store.engine;

import strew.store.catalog.Catalog;
import strew.store.clouds.CloudSet;
import strew.store.cluster.Cluster;
import strew.store.config.StoreConfig;
import strew.store.journal.Ledger;
import strew.store.journal.log.JournalClouds;
import strew.store.keysource.KeySources;
import strew.store.pool.Pools;
import strew.store.runtime.Host;
import strew.store.setup.KeyringManager;

/// What a store has before any object is touched.
record Parts(
        StoreConfig config,
        Host host,
        Cluster cluster,
        KeyringManager keys,
        CloudSet clouds,
        JournalClouds journal,
        Ledger ledger,
        Pools pools,
        KeySources keySources) {
    Catalog catalog() {
        return cluster.catalog();
    }
}
