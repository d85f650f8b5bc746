package strew.store.jobs;

import org.jspecify.annotations.Nullable;
import strew.store.chunk.ChunkReader;
import strew.store.chunk.ChunkStore;
import strew.store.clouds.CloudSet;
import strew.store.cluster.Cluster;
import strew.store.journal.Ledger;
import strew.store.keys.Keyring;
import strew.store.objects.InProgress;
import strew.store.objects.Namespace;
import strew.store.pack.Indexer;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pack.PackReader;
import strew.store.pack.PackWriter;
import strew.store.pack.Packs;
import strew.store.pack.RecipeCache;
import strew.store.pool.Pool;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;
import strew.store.setup.KeyringManager;
import strew.store.usage.Ages;

/// The parts of a running store that its jobs work on.
public record Plant(
        Namespace names,
        Cluster cluster,
        InProgress inProgress,
        CloudSet clouds,
        KeyringManager keys,
        MemoryBudget budget,
        Packs packs,
        PackReader packReader,
        PackWriter packWriter,
        Indexer indexer,
        RecipeCache recipes,
        ChunkStore chunks,
        ChunkReader chunkReader) {

    public Host host() {
        return names.host();
    }

    public Ledger ledger() {
        return names.ledger();
    }

    public Ages ages() {
        return names.ages();
    }

    public Keyring keyring() {
        return names.keyring();
    }

    public Pool poolOf(Pack pack) {
        return names.pools().withId(pack.pool());
    }

    /// The pack's present record, unless collection has let go of it.
    public @Nullable Pack livePack(PackId id) {
        return packs.live(id);
    }
}
