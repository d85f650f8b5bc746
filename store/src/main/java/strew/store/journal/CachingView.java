package strew.store.journal;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Records;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.catalog.View;

/// A state that never changes, which remembers the records that every request reads several times: its bucket's and its
/// user's. Callers share those records, and must not change them.
final class CachingView implements View {
    private static final List<Table> HOT =
            List.of(Table.BUCKET, Table.BUCKET_SETTING, Table.LIFECYCLE, Table.POLICY, Table.ACCESS_KEY, Table.USER);
    private static final int MOST_BYTES = 1 << 20;
    private static final int BYTES_AN_ENTRY = 128;

    private final View state;
    private final Map<Key, Optional<Object>> records = new ConcurrentHashMap<>();
    private final AtomicInteger bytes = new AtomicInteger();

    CachingView(View state) {
        this.state = state;
    }

    static boolean isHot(Key key) {
        return HOT.stream().anyMatch(table -> table.holds(key));
    }

    @Override
    public <T> @Nullable T read(Key key, Class<T> type) {
        Optional<Object> known = records.get(key);
        if (known != null) {
            return known.isPresent() ? type.cast(known.get()) : null;
        }
        byte[] value = state.get(key);
        T record = value == null ? null : Records.decode(value, type);
        if (bytes.get() < MOST_BYTES && isHot(key)) {
            bytes.addAndGet(BYTES_AN_ENTRY + key.bytes().length + (value == null ? 0 : value.length));
            records.put(key, Optional.ofNullable(record));
        }
        return record;
    }

    @Override
    public byte @Nullable [] get(Key key) {
        return state.get(key);
    }

    @Override
    public List<byte @Nullable []> getAll(List<Key> keys) {
        return state.getAll(keys);
    }

    @Override
    public List<Row> scan(Key from, Key to, int limit) {
        return state.scan(from, to, limit);
    }
}
