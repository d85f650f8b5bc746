package strew.cloud;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/// A listed blob. `checksum` is the provider's, opaque, and null where it keeps none. Equal bytes may have different
/// checksums.
///
/// @param archived whether its storage class is one that must be restored before it can be read
public record BlobInfo(
        String name,
        long length,
        Instant modified,
        @Nullable String checksum,
        boolean archived) {
    public BlobInfo(String name, long length, Instant modified, @Nullable String checksum) {
        this(name, length, modified, checksum, false);
    }
}
