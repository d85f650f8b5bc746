package strew.store.purge;

import java.time.Duration;
import strew.store.cluster.Cluster;
import strew.store.pack.Packs;
import strew.store.pack.RecipeCache;
import strew.store.repair.SpoolDrainer;

/// Deletes what the gateways' disks hold of retired packs: spooled blobs and cached recipes.
public final class LocalCopies {
    private static final String TOPIC = "erase local copies";
    private static final Duration OTHERS_LIMIT = Duration.ofMinutes(10);

    private final Cluster cluster;
    private final Packs packs;
    private final SpoolDrainer spool;
    private final RecipeCache recipes;

    public LocalCopies(Cluster cluster, Packs packs, SpoolDrainer spool, RecipeCache recipes) {
        this.cluster = cluster;
        this.packs = packs;
        this.spool = spool;
        this.recipes = recipes;
        cluster.answer(TOPIC, this::eraseOwn);
    }

    /// Fails unless every gateway that is running has done so.
    void erase() {
        var _ = eraseOwn();
        cluster.askOthers(TOPIC, OTHERS_LIMIT, "the other gateways' spools and caches");
    }

    private byte[] eraseOwn() {
        spool.releaseUnneeded();
        recipes.keepOnly(id -> packs.isUploading(id) || packs.live(id) != null);
        return new byte[0];
    }
}
