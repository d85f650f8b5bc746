package strew.cloud;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/// A listed version of a blob, or a delete marker. Only S3 has markers: elsewhere a hidden name has no latest version.
///
/// @param created when the provider took it, by the provider's clock, perhaps cut to a second. Locking it changes
/// nothing
/// @param checksum as [BlobInfo#checksum], and null for a marker
/// @param latest whether it is what a call without a version finds
/// @param archived as [BlobInfo#archived]
public record BlobVersion(
        String name,
        String version,
        long length,
        Instant created,
        @Nullable String checksum,
        boolean marker,
        boolean latest,
        boolean archived) {
    public static BlobVersion of(BlobInfo blob, String version, boolean latest) {
        return new BlobVersion(
                blob.name(), version, blob.length(), blob.modified(), blob.checksum(), false, latest, blob.archived());
    }

    public BlobVersion withName(String other) {
        return new BlobVersion(other, version, length, created, checksum, marker, latest, archived);
    }
}
