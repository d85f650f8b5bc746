package strew.store.kit;

import com.google.common.collect.Iterables;
import com.google.common.io.CountingOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.cloud.Cloud;
import strew.store.Description;
import strew.store.StoreException;
import strew.store.keys.KitKeys;
import strew.store.publish.Head;
import strew.store.publish.Page;
import strew.store.runtime.Host;
import strew.store.runtime.SystemHost;

/// Lists and reads what a kit opens. Each call fails with a [StoreException] whose message is fit to print.
public final class KitReader {
    private static final int ATTEMPTS = 5;

    /// A bucket. `asOf` is null if it has been rekeyed past this kit, which then opens only its older objects.
    public record Bucket(String name, @Nullable Instant asOf) {}

    /// An object, without its bytes.
    public record Item(String key, long size, Instant modified, Description description) {}

    /// An object's bytes, which are verified before they are written. Many may be read at once, from any threads.
    public interface Body {
        /// Writes them all.
        ///
        /// @throws StoreException if this object cannot be read; the others may still be
        void copyTo(OutputStream out) throws IOException;
    }

    /// Is called for each object, and may keep the body for later.
    public interface Visitor {
        void visit(Item item, Body body) throws IOException;
    }

    private final Host host;
    private final KitSources sources;
    private final Heads heads;
    private final ChunkLocations places;

    /// The caller closes the clouds, which are named as in the store.
    public KitReader(byte[] keys, Map<String, Cloud> clouds) {
        this(new SystemHost(), keys, clouds);
    }

    public KitReader(Host host, byte[] keys, Map<String, Cloud> clouds) {
        this.host = host;
        var opened = new KitKeys(host, keys);
        this.sources = new KitSources(host, clouds);
        this.heads = new Heads(opened, sources);
        this.places = new ChunkLocations(opened, sources);
    }

    public List<Bucket> buckets() {
        return heads.openAll().stream()
                .map(KitReader::bucket)
                .sorted(Comparator.comparing(Bucket::name))
                .toList();
    }

    public OpenBucket open(String bucket) {
        return new OpenBucket(heads.open(bucket));
    }

    private static Bucket bucket(OpenedHead shelves) {
        Head.Index index = shelves.newest();
        return new Bucket(index.bucket(), index.time() == 0 ? null : Instant.ofEpochMilli(index.time()));
    }

    private static Item item(OpenedHead.Found found) {
        Page.Item item = found.item();
        return new Item(item.key(), item.size(), Instant.ofEpochMilli(item.modified()), item.description());
    }

    /// One bucket. When the gateway publishes it anew and deletes the old blobs, this moves on to the new ones.
    public final class OpenBucket {
        private volatile OpenedHead present;

        private OpenBucket(OpenedHead shelves) {
            this.present = shelves;
        }

        public Bucket describe() {
            return bucket(present);
        }

        /// Shows the objects whose keys begin with a prefix, in order of key.
        public void visit(String prefix, Visitor visitor) throws IOException {
            var cursor = new Cursor(prefix);
            for (OpenedHead.Found found = following(cursor::next);
                    found != null && found.item().key().startsWith(prefix);
                    found = following(cursor::next)) {
                visitor.visit(item(found), body(found));
            }
        }

        public Optional<Body> find(String key) {
            return Optional.ofNullable(lookUp(key)).map(this::body);
        }

        private OpenedHead.@Nullable Found lookUp(String key) {
            OpenedHead.Found found = following(new Cursor(key)::next);
            return found != null && found.item().key().equals(key) ? found : null;
        }

        private Body body(OpenedHead.Found first) {
            return sink -> {
                var out = new CountingOutputStream(sink);
                OpenedHead.Found found = first;
                for (int attempt = 1; ; attempt++) {
                    try {
                        copy(found, out.getCount(), out);
                        return;
                    } catch (StoreException e) {
                        switchToNewerOrThrow(found.shelves(), attempt, e);
                    }
                    found = lookUp(first.item().key());
                    if (found == null || !item(found).equals(item(first))) {
                        throw new StoreException(
                                StoreException.Reason.CONFLICT, "It was replaced or deleted during the restore.");
                    }
                }
            };
        }

        private OpenedHead.@Nullable Found following(Function<OpenedHead, OpenedHead.@Nullable Found> step) {
            for (int attempt = 1; ; attempt++) {
                OpenedHead shelves = present;
                try {
                    return step.apply(shelves);
                } catch (StoreException e) {
                    switchToNewerOrThrow(shelves, attempt, e);
                }
            }
        }

        /// Switches to a newer publication if there is one, which may explain the failure. Otherwise throws it.
        private synchronized void switchToNewerOrThrow(OpenedHead failed, int attempt, StoreException failure) {
            if (present.headName().equals(failed.headName())) {
                present = heads.open(failed.newest().bucket());
            }
            if (present.headName().equals(failed.headName()) || attempt == ATTEMPTS) {
                throw failure;
            }
        }
    }

    /// A position in a bucket's key order, which is kept from one publication to the next.
    private static final class Cursor {
        private String from;
        private String headName = "";
        private Iterator<OpenedHead.Found> rest = List.<OpenedHead.Found>of().iterator();

        Cursor(String from) {
            this.from = from;
        }

        OpenedHead.@Nullable Found next(OpenedHead shelves) {
            if (!shelves.headName().equals(headName)) {
                rest = shelves.from(from).iterator();
                headName = shelves.headName();
            }
            if (!rest.hasNext()) {
                return null;
            }
            OpenedHead.Found found = rest.next();
            from = found.item().key() + "\0";
            return found;
        }
    }

    private void copy(OpenedHead.Found found, long offset, OutputStream out) throws IOException {
        Page.Item item = found.item();
        if (item.firstPlace() == Page.LOST) {
            throw new StoreException(StoreException.Reason.DAMAGED, "The object was lost before it was published.");
        }
        if (item.firstPlace() == Page.WITHHELD) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE, "The gateway has yet to rewrite the object for kits.");
        }
        if (item.root().length == 0) {
            return;
        }
        Head.PoolShape pool = Iterables.find(found.shelves().newest().pools(), shape -> shape.id() == item.pool());
        AtomicLong next = new AtomicLong(item.firstPlace());
        ObjectCopy.run(
                host,
                new ShareReader(host, sources, pool),
                item.root(),
                () -> places.get(found.page(), next.getAndIncrement()),
                offset,
                out);
    }
}
