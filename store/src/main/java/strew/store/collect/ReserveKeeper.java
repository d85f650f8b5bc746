package strew.store.collect;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.codec.ChunkKind;
import strew.store.StoreException;
import strew.store.clouds.Member;
import strew.store.clouds.Reserve;
import strew.store.pack.PackRows;
import strew.store.publish.Publisher;
import strew.store.upkeep.Plant;

/// Keeps each cloud's [Reserve] at its size, and tells the other gateways when this one has drawn on it.
public final class ReserveKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(ReserveKeeper.class);
    private static final String DRAWN = "reserve drawn on ";
    private static final Duration REST = Duration.ofMinutes(1);

    private final Plant plant;
    private final Publisher publisher;

    public ReserveKeeper(Plant plant, Publisher publisher) {
        this.plant = plant;
        this.publisher = publisher;
    }

    public void start() {
        for (Member member : plant.members().all()) {
            plant.cluster().whenNudged(DRAWN + member.name(), member.reserve()::doubt);
            plant.members().whenOneReturns(member.reserve()::doubt); // It may be a replacement.
            member.reserve().belongTo(new Reserve.Owner() {
                @Override
                public void drawn() {
                    plant.cluster().nudge(DRAWN + member.name());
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
                    return CopiedPacks.giveBack(plant, publisher, member);
                }
            });
        }
    }

    public Duration step() {
        if (plant.ledger().stopped() != null) {
            return REST;
        }
        fit();
        plant.members().up().forEach(member -> member.reserve().measure());
        plant.members().up().stream()
                .filter(member -> member.reserve().untended())
                .forEach(this::tend);
        return REST;
    }

    private void tend(Member member) {
        try {
            plant.ledger().awaitWritable();
            member.await(member.reserve()::tend);
        } catch (StoreException e) {
            LOG.debug("The reserve on cloud {} is put off.", member.name(), e);
        }
    }

    /// Sizes the reserves by what the catalog says that the clouds hold.
    private void fit() {
        Map<Member, Long> stored = new HashMap<>();
        for (PackRows.Tally tally : PackRows.tallies(plant.ledger().latest())) {
            List<Member> members = plant.names().pools().withId(tally.pool()).members();
            for (int cloud = 0; cloud < members.size(); cloud++) {
                stored.merge(members.get(cloud), (tally.held() >>> cloud & 1) * tally.bytes(), Long::sum);
            }
        }
        long checkpointRoom = plant.ledger().checkpointRoom();
        // A pack may overshoot by a chunk, and has a table.
        long packLength = plant.packWriter().fullLength(ChunkKind.DATA) * 9L / 8;
        // A cloud that holds only the journal has deletes to record too.
        long least = stored.values().stream().anyMatch(bytes -> bytes > 0) ? 1 : 0;
        for (Member member : plant.members().all()) {
            boolean journal = member.config().journal();
            member.reserve()
                    .fit(
                            Math.max(journal ? least : 0, stored.getOrDefault(member, 0L)),
                            journal ? checkpointRoom : 0,
                            packLength);
        }
    }
}
