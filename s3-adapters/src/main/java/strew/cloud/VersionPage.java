package strew.cloud;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// One page of a listing of versions. Only a null `nextToken` ends the listing: a page may be short or empty.
public record VersionPage(
        List<BlobVersion> versions, @Nullable String nextToken) {
    public VersionPage {
        versions = List.copyOf(versions);
    }
}
