package strew.store.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import strew.store.Progress;
import strew.store.catalog.Records;
import strew.store.catalog.Row;
import strew.store.catalog.View;
import strew.store.clouds.TrackedCloud;
import strew.store.keys.AuthorityKeys;
import strew.store.keys.Sealer;
import strew.store.objects.BucketRecord;
import strew.store.objects.ObjectRecord;
import strew.store.objects.Roots;
import strew.store.objects.Usage;
import strew.store.pool.Pools;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;

/// Publishes one bucket as it is in one state of the catalog: its objects on a shelf for each key version, then a head.
final class BucketPublisher {
    private static final int USUAL_OBJECTS = 256;
    private static final int MOST_OBJECTS = 1024;
    private static final long MOST_BYTES = 4L << 30;
    private static final int BUDGET_A_SHELF = 8 << 20;

    private final class Shelf {
        final Sealer sealer;
        final List<Head.PageRef> pages = new ArrayList<>();
        List<PageWriter.Listed> open = new ArrayList<>();
        long openBytes;

        Shelf(int version) {
            sealer = keys.sealer(roots.publishedState(bucket, version).key(Head.KEY_PURPOSE));
        }

        /// A key's hash decides where a page ends, so that a new object changes only its own page.
        void add(String key, ObjectRecord record) {
            open.add(new PageWriter.Listed(key, record));
            openBytes += record.size();
            if (open.size() == MOST_OBJECTS
                    || openBytes >= MOST_BYTES
                    || Hashing.murmur3_32_fixed().hashString(key, UTF_8).asInt() % USUAL_OBJECTS == 0) {
                endPage();
            }
        }

        void endPage() {
            if (!open.isEmpty()) {
                pages.add(writer.write(open, sealer));
                open = new ArrayList<>();
                openBytes = 0;
            }
        }
    }

    private final Host host;
    private final MemoryBudget budget;
    private final Pools pools;
    private final Roots roots;
    private final AuthorityKeys keys;
    private final PublishedBlobs published;
    private final View state;
    private final BucketRecord bucket;
    private final PageWriter.Pages writer;
    private final NavigableMap<Integer, Shelf> shelves = new TreeMap<>();

    BucketPublisher(
            Host host,
            MemoryBudget budget,
            Pools pools,
            Roots roots,
            PageWriter pages,
            PublishedBlobs published,
            View state,
            BucketRecord bucket) {
        this.host = host;
        this.budget = budget;
        this.pools = pools;
        this.roots = roots;
        this.keys = roots.authority().require(bucket.keys().authority());
        this.published = published;
        this.state = state;
        this.bucket = bucket;
        this.writer = pages.begin(keys, published, bucket, pools.withId(bucket.pool()));
    }

    static String stamp(View catalog, BucketRecord bucket) {
        Hasher stamp = Hashing.sha256()
                .newHasher()
                .putLong(Usage.of(catalog, bucket).changes())
                .putInt(bucket.pool());
        catalog.rows(bucket.sharedStates()).forEach(row -> stamp.putBytes(row.value()));
        return stamp.hash().toString();
    }

    /// @param beforeHead is given the publication once all but its head is on the clouds
    Publication write(long generation, Consumer<Publication> beforeHead, Progress progress) {
        long time = host.now().toEpochMilli();
        fillShelves(progress);
        String name = Head.name(bucket.id(), generation);
        byte[] head = keys.publish(name, Records.encode(head(time)));
        var publication = new Publication(
                bucket.id(),
                time,
                stamp(state, bucket),
                name,
                writer.blobs(),
                writer.allHaveStubs(),
                writer.withLosses());
        beforeHead.accept(publication);
        published.post(pools.withId(bucket.pool()), name, head);
        writer.forgetOthers();
        return publication;
    }

    /// Each shelf holds its open page in memory, so many key versions take several passes over the bucket.
    private void fillShelves(Progress progress) {
        long shelvesAPass = 1 + budget.total() / BUDGET_A_SHELF;
        long total = Usage.of(state, bucket).objects();
        long done = 0;
        for (boolean more = true; more; ) {
            more = false;
            Set<Integer> filling = new TreeSet<>();
            for (Row row : state.rows(bucket.objects())) {
                progress.step("publishing " + bucket.name(), Math.min(total, done), total);
                ObjectRecord record = row.as(ObjectRecord.class);
                int version = record.keyVersion();
                if (!shelves.containsKey(version) && filling.size() < shelvesAPass) {
                    filling.add(version);
                }
                if (filling.contains(version)) {
                    shelf(version).add(row.key().textAfter(bucket.objects()), record);
                    done++;
                }
                more |= !shelves.containsKey(version);
            }
            filling.forEach(version -> shelf(version).endPage());
        }
    }

    private Head head(long time) {
        int present = bucket.keys().version();
        NavigableMap<Integer, byte[]> shared = SharedStates.of(state, bucket);
        // A state that is older than every object opens nothing.
        shared.tailMap(shelves.isEmpty() ? present : shelves.firstKey())
                .keySet()
                .forEach(this::shelf);
        List<Head.PoolShape> shapes = Lists.transform(
                pools.all(),
                pool -> new Head.PoolShape(
                        pool.id(),
                        Lists.transform(pool.clouds(), TrackedCloud::name),
                        pool.k(),
                        pool.scheme().name()));
        List<Head.Shelf> written = new ArrayList<>();
        shelves.descendingMap().forEach((version, shelf) -> {
            var index = new Head.Index(bucket.name(), version == present ? time : 0, shapes, shelf.pages);
            written.add(new Head.Shelf(version, shared.get(version), PublicationCodec.seal(shelf.sealer, index)));
        });
        return new Head(written);
    }

    private Shelf shelf(int version) {
        return shelves.computeIfAbsent(version, Shelf::new);
    }
}
