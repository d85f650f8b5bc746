package strew.store.recipe;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkRef;

/// Cuts a stream of entries into recipe chunks, and those chunks' entries likewise, up to one root.
public final class RecipeBuilder {
    static final int MIN_ENTRIES = 16;
    static final int MAX_ENTRIES = 1024;

    private final Function<byte[], ChunkRef> store;
    private final List<List<Entry>> levels = new ArrayList<>();

    /// `store` keeps a recipe chunk.
    public RecipeBuilder(Function<byte[], ChunkRef> store) {
        this.store = store;
    }

    public void add(Entry entry) {
        add(0, entry);
    }

    /// The root, or null if there were no entries. One entry is its own root.
    public @Nullable Entry finish() {
        for (int level = 0; level < levels.size(); level++) {
            List<Entry> open = levels.get(level);
            if (open.size() == 1 && level == levels.size() - 1) {
                return open.getFirst();
            }
            if (!open.isEmpty()) {
                add(level + 1, open.size() == 1 ? open.removeFirst() : seal(open));
            }
        }
        return null;
    }

    private void add(int level, Entry entry) {
        if (level == levels.size()) {
            levels.add(new ArrayList<>());
        }
        List<Entry> open = levels.get(level);
        open.add(entry);
        if (open.size() == MAX_ENTRIES || (open.size() >= MIN_ENTRIES && entry.endsNode())) {
            add(level + 1, seal(open));
        }
    }

    private Entry seal(List<Entry> open) {
        Entry node = Entry.above(open, store.apply(Entry.encodeNode(open)));
        open.clear();
        return node;
    }
}
