package strew.store.block;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import strew.codec.ChunkRef;
import strew.codec.Slice;
import strew.store.block.Neighbours.Known;
import strew.store.block.Neighbours.Place;
import strew.store.recipe.Entry;
import strew.store.recipe.RecipeBuilder;

/// Joins a write's chunks into slices, and hands them on in order once their blocks have secrets.
final class SliceQueue {
    private sealed interface Waiting {}

    private record Ready(Consumer<RecipeBuilder> step) implements Waiting {}

    private record Run(Known block, int first, int count, int span) implements Waiting {}

    private final RecipeBuilder recipe;
    private final Consumer<Slice> joined;
    private final Deque<Waiting> waiting = new ArrayDeque<>();

    /// @param joined is told of each slice that it has joined
    SliceQueue(RecipeBuilder recipe, Consumer<Slice> joined) {
        this.recipe = recipe;
        this.joined = joined;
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

    /// Takes a step that waits only for those before it.
    void add(Consumer<RecipeBuilder> step) {
        waiting.add(new Ready(step));
    }

    /// @param ended whether the last slice can grow no more
    void drain(boolean ended) {
        while (waiting.size() > (ended ? 0 : 1)) {
            switch (waiting.getFirst()) {
                case Ready(Consumer<RecipeBuilder> step) -> step.accept(recipe);
                case Run(Known block, int first, int count, int span) -> {
                    ChunkRef ref = block.ref;
                    if (ref == null) {
                        return;
                    }
                    Slice slice = new Slice(ref, first, count);
                    joined.accept(slice);
                    recipe.add(Entry.ofData(slice, span));
                }
            }
            waiting.removeFirst();
        }
    }
}
