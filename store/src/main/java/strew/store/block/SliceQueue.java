package strew.store.block;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import strew.codec.ChunkRef;
import strew.codec.Slice;
import strew.store.block.Neighbours.Known;
import strew.store.block.Neighbours.Place;
import strew.store.recipe.Entry;

/// Joins a write's chunks into slices, and hands them on in order once their blocks have secrets.
final class SliceQueue {
    private sealed interface Waiting {}

    private record Ready(Entry entry) implements Waiting {}

    private record Run(Known block, int first, int count, int span) implements Waiting {}

    private final Consumer<Entry> recipe;
    private final Deque<Waiting> waiting = new ArrayDeque<>();

    SliceQueue(Consumer<Entry> recipe) {
        this.recipe = recipe;
    }

    int size() {
        return waiting.size();
    }

    void add(Place place, int length) {
        if (waiting.peekLast() instanceof Run(Known block, int first, int count, int span)
                && block == place.block()
                && first + count == place.index()) {
            waiting.removeLast();
            waiting.add(new Run(block, first, count + 1, span + length));
        } else {
            waiting.add(new Run(place.block(), place.index(), 1, length));
        }
    }

    void add(Entry entry) {
        waiting.add(new Ready(entry));
    }

    /// @param ended whether the last slice can grow no more
    void drain(boolean ended) {
        while (waiting.size() > (ended ? 0 : 1)) {
            switch (waiting.getFirst()) {
                case Ready(Entry entry) -> recipe.accept(entry);
                case Run(Known block, int first, int count, int span) -> {
                    ChunkRef ref = block.ref;
                    if (ref == null) {
                        return;
                    }
                    recipe.accept(Entry.ofData(new Slice(ref, first, count), span));
                }
            }
            waiting.removeFirst();
        }
    }
}
