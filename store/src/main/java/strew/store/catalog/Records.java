package strew.store.catalog;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Bytes;
import strew.store.StoreException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.dataformat.cbor.CBORMapper;

/// The bytes of a [StoredRecord]: its type's version, then a CBOR map whose keys are its components' names.
public final class Records {
    private static final ClassValue<Integer> VERSIONS = new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> type) {
            StoredRecord stored = type.getAnnotation(StoredRecord.class);
            checkArgument(stored != null, "%s is not marked as a stored record", type);
            return stored.version();
        }
    };
    private static final CBORMapper CBOR = CBORMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    private Records() {}

    public static byte[] encode(Object record) {
        return Bytes.concat(new byte[] {VERSIONS.get(record.getClass()).byteValue()}, CBOR.writeValueAsBytes(record));
    }

    /// Bytes that differ between any two values, for a hash. They are never decoded, but some hashes are stored.
    public static byte[] forHashing(Object value) {
        return Bytes.concat(new byte[] {1}, CBOR.writeValueAsBytes(value));
    }

    public static <T> T decode(byte[] bytes, Class<T> type) {
        checkVersion(bytes[0], VERSIONS.get(type), "A record");
        return CBOR.readValue(bytes, 1, bytes.length - 1, type);
    }

    /// Refuses what a later release wrote.
    public static void checkVersion(int found, int known, String what) {
        if (found < 1 || found > known) {
            throw StoreException.incompatible(
                    "%s has format version %d, and this strew reads up to version %d: use a newer strew.",
                    what, found, known);
        }
    }
}
