package strew.store.collect;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.codec.ChunkKind;
import strew.store.StoreException;
import strew.store.clouds.Reserve;
import strew.store.clouds.TrackedCloud;
import strew.store.jobs.Plant;
import strew.store.pack.PackRows;
import strew.store.publish.Publisher;

/// Keeps each cloud's [Reserve] at its size, and tells the other gateways when this one has drawn on it.
public final class ReserveManager {
    private static final Logger LOG = LoggerFactory.getLogger(ReserveManager.class);
    private static final String DRAWN = "reserve drawn on ";
    private static final Duration REST = Duration.ofMinutes(1);

    private final Plant plant;
    private final Publisher publisher;

    public ReserveManager(Plant plant, Publisher publisher) {
        this.plant = plant;
        this.publisher = publisher;
    }

    public void start() {
        for (TrackedCloud cloud : plant.clouds().all()) {
            plant.cluster().whenNudged(DRAWN + cloud.name(), cloud.reserve()::doubt);
            plant.clouds().whenOneReturns(cloud.reserve()::doubt); // It may be a replacement.
            cloud.reserve().belongTo(new Reserve.Owner() {
                @Override
                public void drawn() {
                    plant.cluster().nudge(DRAWN + cloud.name());
                }

                @Override
                public void refit() {
                    try {
                        fit();
                    } catch (StoreException e) {
                        LOG.debug("The reserves keep their sizes for now.", e);
                    }
                }

                @Override
                public boolean giveBack() {
                    return CopiedPacks.giveBack(plant, publisher, cloud);
                }
            });
        }
    }

    public Duration step() {
        if (plant.ledger().stopped() != null) {
            return REST;
        }
        fit();
        plant.clouds().up().forEach(cloud -> cloud.reserve().measure());
        plant.clouds().up().stream().filter(cloud -> cloud.reserve().untended()).forEach(this::tend);
        return REST;
    }

    private void tend(TrackedCloud cloud) {
        try {
            plant.ledger().awaitWritable();
            cloud.await(cloud.reserve()::tend);
        } catch (StoreException e) {
            LOG.debug("The reserve on cloud {} is put off.", cloud.name(), e);
        }
    }

    /// Sizes the reserves by what the catalog says that the clouds hold.
    private void fit() {
        Map<TrackedCloud, Long> stored = new HashMap<>();
        for (PackRows.Tally tally : PackRows.tallies(plant.ledger().local())) {
            List<TrackedCloud> clouds =
                    plant.names().pools().withId(tally.pool()).clouds();
            for (int share = 0; share < clouds.size(); share++) {
                stored.merge(clouds.get(share), (tally.held() >>> share & 1) * tally.bytes(), Long::sum);
            }
        }
        long checkpointRoom = plant.ledger().checkpointRoom();
        // A pack may overshoot by a chunk, and has a table.
        long packLength = plant.packWriter().fullLength(ChunkKind.DATA) * 9L / 8;
        // A cloud that holds only the journal has deletes to record too.
        long least = stored.values().stream().anyMatch(bytes -> bytes > 0) ? 1 : 0;
        for (TrackedCloud cloud : plant.clouds().all()) {
            boolean journal = cloud.config().journal();
            cloud.reserve()
                    .fit(
                            Math.max(journal ? least : 0, stored.getOrDefault(cloud, 0L)),
                            journal ? checkpointRoom : 0,
                            packLength);
        }
    }
}
