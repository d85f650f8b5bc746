package strew.store.catalog.postgres;

import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;

/// Reads a few keys at one moment: from the [RowCache], or else in one statement with whoever else is waiting.
final class LookUps implements AutoCloseable {
    /// More would hold up the others, and push their rows out of the cache.
    static final int MOST_KEYS = 64;

    private final Lane lane;
    private final RowCache cache;
    private final GroupQueue<List<Key>, Map<Key, byte[]>> queue;

    LookUps(Lane lane, RowCache cache, Disruptions disruptions) {
        this.lane = lane;
        this.cache = cache;
        this.queue = new GroupQueue<>("catalog reader", disruptions, new GroupQueue.Work<>() {
            @Override
            public List<Map<Key, byte[]>> run(List<List<Key>> group) throws SQLException {
                return Collections.nCopies(group.size(), fetch(group));
            }

            @Override
            public int keysIn(List<Key> keys) {
                return keys.size();
            }
        });
    }

    List<byte @Nullable []> getAll(List<Key> keys) {
        List<byte @Nullable []> cached = cache.find(keys);
        return cached != null ? cached : Sql.inOrder(keys, queue.call(keys));
    }

    private Map<Key, byte[]> fetch(List<List<Key>> group) throws SQLException {
        Set<Key> keys = new HashSet<>();
        group.forEach(keys::addAll);
        RowCache.Asked asked = cache.ask();
        Lane.Found found = lane.lookUp(lane.sql.getWithChanges(keys, asked.count()));
        Map<Key, byte[]> rows = Sql.byKey(found.rows());
        cache.learn(asked, found.transaction(), keys, rows);
        return rows;
    }

    @Override
    public void close() {
        queue.close();
    }
}
