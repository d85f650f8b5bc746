package strew.store.clouds;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Comparators;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobVersion;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.VersionPage;

/// Listings by version, in bounded memory: a thief can bury a blob under any number of versions.
public final class VersionListings {
    public static final Comparator<BlobVersion> OLDEST_FIRST =
            Comparator.comparing(BlobVersion::created).thenComparing(BlobVersion::latest);

    private static final int MAX_EMPTY_PAGES = 1_000;
    private static final int MAX_PAGES_OF_ONE_NAME = 1_000;
    private static final int GROUP = 100;

    /// Versions of one name.
    ///
    /// @param whole whether the name has no others
    public record Group(String name, List<BlobVersion> versions, boolean whole) {}

    private VersionListings() {}

    /// The first `most` of one name's versions that are `wanted`, in `order`. For use inside a call.
    public static List<BlobVersion> of(
            Cloud backend, String name, Predicate<BlobVersion> wanted, Comparator<BlobVersion> order, int most)
            throws CloudException {
        List<BlobVersion> best = List.of();
        String token = null;
        for (int pages = 0; pages == 0 || (token != null && pages < MAX_PAGES_OF_ONE_NAME); pages++) {
            VersionPage page = backend.versions().list(name, token);
            Stream<BlobVersion> own =
                    page.versions().stream().filter(version -> version.name().equals(name));
            best = Stream.concat(best.stream(), own.filter(wanted)).collect(Comparators.least(most, order));
            boolean past =
                    page.versions().stream().anyMatch(version -> !version.name().equals(name));
            token = past ? null : page.nextToken();
        }
        return best;
    }

    /// Every version under a prefix. A failure is a [StoreException], never a short listing.
    public static PeekingIterator<BlobVersion> stream(TrackedCloud cloud, String prefix) {
        return Iterators.peekingIterator(new AbstractIterator<BlobVersion>() {
            private final Deque<BlobVersion> ready = new ArrayDeque<>();
            private @Nullable String token;
            private boolean ended;
            private String previous = "";

            @Override
            protected @Nullable BlobVersion computeNext() {
                for (int pages = 0; ready.isEmpty() && !ended; pages++) {
                    Listings.check(cloud, pages < MAX_EMPTY_PAGES, "does not end");
                    VersionPage page = cloud.await(backend -> backend.versions().list(prefix, token));
                    ready.addAll(page.versions());
                    token = page.nextToken();
                    ended = token == null;
                }
                if (ready.isEmpty()) {
                    return endOfData();
                }
                BlobVersion version = ready.removeFirst();
                Listings.check(cloud, version.name().compareTo(previous) >= 0, "is out of order");
                previous = version.name();
                return version;
            }
        });
    }

    /// As [#stream], a name at a time. A name with very many versions comes in several groups.
    public static Iterator<Group> groups(TrackedCloud cloud, String prefix) {
        PeekingIterator<BlobVersion> listing = stream(cloud, prefix);
        return new AbstractIterator<>() {
            private String previous = "";

            @Override
            protected @Nullable Group computeNext() {
                if (!listing.hasNext()) {
                    return endOfData();
                }
                String name = listing.peek().name();
                List<BlobVersion> versions = new ArrayList<>();
                while (continues(name) && versions.size() < GROUP) {
                    versions.add(listing.next());
                }
                boolean whole = !name.equals(previous) && !continues(name);
                previous = name;
                return new Group(name, versions, whole);
            }

            private boolean continues(String name) {
                return listing.hasNext() && listing.peek().name().equals(name);
            }
        };
    }
}
