package strew.store.journal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.View;

/// Stands in for a snapshot of a shared catalog, for a reader of a few keys, without holding a connection.
///
/// Each read gets the earlier keys again too, at one moment. If none has changed, all that was read is of that
/// moment.
final class PointReads implements View {
    private static final int MOST_KEYS = 16;

    /// The reader must begin again on a real snapshot.
    @SuppressWarnings("serial") // Never serialized.
    private static final class NeedsSnapshot extends RuntimeException {
        NeedsSnapshot() {
            super(null, null, false, false);
        }
    }

    private final View latest;
    private final DecodedRecords records;
    private List<Key> keys = List.of();
    private List<byte @Nullable []> values = List.of();
    private boolean sufficient = true;

    /// The catalog must look many keys up at one moment.
    PointReads(View latest, DecodedRecords records) {
        this.records = records;
        this.latest = latest;
    }

    /// Whether the reader has seen one state, so that its result or its failure counts.
    boolean sufficient() {
        return sufficient;
    }

    @Override
    public <T> @Nullable T read(Key key, Class<T> type) {
        byte[] value = get(key);
        return value == null ? null : records.decode(key, value, type);
    }

    @Override
    public byte @Nullable [] get(Key key) {
        return getAll(List.of(key)).getFirst();
    }

    @Override
    public List<byte @Nullable []> getAll(List<Key> wanted) {
        require(keys.size() + wanted.size() <= MOST_KEYS);
        if (!keys.containsAll(wanted)) {
            List<Key> all =
                    Stream.concat(keys.stream(), wanted.stream()).distinct().toList();
            List<byte @Nullable []> now = latest.getAll(all);
            for (int i = 0; i < keys.size(); i++) {
                require(Arrays.equals(values.get(i), now.get(i)));
            }
            keys = all;
            values = now;
        }
        List<byte @Nullable []> found = new ArrayList<>(wanted.size());
        wanted.forEach(key -> found.add(values.get(keys.indexOf(key))));
        return found;
    }

    @Override
    public List<Row> scan(Key from, Key to, int limit) {
        throw giveUp();
    }

    private void require(boolean condition) {
        if (!condition) {
            throw giveUp();
        }
    }

    private NeedsSnapshot giveUp() {
        sufficient = false;
        return new NeedsSnapshot();
    }
}
