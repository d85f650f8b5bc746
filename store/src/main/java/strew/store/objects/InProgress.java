package strew.store.objects;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.cluster.Cluster;
import strew.store.content.Content;
import strew.store.content.Contents;
import strew.store.keys.Keyring;
import strew.store.pack.Packs;
import strew.store.pool.Pools;
import strew.store.pool.TenantId;
import strew.store.recipe.Entry;
import strew.store.runtime.Activity;

/// The writes, uploads and reads that are in progress on all the gateways. None of them costs a row in the catalog:
/// a job that needs to know asks each gateway.
public final class InProgress {
    private static final String WRITES = "earlier writes";
    private static final String PUTS = "earlier uploads";
    private static final String PINS = "running reads";
    private static final Duration LONGEST_WRITE = Duration.ofHours(6);
    private static final Duration LONGEST_PUT = Duration.ofHours(1);
    private static final Duration PINS_LIMIT = Duration.ofMinutes(10);

    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    record Pin(int pool, long tenant, byte[] root) {}

    @StoredRecord(version = 1)
    record Pins(List<Pin> pins) {}

    private final Cluster cluster;
    private final Keyring keyring;
    private final Pools pools;
    private final Contents contents;

    public InProgress(Cluster cluster, Keyring keyring, Pools pools, Contents contents, Packs packs) {
        this.cluster = cluster;
        this.keyring = keyring;
        this.pools = pools;
        this.contents = contents;
        cluster.answer(WRITES, () -> outlast(contents.writes(), LONGEST_WRITE, WRITES));
        cluster.answer(PUTS, () -> outlast(packs.puts(), LONGEST_PUT, PUTS));
        cluster.answer(PINS, this::sealedPins);
    }

    private static byte[] outlast(Activity work, Duration limit, String what) {
        work.awaitEarlier(limit, what + " to end");
        return new byte[0];
    }

    public void awaitEarlierWrites(Duration limit) {
        outlast(contents.writes(), limit, WRITES);
        cluster.askOthers(WRITES, limit, WRITES + " to end");
    }

    /// After this, a blob that another gateway had uploaded before is in the catalog, or never will be.
    public void awaitOthersUploads() {
        cluster.askOthers(PUTS, LONGEST_PUT, PUTS + " to end");
    }

    /// All content that is being read from states of the catalog earlier than the present one.
    public List<Content> pinned() {
        List<Content> pinned = new ArrayList<>(contents.pinned());
        for (byte[] sealed : cluster.askOthers(PINS, PINS_LIMIT, "the other gateways' reads")) {
            for (Pin pin : Records.decode(keyring.sealer().openOwn(PINS, sealed), Pins.class)
                    .pins()) {
                pinned.add(new Content(
                        pools.withId(pin.pool()),
                        new TenantId(pin.tenant()),
                        Entry.decodeNode(pin.root()).getFirst()));
            }
        }
        return pinned;
    }

    /// Sealed, since a root opens its object and this goes through the database.
    private byte[] sealedPins() {
        List<Pin> pins = new ArrayList<>();
        for (Content content : contents.pinned()) {
            if (content.root() != null) {
                pins.add(new Pin(
                        content.pool().id(), content.tenant().number(), Entry.encodeNode(List.of(content.root()))));
            }
        }
        return keyring.sealer().seal(PINS, Records.encode(new Pins(pins)));
    }
}
