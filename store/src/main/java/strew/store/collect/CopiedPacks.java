package strew.store.collect;

import com.google.common.collect.Streams;
import java.util.List;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.Plurals;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.clouds.TrackedCloud;
import strew.store.journal.Ledger;
import strew.store.journal.ReadView;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pack.PackRows;
import strew.store.pack.Packs;
import strew.store.publish.Publisher;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;

/// The retired packs whose live chunks collection has copied. Until they go, a cloud holds those chunks twice.
///
/// So a cloud that refuses a write for lack of room loses its blobs of them before the grace is over. No other cloud
/// does, and every other condition of a deletion holds.
public final class CopiedPacks {
    private static final Logger LOG = LoggerFactory.getLogger(CopiedPacks.class);
    private static final Key ALL = Table.SETTING.key().with("copied/");
    private static final int AT_ONCE = 256;
    private static final int WIDTH = 8;

    private final Host host;
    private final Ledger ledger;
    private final Packs packs;
    private final Publisher publisher;

    public CopiedPacks(Host host, Ledger ledger, Packs packs, Publisher publisher) {
        this.host = host;
        this.ledger = ledger;
        this.packs = packs;
        this.publisher = publisher;
    }

    static void add(Transaction transaction, PackId id) {
        transaction.write(ALL.with(id.bytes()), new byte[0]);
    }

    static void remove(Transaction transaction, PackId id) {
        Key key = ALL.with(id.bytes());
        if (transaction.get(key) != null) {
            transaction.delete(key);
        }
    }

    /// Deletes some of one cloud's blobs of them, and tells whether there were any.
    boolean giveBack(TrackedCloud cloud) {
        try {
            if (heldBy(ledger.local(), cloud).isEmpty()) {
                return false;
            }
            ledger.flush();
            List<Pack> copied;
            try (ReadView state = ledger.durable()) {
                copied = heldBy(state.view(), cloud);
            }
            if (!publisher.refresh(true, Progress.NONE).failures().isEmpty()) {
                return false; // A kit knows only the places that were published.
            }
            Prefetcher.forEach(host, copied, WIDTH, pack -> empty(pack, cloud), _ -> {});
            if (!copied.isEmpty()) {
                LOG.info(
                        "Cloud {} is full, so {} that collection has copied went from it before the grace was over.",
                        cloud.name(),
                        Plurals.count(copied.size(), "pack"));
            }
            return true;
        } catch (StoreException e) {
            LOG.warn("Cloud {} is full, and no room could be made. {}", cloud.name(), e.getMessage());
            return false;
        }
    }

    private List<Pack> heldBy(View catalog, TrackedCloud cloud) {
        return Streams.stream(catalog.rows(ALL))
                .map(row -> PackRows.find(catalog, PackId.read(row.key().after(ALL))))
                .filter(Objects::nonNull)
                .filter(pack -> !pack.live() && place(pack, cloud) >= 0)
                .filter(pack -> pack.heldBy(place(pack, cloud)))
                .filter(pack -> pack.blobs().get(place(pack, cloud)).lockedUntil()
                        <= cloud.now().toEpochMilli())
                .limit(AT_ONCE)
                .toList();
    }

    /// The record stays for the next collection, which sweeps the index first.
    private Pack empty(Pack pack, TrackedCloud cloud) {
        int share = place(pack, cloud);
        ledger.deleter().delete(cloud, pack.id().name());
        ledger.commitChangeLocally(transaction -> PackRows.update(transaction, pack.id(), now -> now.without(share)));
        return pack;
    }

    private int place(Pack pack, TrackedCloud cloud) {
        return packs.poolOf(pack).clouds().indexOf(cloud);
    }
}
