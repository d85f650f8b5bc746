package strew.cloud;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// The versions of a cloud's blobs, and the provider's locks on them. Calls behave as [Cloud]'s do.
///
/// Every lock is in the strict mode: nobody can shorten it, or delete the version before it ends. Its date is rounded
/// up to a second, and ends by the provider's clock. A version's id is opaque, and never empty.
public interface CloudVersions {
    /// Of a cloud that keeps no versions. Every call on a version fails.
    CloudVersions NONE = new NoVersions();

    /// A new version, with the checksum that a listing will show for it.
    record Stored(String version, @Nullable String checksum) {}

    /// Stores a new version of a blob, locked until `until`. It fails unless the provider has taken the lock.
    ///
    /// A put that failed, or was tried again, may leave other locked versions with the same bytes.
    Stored put(String name, BlobContent content, Instant until) throws CloudException;

    /// Makes sure that a version is locked at least until `until`, whether it has no lock, a shorter or a longer one.
    void extend(String name, String version, Instant until) throws CloudException;

    /// The end of a version's strict lock, which may have passed. Empty if it has none, or only a weak one.
    Optional<Instant> lockedUntil(String name, String version) throws CloudException;

    /// As [Cloud#get]. A version that is absent, or is a delete marker, is [CloudException.Kind#NOT_FOUND].
    byte[] get(String name, String version, long offset, int length) throws CloudException;

    /// As [Cloud#getWhole].
    byte[] getWhole(String name, String version, int maxLength) throws CloudException;

    /// Lists one page of the versions and delete markers whose names begin with `prefix`, in order of name.
    ///
    /// One name's versions may span many pages. Rely on no order among them: S3 gives the newest first, and GCS and
    /// Azure the oldest. A cloud that has no such listing is [CloudException.Kind#UNVERSIONED].
    ///
    /// @param token null for the first page, then the previous page's
    VersionPage list(String prefix, @Nullable String token) throws CloudException;

    /// Deletes a version or a delete marker for good. Deleting one that is absent succeeds. One that is still locked is
    /// [CloudException.Kind#LOCKED].
    void delete(String name, String version) throws CloudException;

    /// Asks whether the bucket can lock versions, and writes nothing.
    ///
    /// @return why it cannot and what is possible, as a sentence; empty if it can
    /// @throws CloudException if the provider does not say, which is no sign that it cannot
    Optional<String> whyNoLocks() throws CloudException;
}
