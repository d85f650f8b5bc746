package strew.store.publish;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.Zstd;
import com.google.common.hash.Hashing;
import java.util.Map;
import strew.store.catalog.Records;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Sealer;

/// Indexes, pages and maps as bytes. A page or a map is named by its hash, so the head's signature covers it.
public final class PublicationCodec {
    public static final int MAX_BYTES = 64 << 20;

    static final String PREFIX = "published/";

    /// The name that each type is sealed to. These are part of the format, whatever the classes are called.
    private static final Map<Class<?>, String> SEAL_NAMES =
            Map.of(Head.Index.class, "Index", Page.class, "Page", PlaceMap.class, "PlaceMap");

    private PublicationCodec() {}

    static byte[] seal(Sealer sealer, Record record) {
        return sealer.seal(sealName(record.getClass()), Zstd.compress(Records.encode(record), 1));
    }

    public static <T extends Record> T open(Sealer sealer, byte[] blob, Class<T> type) throws BrokenSealException {
        return Records.decode(Zstd.decompress(sealer.open(sealName(type), blob)), type);
    }

    private static String sealName(Class<?> type) {
        return requireNonNull(SEAL_NAMES.get(type));
    }

    public static String nameOf(byte[] blob) {
        String hash = Hashing.sha256().hashBytes(blob).toString();
        return PREFIX + "blobs/" + hash.substring(0, 2) + "/" + hash.substring(2);
    }
}
