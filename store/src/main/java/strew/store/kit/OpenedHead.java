package strew.store.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.primitives.UnsignedBytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.keyservice.regression.KeyState;
import strew.store.StoreException;
import strew.store.keys.BrokenSealException;
import strew.store.keys.KitKeys;
import strew.store.keys.Sealer;
import strew.store.publish.Head;
import strew.store.publish.Page;
import strew.store.publish.PublicationCodec;

/// As much of one head as a kit opens: the newest shelf whose state it can decrypt, and by unwinding all the older
/// ones.
final class OpenedHead {
    private static final Comparator<String> KEY_ORDER =
            Comparator.comparing(key -> key.getBytes(UTF_8), UnsignedBytes.lexicographicalComparator());

    /// An object, and where it is listed.
    record Found(OpenedHead shelves, Page page, Page.Item item) {}

    private record Opened(Head.Index index, Sealer sealer) {}

    private final KitSources sources;
    private final String headName;
    private final List<Opened> shelves;

    private OpenedHead(KitSources sources, String headName, List<Opened> shelves) {
        this.sources = sources;
        this.headName = headName;
        this.shelves = shelves;
    }

    /// Null if the kit opens none of it.
    static @Nullable OpenedHead open(KitKeys keys, KitSources sources, String bucketId, String headName, Head head) {
        List<Opened> opened = new ArrayList<>();
        KeyState state = null;
        int version = 0;
        for (Head.Shelf shelf : head.shelves()) {
            for (; state != null && version > shelf.version(); version--) {
                state = keys.unwind(state);
            }
            if (state == null && shelf.sharedState() != null) {
                Optional<KeyState> shared =
                        keys.open(shelf.sharedState(), Head.stateContext(bucketId, shelf.version()));
                state = shared.orElse(null);
                version = shelf.version();
            }
            if (state != null) {
                Sealer sealer = keys.sealer(state.key(Head.KEY_PURPOSE));
                try {
                    opened.add(new Opened(PublicationCodec.open(sealer, shelf.index(), Head.Index.class), sealer));
                } catch (BrokenSealException e) {
                    throw new StoreException(
                            StoreException.Reason.DAMAGED, "A published index " + e.getMessage() + ".");
                }
            }
        }
        return opened.isEmpty() ? null : new OpenedHead(sources, headName, opened);
    }

    String headName() {
        return headName;
    }

    Head.Index newest() {
        return shelves.getFirst().index();
    }

    /// The objects from a key on, in the order of their keys' bytes. Pages are fetched as they are reached.
    Iterable<Found> from(String key) {
        List<Iterable<Found>> each = new ArrayList<>();
        for (Opened shelf : shelves) {
            Iterable<Head.PageRef> pages =
                    Iterables.filter(shelf.index().pages(), page -> KEY_ORDER.compare(page.lastKey(), key) >= 0);
            each.add(Iterables.concat(Iterables.transform(pages, ref -> {
                Page page = fetch(sources, ref.blob(), shelf.sealer(), Page.class);
                return page.items().stream()
                        .filter(item -> KEY_ORDER.compare(item.key(), key) >= 0)
                        .map(item -> new Found(this, page, item))
                        .toList();
            })));
        }
        return Iterables.mergeSorted(
                each, Comparator.comparing(found -> found.item().key(), KEY_ORDER));
    }

    /// Reads a page or a map from the first cloud that has it whole.
    static <T extends Record> T fetch(KitSources sources, String name, Sealer sealer, Class<T> type) {
        return sources.gather(
                sources.names(),
                1,
                cloud -> {
                    byte[] blob = cloud.getWhole(name, PublicationCodec.MAX_BYTES);
                    if (!PublicationCodec.nameOf(blob).equals(name)) {
                        throw new IOException("It has altered " + name + ".");
                    }
                    return PublicationCodec.open(sealer, blob, type);
                },
                answers -> answers.values().iterator().next());
    }
}
