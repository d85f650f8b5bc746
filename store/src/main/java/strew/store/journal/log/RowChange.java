package strew.store.journal.log;

import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Batch;
import strew.store.catalog.Key;

/// One key's new value, or its deletion.
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record RowChange(byte[] key, byte @Nullable [] value) {
    public int weight() {
        return key.length + (value == null ? 0 : value.length) + 16;
    }

    public static Batch batch(List<RowChange> changes) {
        Batch batch = new Batch();
        changes.forEach(change -> batch.write(new Key(change.key()), change.value()));
        return batch;
    }
}
