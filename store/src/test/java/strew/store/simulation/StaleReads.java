package strew.store.simulation;

import static com.google.common.base.Preconditions.checkState;

import java.util.List;
import strew.store.StoreException;

/// Keeps asking a gateway that is being replaced, or runs on an old image. It may refuse, but never answer with
/// anything from before the last acknowledged write.
final class StaleReads {
    private static final int READS = 25;

    private final World world;
    private final Site site;
    private final List<Model.Name> names;
    long answered;
    long refused;

    StaleReads(World world, Site site, List<Model.Name> names) {
        this.world = world;
        this.site = site;
        this.names = names;
    }

    void watch(World.Machine narrator, Site.Gateway gateway) {
        narrator.start("stale reads", () -> {
            for (int i = 0; i < READS && !gateway.machine().died.isDone(); i++) {
                readAll(gateway);
                narrator.sleep(world.upTo(1000));
            }
        });
    }

    /// Only records, since a gateway with no clouds can still answer from those.
    void readAll(Site.Gateway gateway) {
        try {
            for (Model.Name name : names) {
                int floor = site.model.lastAcknowledged(name);
                String version = site.on(gateway.machine(), () -> versionOf(gateway, name));
                checkState(site.model.isNoOlder(name, version, floor), "%s is read as %s: stale", name, version);
                answered++;
            }
        } catch (StoreException e) {
            checkState(e.reason() == StoreException.Reason.UNAVAILABLE, "%s", e);
            refused++;
        }
    }

    /// For a bucket whose creation another gateway has acknowledged.
    void readBucket(Site.Gateway gateway, String bucket) {
        try {
            site.on(gateway.machine(), () -> gateway.store().buckets().get(bucket));
            answered++;
        } catch (StoreException e) {
            checkState(e.reason() == StoreException.Reason.UNAVAILABLE, "%s is read as stale: %s", bucket, e);
            refused++;
        }
    }

    private static String versionOf(Site.Gateway gateway, Model.Name name) {
        try {
            return gateway.store()
                    .objects()
                    .head(name.bucket(), name.key())
                    .description()
                    .etag();
        } catch (StoreException e) {
            if (e.reason() == StoreException.Reason.NO_SUCH_KEY) {
                return Model.ABSENT;
            }
            throw e;
        }
    }
}
