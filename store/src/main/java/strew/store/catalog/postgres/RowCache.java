package strew.store.catalog.postgres;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.store.RequestStart;
import strew.store.catalog.Key;

/// Rows as they all were after one transaction. Each look-up and each commit brings it up to date by the [ChangeLog].
///
/// It answers only if the database has confirmed it since the request arrived, and if this gateway has seen no later
/// transaction in any way. So a change that has been answered holds for every later request, and no thread reads an
/// older state than another already has, on which the gateways' questions to each other rely.
final class RowCache {
    private static final int MOST_BYTES = 8 << 20;
    private static final int BYTES_AN_ENTRY = 160;

    /// What was so when a statement began.
    ///
    /// @param count the transaction that the cache was at
    record Asked(long count, long disruptions, long nanoTime) {}

    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    private record Entry(Key key, byte @Nullable [] value) {
        int weight() {
            return BYTES_AN_ENTRY + key.bytes().length + (value == null ? 0 : value.length);
        }
    }

    private final WriteLockRow writeLock;
    /// By the key's hash, as the log names it.
    private final Cache<Long, Entry> entries = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MOST_BYTES)
            .<Long, Entry>weigher((_, entry) -> entry.weight())
            .build();

    private long count = -1;
    private long disruptions = -1;
    private long confirmed;

    RowCache(WriteLockRow writeLock) {
        this.writeLock = writeLock;
    }

    /// The values at one moment, or null if the database must be asked.
    synchronized @Nullable List<byte @Nullable []> find(List<Key> keys) {
        if (count < writeLock.floor()
                || disruptions != writeLock.disruptions.count()
                || !RequestStart.accepts(confirmed)) {
            return null;
        }
        List<byte @Nullable []> values = new ArrayList<>(keys.size());
        for (Key key : keys) {
            Entry entry = entries.getIfPresent(ChangeLog.hash(key));
            if (entry == null || !entry.key().equals(key)) {
                return null;
            }
            values.add(entry.value());
        }
        return values;
    }

    synchronized Asked ask() {
        return new Asked(count, writeLock.disruptions.count(), System.nanoTime());
    }

    /// Takes in what a statement has found after transaction `at`.
    ///
    /// @param rows those of the `keys` that there are, and the log's since `asked`
    synchronized void learn(Asked asked, long at, Collection<Key> keys, Map<Key, byte[]> rows) {
        long now = writeLock.disruptions.count();
        // An answer from before a failover may come after one from the new server.
        if (asked.disruptions() != now || (disruptions == now && at < count)) {
            return;
        }
        if (disruptions != now || !ChangeLog.replay(rows, count, at, entries::invalidate)) {
            entries.invalidateAll();
            confirmed = asked.nanoTime();
        } else if (asked.nanoTime() - confirmed > 0) {
            confirmed = asked.nanoTime();
        }
        disruptions = now;
        count = at;
        keep(keys, rows);
    }

    /// Takes in this gateway's own transaction, the one after `at`.
    synchronized void committed(Asked asked, long at, Collection<Key> written, Map<Key, byte[]> rows) {
        if (count == at && disruptions == asked.disruptions()) {
            count++;
            keep(written, rows);
        }
    }

    private void keep(Collection<Key> keys, Map<Key, byte[]> rows) {
        for (Key key : keys) {
            if (ChangeLog.covers(key)) {
                entries.put(ChangeLog.hash(key), new Entry(key, rows.get(key)));
            }
        }
    }
}
