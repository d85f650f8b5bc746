package strew.store.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.StoredRecord;

/// Where a kit starts on a bucket. Every kit can open it, and learns from it only the formulas.
///
/// @param shelves newest first
@StoredRecord(version = 1)
public record Head(List<Shelf> shelves) {
    public static final String PREFIX = "published/heads/";
    /// The bucket's id, and a generation that only rises.
    public static final Pattern NAME = Pattern.compile(PREFIX + "([0-9a-f]{16})-[0-9a-f]{16}");
    /// What the key state is asked for, to seal its shelf's index and pages.
    public static final String KEY_PURPOSE = "published";

    /// The objects of one key version.
    ///
    /// @param sharedState that version's state for the kits that had access then, or null
    /// @param index an [Index], sealed
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    public record Shelf(int version, byte @Nullable [] sharedState, byte[] index) {}

    /// A shelf's pages, in order of key. Only the newest shelf says when it was made.
    @StoredRecord(version = 1)
    public record Index(String bucket, long time, List<PoolShape> pools, List<PageRef> pages) {}

    /// All that reading from a pool takes. Only keyed schemes are published, and those have no parameters.
    public record PoolShape(int id, List<String> clouds, int k, String scheme) {}

    /// A [Page], and the greatest key in it.
    public record PageRef(String blob, String lastKey) {}

    static String name(long bucketId, long generation) {
        return PREFIX + HexFormat.of().toHexDigits(bucketId) + "-"
                + HexFormat.of().toHexDigits(generation);
    }

    /// What a shared state is bound to. `bucketId` is in hex.
    public static byte[] stateContext(String bucketId, int version) {
        return (bucketId + "/" + version).getBytes(UTF_8);
    }
}
