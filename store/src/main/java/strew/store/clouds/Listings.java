package strew.store.clouds;

import com.google.common.collect.AbstractIterator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobInfo;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.StoreException;

/// Whole listings, a page at a time.
public final class Listings {
    private static final int MAX_BLOBS = 1_000_000;
    private static final int MAX_EMPTY_PAGES = 1_000;

    private Listings() {}

    /// Lists a prefix that holds few blobs, and fails on a cloud that lists without end.
    public static List<BlobInfo> all(Cloud backend, String prefix) throws CloudException {
        return after(backend, prefix, null);
    }

    /// As [#all], but it may leave out the names up to `after`.
    public static List<BlobInfo> after(Cloud backend, String prefix, @Nullable String after) throws CloudException {
        List<BlobInfo> blobs = new ArrayList<>();
        String token = null;
        for (int empty = 0; blobs.size() < MAX_BLOBS && empty < MAX_EMPTY_PAGES; ) {
            BlobPage page = after == null ? backend.list(prefix, token) : backend.listAfter(prefix, after, token);
            blobs.addAll(page.blobs());
            token = page.nextToken();
            if (token == null) {
                return blobs;
            }
            empty += page.blobs().isEmpty() ? 1 : 0;
        }
        throw new CloudException(CloudException.Kind.REFUSED, "The listing of " + prefix + " does not end.");
    }

    /// Lists any number of blobs in bounded memory. A failure is a [StoreException], never a short listing.
    public static Iterator<BlobInfo> stream(TrackedCloud cloud, String prefix) {
        return new AbstractIterator<>() {
            private Iterator<BlobInfo> page = Collections.emptyIterator();
            private @Nullable String token;
            private boolean ended;
            private String previous = "";

            @Override
            protected @Nullable BlobInfo computeNext() {
                for (int empty = 0; !page.hasNext() && !ended; empty++) {
                    check(cloud, empty < MAX_EMPTY_PAGES, "does not end");
                    BlobPage next = cloud.await(backend -> backend.list(prefix, token));
                    page = next.blobs().iterator();
                    token = next.nextToken();
                    ended = token == null;
                }
                if (!page.hasNext()) {
                    return endOfData();
                }
                BlobInfo blob = page.next();
                check(cloud, blob.name().compareTo(previous) > 0, "is out of order");
                previous = blob.name();
                return blob;
            }
        };
    }

    static void check(TrackedCloud cloud, boolean holds, String otherwise) {
        if (!holds) {
            String problem = "The listing of cloud %s %s.".formatted(cloud.name(), otherwise);
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE,
                    problem,
                    new CloudException(CloudException.Kind.REFUSED, problem));
        }
    }
}
