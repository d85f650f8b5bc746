package strew.store.journal;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Arrays;
import strew.store.catalog.Key;
import strew.store.catalog.Records;

/// Spares the decoding of the records that every request reads, for as long as their bytes stay the same. Callers share
/// those records, and must not change them.
final class DecodedRecords {
    private static final int MOST_BYTES = 1 << 20;

    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    private record Decoded(byte[] bytes, Object record) {}

    private final Cache<Key, Decoded> known = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MOST_BYTES)
            .<Key, Decoded>weigher((key, decoded) -> key.bytes().length + decoded.bytes().length)
            .build();

    <T> T decode(Key key, byte[] bytes, Class<T> type) {
        if (!CachingView.isHot(key)) {
            return Records.decode(bytes, type);
        }
        Decoded last = known.getIfPresent(key);
        if (last == null || !Arrays.equals(last.bytes(), bytes) || !type.isInstance(last.record())) {
            last = new Decoded(bytes, Records.decode(bytes, type));
            known.put(key, last);
        }
        return type.cast(last.record());
    }
}
