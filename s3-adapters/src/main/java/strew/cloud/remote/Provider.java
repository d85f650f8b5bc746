package strew.cloud.remote;

import com.google.common.hash.HashCode;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobPage;
import strew.cloud.ProviderTime;

/// One vendor's SDK, reduced to single requests on whole keys. [RemoteCloud] makes a cloud of it.
///
/// A server's refusal is a [ProviderException]. Any other exception means that no sound answer came.
public interface Provider extends AutoCloseable {
    /// Has the server check `md5`, and returns the checksum that listings will show.
    String put(String key, BlobContent content, HashCode md5) throws IOException;

    /// Starts to read a range, or with null the whole blob.
    Download get(String key, @Nullable ByteRange range) throws IOException;

    BlobPage list(String prefix, @Nullable String token, int maxBlobs) throws IOException;

    /// The token that starts a listing after a key which has its prefix. Null starts at the beginning.
    default @Nullable String tokenAfter(String key) {
        return null;
    }

    void delete(String key) throws IOException;

    ProviderVersions versions();

    Optional<ProviderTime> time();

    /// Looks at the bucket's settings. `probeKey` names a blob that was just written.
    void inspect(String probeKey, BucketReport report);

    @Override
    void close();
}
