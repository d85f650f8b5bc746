package strew.cloud.remote;

import com.google.common.hash.HashCode;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.CloudVersions;
import strew.cloud.VersionPage;

/// A [Provider]'s requests on versions and strict locks. [RemoteVersions] makes [CloudVersions] of them.
///
/// Dates are whole seconds. An id that the provider could not have given is [Problem#NO_BLOB].
public interface ProviderVersions {
    /// Fails with [Problem#NO_LOCKS] if the answer shows that the lock was ignored. Not every answer shows it.
    CloudVersions.Stored put(String key, BlobContent content, HashCode md5, Instant until) throws IOException;

    /// Sets a lock's date. The provider refuses one that would shorten it.
    void lock(String key, String version, Instant until) throws IOException;

    Optional<Instant> lockedUntil(String key, String version) throws IOException;

    Download get(String key, String version, @Nullable ByteRange range) throws IOException;

    VersionPage list(String prefix, @Nullable String token, int maxVersions) throws IOException;

    void delete(String key, String version) throws IOException;

    Optional<String> whyNoLocks() throws IOException;
}
