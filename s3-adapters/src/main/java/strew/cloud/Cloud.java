package strew.cloud;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// One backend bucket or directory: named blobs, whose bytes never change.
///
/// Names are lower-case ASCII letters, digits, `-`, `.` and `/`, and no name is a parent of another. Calls block, may
/// come from many threads at once, and end soon after an interrupt with [CloudException.Kind#CANCELLED].
public interface Cloud extends AutoCloseable {
    /// Stores a blob durably, whole or not at all, in place of any of that name. A put that failed may still land.
    ///
    /// @return the provider's checksum, as a listing will show it, or null if it keeps none
    @Nullable
    String put(String name, BlobContent content) throws CloudException;

    /// Reads exactly `length` bytes, at least one. A blob that ends sooner is [CloudException.Kind#WRONG_LENGTH].
    byte[] get(String name, long offset, int length) throws CloudException;

    /// Reads a whole blob. One longer than `maxLength` is [CloudException.Kind#WRONG_LENGTH], and is not buffered.
    byte[] getWhole(String name, int maxLength) throws CloudException;

    /// Lists one page of the blobs whose names begin with `prefix`, in order of name.
    ///
    /// @param token null for the first page, then the previous page's
    BlobPage list(String prefix, @Nullable String token) throws CloudException;

    /// As [#list], but it may leave out the names up to and including `after`. S3 then need not scan their delete
    /// markers.
    default BlobPage listAfter(String prefix, String after, @Nullable String token) throws CloudException {
        return list(prefix, token);
    }

    /// Deletes a blob. Deleting one that is absent succeeds. A locked version is only hidden, and stays.
    void delete(String name) throws CloudException;

    /// Deletes what is left of the puts that were cut short at least `age` ago. Only a directory keeps any.
    default void deleteUnfinished(Duration age) throws CloudException {}

    /// The free bytes that the cloud reports, or [Long#MAX_VALUE] if it reports none. A quota may leave fewer.
    default long free() throws CloudException {
        return Long.MAX_VALUE;
    }

    /// The same cloud for small calls that must be timely: no queue or bandwidth limit, and only throttling is retried.
    default Cloud urgent() {
        return this;
    }

    /// Grows while bytes of unfinished calls arrive or leave, which tells a slow cloud from a frozen one.
    default long bytesMoved() {
        return 0;
    }

    /// The same cloud by version, with locks. A wrapper must pass this on, or every such call fails.
    default CloudVersions versions() {
        return CloudVersions.NONE;
    }

    /// The provider's time in its latest answer. Empty for a directory, and before the first answer. Makes no request.
    default Optional<ProviderTime> providerTime() {
        return Optional.empty();
    }

    @Override
    void close();
}
