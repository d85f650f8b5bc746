package strew.store.clouds;

import org.jspecify.annotations.Nullable;

/// What a cloud made of a put.
///
/// @param checksum the provider's own, or ""
/// @param version the provider's id for it, if that is known
/// @param lockedUntil in milliseconds since 1970, or 0
public record StoredBlob(String checksum, @Nullable String version, long lockedUntil) {
    public static StoredBlob unlocked(@Nullable String checksum) {
        return new StoredBlob(checksum == null ? "" : checksum, null, 0);
    }
}
