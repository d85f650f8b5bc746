package strew.store.kit;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkKind;
import strew.store.StoreException;
import strew.store.kit.ShareReader.Located;
import strew.store.publish.PlaceMap;
import strew.store.recipe.Entry;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;

/// Streams one object. It walks the recipe in the order in which the publisher did, so the places come as they are
/// needed.
final class ObjectCopy {
    private static final int WINDOW_BYTES = 4 << 20;
    private static final int WINDOWS_AHEAD = 4;
    private static final int NODES_AT_ONCE = 64;

    private record Placed(Entry entry, PlaceMap.Place place) {
        Located located() {
            return new Located(entry.height() == 0 ? ChunkKind.DATA : ChunkKind.RECIPE, entry.ref(), place);
        }
    }

    /// A node's entries, and the bytes of those that are nodes themselves.
    private record Level(Iterator<Placed> entries, Iterator<byte[]> nodes) {}

    private final ShareReader reader;
    private final Supplier<PlaceMap.Place> nextPlace;
    private final Deque<Level> levels = new ArrayDeque<>();
    private long toSkip;

    private ObjectCopy(ShareReader reader, Supplier<PlaceMap.Place> nextPlace, long offset) {
        this.toSkip = offset;
        this.reader = reader;
        this.nextPlace = nextPlace;
    }

    /// @param offset how much an earlier try has written, which is whole chunks
    static void run(
            Host host, ShareReader reader, byte[] root, Supplier<PlaceMap.Place> places, long offset, OutputStream out)
            throws IOException {
        ObjectCopy copy = new ObjectCopy(reader, places, offset);
        copy.enter(root);
        Iterator<List<Located>> windows = new AbstractIterator<>() {
            @Override
            protected @Nullable List<Located> computeNext() {
                List<Located> window = copy.nextWindow();
                return window.isEmpty() ? endOfData() : window;
            }
        };
        try {
            Prefetcher.forEach(host, () -> windows, WINDOWS_AHEAD, reader::read, chunks -> write(chunks, out));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private void enter(byte[] node) {
        List<Placed> entries = new ArrayList<>();
        Entry.decodeNode(node).forEach(entry -> entries.add(new Placed(entry, nextPlace.get())));
        List<Located> nodes = entries.stream()
                .filter(placed -> placed.entry().height() > 0)
                .map(Placed::located)
                .toList();
        Iterator<List<Located>> batches = Lists.partition(nodes, NODES_AT_ONCE).iterator();
        levels.push(new Level(
                entries.iterator(),
                Iterators.concat(
                        Iterators.transform(batches, batch -> reader.read(batch).iterator()))));
    }

    private List<Located> nextWindow() {
        List<Located> window = new ArrayList<>();
        for (long bytes = 0; bytes < WINDOW_BYTES && !levels.isEmpty(); ) {
            Level level = levels.getFirst();
            Placed next = level.entries().hasNext() ? level.entries().next() : null;
            if (next == null) {
                levels.pop();
            } else if (next.entry().height() > 0) {
                enter(level.nodes().next());
            } else if (toSkip > 0) {
                toSkip -= next.entry().span();
                if (toSkip < 0) {
                    throw new StoreException(StoreException.Reason.CONFLICT, "It was rewritten during the restore.");
                }
            } else {
                window.add(next.located());
                bytes += next.entry().span();
            }
        }
        return window;
    }

    private static void write(List<byte[]> chunks, OutputStream out) {
        try {
            for (byte[] chunk : chunks) {
                out.write(chunk);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
