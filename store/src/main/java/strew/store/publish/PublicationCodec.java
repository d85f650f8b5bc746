package strew.store.publish;

import com.github.luben.zstd.Zstd;
import com.google.common.hash.Hashing;
import strew.store.catalog.Records;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Sealer;

/// Indexes, pages and maps as bytes. A page or a map is named by its hash, so the head's signature covers it.
public final class PublicationCodec {
    public static final int MAX_BYTES = 64 << 20;

    static final String PREFIX = "published/";

    private PublicationCodec() {}

    static byte[] seal(Sealer sealer, Record record) {
        return sealer.seal(record.getClass().getSimpleName(), Zstd.compress(Records.encode(record), 1));
    }

    public static <T extends Record> T open(Sealer sealer, byte[] blob, Class<T> type) throws BrokenSealException {
        return Records.decode(Zstd.decompress(sealer.open(type.getSimpleName(), blob)), type);
    }

    public static String nameOf(byte[] blob) {
        String hash = Hashing.sha256().hashBytes(blob).toString();
        return PREFIX + "blobs/" + hash.substring(0, 2) + "/" + hash.substring(2);
    }
}
