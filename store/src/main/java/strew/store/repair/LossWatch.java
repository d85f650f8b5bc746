package strew.store.repair;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.catalog.Snapshot;
import strew.store.chunk.ChunkReader;
import strew.store.content.Content;
import strew.store.journal.Ledger;
import strew.store.objects.InProgress;
import strew.store.objects.Inventory;
import strew.store.objects.ObjectRecord;
import strew.store.objects.Roots;
import strew.store.pack.ChunkLocator;
import strew.store.pack.PackRows;
import strew.store.pack.Packs;
import strew.store.pack.UnneededLosses;
import strew.store.recipe.Entry;
import strew.store.recipe.RecipeWalk;
import strew.store.runtime.Host;

/// Ends the alarm for lost packs once every object that needed one has been uploaded again, or deleted.
///
/// It keeps an eye on one such object, and looks for another only when that one is whole or gone.
public final class LossWatch {
    public static final String NAME = "loss watch";

    private static final Logger LOG = LoggerFactory.getLogger(LossWatch.class);
    private static final Duration IDLE_REST = Duration.ofMinutes(10);
    private static final Duration LEAST_REST = Duration.ofSeconds(2);
    private static final Duration OUTAGE_REST = Duration.ofSeconds(30);
    private static final Duration WRITE_LIMIT = Duration.ofHours(1);
    /// It rests this many times as long as it has worked.
    private static final int RESTS = 10;

    private final Host host;
    private final Ledger ledger;
    private final Packs packs;
    private final Roots roots;
    private final InProgress inProgress;
    private final ChunkReader chunkReader;
    private final ChunkLocator locator;
    private Inventory.@Nullable Item lost;

    public LossWatch(
            Host host,
            Ledger ledger,
            Packs packs,
            Roots roots,
            InProgress inProgress,
            ChunkReader chunkReader,
            ChunkLocator locator) {
        this.host = host;
        this.ledger = ledger;
        this.packs = packs;
        this.roots = roots;
        this.inProgress = inProgress;
        this.chunkReader = chunkReader;
        this.locator = locator;
    }

    public Duration step() {
        try {
            if (!anyPackLost() || UnneededLosses.hold(ledger.local())) {
                lost = null;
                return IDLE_REST;
            }
            long began = host.nanoTime();
            if (lost == null || !isStillLost(lost)) {
                search();
            }
            return Comparators.max(LEAST_REST, host.since(began).multipliedBy(RESTS));
        } catch (StoreException e) {
            LOG.debug("Nobody can tell now whether objects need the lost packs.", e);
            return OUTAGE_REST;
        }
    }

    private boolean anyPackLost() {
        return PackRows.tallies(ledger.local()).stream()
                .anyMatch(tally -> tally.livePacks() > 0
                        && Long.bitCount(tally.held()) < packs.poolOf(tally).k());
    }

    private boolean isStillLost(Inventory.Item item) {
        ObjectRecord now = ledger.local().read(item.key(), ObjectRecord.class);
        return now != null && Arrays.equals(now.root(), item.record().root()) && isLost(item);
    }

    private void search() {
        byte[] search = host.randomBytes(Long.BYTES);
        ledger.commitChangeLocally(transaction -> UnneededLosses.beginSearch(transaction, search));
        inProgress.awaitEarlierWrites(WRITE_LIMIT); // They may be counting on a pack that has since been lost.
        try (Snapshot catalog = ledger.localSnapshot()) {
            lost = Iterables.tryFind(Inventory.of(catalog), item -> !item.removed() && isLost(item))
                    .orNull();
        }
        if (lost == null) {
            ledger.commitChangeLocally(transaction -> UnneededLosses.endSearch(transaction, search));
        }
    }

    /// It downloads recipes, and no data.
    private boolean isLost(Inventory.Item item) {
        Content content = roots.content(item.bucket(), item.record());
        if (content.root() == null) {
            return false;
        }
        boolean[] whole = {true};
        try {
            RecipeWalk.run(content.root(), ref -> chunkReader.readRecipe(content.pool(), ref), entries -> {
                whole[0] = whole[0]
                        && !locator.recoverable(content.pool(), Entry.needs(entries))
                                .contains(false);
                return whole[0] ? entries : List.of();
            });
        } catch (StoreException e) {
            if (e.reason() != StoreException.Reason.DAMAGED) {
                throw e;
            }
            return true;
        }
        return !whole[0];
    }
}
