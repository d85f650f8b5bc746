package strew.store.objects;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import strew.codec.Slice;
import strew.store.OpenObject;
import strew.store.Splice;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.content.Content;
import strew.store.content.ContentWriter;
import strew.store.content.Contents;
import strew.store.content.Splicer;
import strew.store.journal.Ledger;
import strew.store.pool.Pool;
import strew.store.pool.Pools;
import strew.store.pool.TenantId;
import strew.store.recipe.Entry;
import strew.store.runtime.Host;

/// Ties objects' records to their content: begins writes into a bucket, pins content for reads, and moves it.
public final class ObjectContents {
    private final Host host;
    private final Ledger ledger;
    private final Pools pools;
    private final Contents contents;
    private final Roots roots;

    public ObjectContents(Host host, Ledger ledger, Pools pools, Contents contents, Roots roots) {
        this.host = host;
        this.ledger = ledger;
        this.pools = pools;
        this.contents = contents;
        this.roots = roots;
    }

    /// A write into one bucket.
    record Write(BucketRecord bucket, ContentWriter writer, Splicer splicer) implements Splice {
        @Override
        public long size() {
            return writer.size();
        }

        @Override
        public void write(InputStream bytes, long expectedSize) throws IOException {
            writer.write(bytes, expectedSize);
        }

        @Override
        public void copy(OpenObject base, long offset, long length, Consumer<byte[]> labels) {
            splicer.copy(((CatalogObjects.Open) base).pinned().content(), offset, length, labels);
        }

        @Override
        public BitSet holds(List<Proven> chunks) {
            return splicer.holds(chunks);
        }

        @Override
        public void skip(List<Proven> chunks) {
            splicer.skip(chunks);
        }

        @Override
        public void close() {
            writer.close();
        }
    }

    /// A record, its key, its parts and its bucket, from one state of the catalog.
    record Named(BucketRecord bucket, Key key, ObjectRecord record, List<ObjectRecord.Joined> parts) {}

    /// Begins a write into a bucket's pool, or fails at once if it could not succeed.
    Write begin(String bucketName, TenantId tenant) {
        // Held across the look-up, so that a move to another pool waits for any write that saw the old pool.
        try (var _ = contents.writes().begin()) {
            BucketRecord bucket = ledger.readForClient(view -> BucketRecord.require(view, bucketName));
            Pool pool = pools.withId(bucket.pool());
            ledger.awaitWritable();
            pool.requireUp(host, pool.writeQuorum());
            ContentWriter writer =
                    bucket.published() ? chunkwiseWriter(pool, tenant) : contents.writer(pool, tenant, false);
            return new Write(bucket, writer, contents.splicer(writer));
        }
    }

    /// No hint leads to what it writes, so from now on the pool's other writes also look their chunks up by id.
    private ContentWriter chunkwiseWriter(Pool pool, TenantId tenant) {
        if (!pool.hasLooseChunks()) {
            ledger.commitChangeLocally(pool::recordLooseChunks);
        }
        return contents.writer(pool, tenant, true);
    }

    /// Enters a write's content in the catalog.
    interface Commit<T> {
        /// The bucket is as the transaction has read it, and ready to wrap a root.
        T run(Transaction transaction, BucketRecord bucket, Content content);
    }

    /// Stores a write and commits it. If its bucket has been published since it began, its blocks are rewritten first.
    <T> T commit(Write write, Commit<T> commit) {
        Content content = write.writer().store();
        return tryToCommit(write, content, commit).orElseGet(() -> {
            // Collection waits for the first write, so its content stays readable.
            try (ContentWriter again = chunkwiseWriter(content.pool(), content.tenant())) {
                contents.rewrite(content, again);
                return tryToCommit(write, again.store(), commit).orElseThrow();
            }
        });
    }

    private <T> Optional<T> tryToCommit(Write write, Content content, Commit<T> commit) {
        return ledger.commitIfRoom(transaction -> {
            BucketRecord bucket = roots.forWriting(transaction, write.bucket());
            return bucket.admits(content) ? Optional.of(commit.run(transaction, bucket, content)) : Optional.empty();
        });
    }

    /// Whether a record's content is stored as a new write to the bucket might be.
    boolean fits(BucketRecord bucket, ObjectRecord record) {
        return record.pool() == bucket.pool() && (!bucket.published() || bucket.admits(roots.content(bucket, record)));
    }

    Contents.Pinned<Named> pin(Function<View, Named> lookUp) {
        return contents.pin(() -> ledger.readForClient(lookUp), named -> roots.content(named.bucket(), named.record()));
    }

    /// Rewrites an object or a part into its bucket's present pool, and chunk by chunk if that is published. It does
    /// nothing if the record fits already, or if it or the bucket changes meanwhile.
    public void rewriteToFit(BucketRecord known, Key key) {
        rewrite(known, key, (bucket, record) -> !fits(bucket, record), contents::rewrite);
    }

    /// Gives an object or a part a recipe in which `change` has replaced each slice, unless that replaces none. It
    /// moves no data, and does nothing if the record or its bucket changes meanwhile.
    ///
    /// @param change gives the same bytes, from blocks of the record's pool that the caller keeps from being
    ///     collected
    public void replaceSlices(Inventory.Item item, Function<Entry, List<Entry>> change) {
        rewriteSlices(
                item,
                slice -> !change.apply(slice).equals(List.of(slice)),
                (source, writer) -> contents.rebuild(
                        source, writer, slice -> change.apply(slice).forEach(writer::append)));
    }

    /// The same, but each slice that is `due` is read and written again. Tells whether there was any.
    ///
    /// @param check is given each new slice, which may be of an older block, and refuses by throwing
    public boolean storeAgain(Inventory.Item item, Predicate<Entry> due, Consumer<Slice> check) {
        return rewriteSlices(item, due, (source, writer) -> {
            Splicer splicer = contents.splicer(writer);
            Set<Slice> named = new LinkedHashSet<>();
            writer.watch(named::add);
            contents.rebuild(source, writer, slice -> {
                if (due.test(slice)) {
                    splicer.storeAgain(source, slice);
                } else {
                    writer.append(slice);
                }
            });
            var _ = writer.store();
            named.forEach(check);
        });
    }

    private boolean rewriteSlices(Inventory.Item item, Predicate<Entry> due, BiConsumer<Content, ContentWriter> copy) {
        if (!Iterables.any(contents.slices(roots.content(item.bucket(), item.record())), due::test)) {
            return false;
        }
        try {
            rewrite(
                    item.bucket(),
                    item.key(),
                    (bucket, record) -> record.pool() == bucket.pool() && record.sameContent(item.record()),
                    copy);
        } catch (StoreException e) {
            if (e.reason() != StoreException.Reason.NO_SUCH_BUCKET) {
                throw e;
            }
        }
        return true;
    }

    private void rewrite(
            BucketRecord known,
            Key key,
            BiPredicate<BucketRecord, ObjectRecord> due,
            BiConsumer<Content, ContentWriter> copy) {
        ObjectRecord first = ledger.readForClient(view -> Optional.ofNullable(view.read(key, ObjectRecord.class)))
                .orElse(null);
        if (first == null) {
            return;
        }
        try (Write write = begin(known.name(), new TenantId(first.tenant()));
                Contents.Pinned<Optional<ObjectRecord>> source = contents.pin(
                        () -> ledger.readForClient(view -> Optional.ofNullable(view.read(key, ObjectRecord.class))),
                        found -> found.map(record -> roots.content(known, record))
                                .orElse(new Content(pools.byDefault(), TenantId.named(""), null)))) {
            ObjectRecord was = source.found().orElse(null);
            if (was == null
                    || write.bucket().id() != known.id()
                    || was.tenant() != first.tenant()
                    || !due.test(write.bucket(), was)) {
                return;
            }
            copy.accept(source.content(), write.writer());
            Content content = write.writer().store();
            ledger.commitChangeIfRoom(transaction -> {
                ObjectRecord now = transaction.read(key, ObjectRecord.class);
                if (now != null
                        && was.sameContent(now)
                        && write.bucket().reread(transaction).admits(content)) {
                    BucketRecord bucket = roots.forWriting(transaction, write.bucket());
                    transaction.put(key, roots.place(bucket, now, content));
                    Usage.countChange(transaction, bucket);
                }
            });
        }
    }
}
