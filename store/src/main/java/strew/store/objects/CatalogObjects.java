package strew.store.objects;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.store.Chunking;
import strew.store.Deletion;
import strew.store.Description;
import strew.store.Draft;
import strew.store.ListQuery;
import strew.store.Listing;
import strew.store.ObjectInfo;
import strew.store.OpenObject;
import strew.store.Precondition;
import strew.store.Splice;
import strew.store.StoreException;
import strew.store.StoredObjects;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.content.Content;
import strew.store.content.Contents;
import strew.store.journal.Ledger;
import strew.store.pool.Pools;
import strew.store.pool.TenantId;

/// Objects, in the catalog.
public final class CatalogObjects implements StoredObjects {
    private static final int PARTS_A_TRANSACTION = 10_000;

    private final Ledger ledger;
    private final Pools pools;
    private final Contents contents;
    private final Roots roots;
    private final ObjectContents objectContents;
    private final Versions.Factory versions;

    public CatalogObjects(
            Ledger ledger,
            Pools pools,
            Contents contents,
            Roots roots,
            ObjectContents objectContents,
            Versions.Factory versions) {
        this.ledger = ledger;
        this.pools = pools;
        this.contents = contents;
        this.roots = roots;
        this.objectContents = objectContents;
        this.versions = versions;
    }

    record Open(ObjectInfo info, Contents contents, Contents.Pinned<ObjectContents.Named> pinned)
            implements OpenObject {
        @Override
        public InputStream read(long offset, long length) {
            return contents.read(pinned.content(), offset, length);
        }

        @Override
        public Iterator<Chunk> chunksFrom(long offset) {
            return contents.chunksFrom(pinned.content(), offset);
        }

        @Override
        public void close() {
            pinned.close();
        }
    }

    @Override
    public Draft write(String bucket, String tenant, InputStream body, long expectedSize) throws IOException {
        Splice write = splice(bucket, tenant, expectedSize);
        try {
            write.write(body, expectedSize);
            return write;
        } catch (Throwable failure) {
            write.close();
            throw failure;
        }
    }

    @Override
    public Splice splice(String bucket, String tenant, long size) {
        ObjectContents.Write write = objectContents.begin(bucket, TenantId.named(tenant));
        try {
            // Check the quota before any byte is stored. As on a disk, even an overwrite needs room.
            Usage.requireRoom(ledger.local(), write.bucket(), size);
            return write;
        } catch (Throwable failure) {
            write.close();
            throw failure;
        }
    }

    @Override
    public Chunking chunking(String bucket, String tenant) {
        return pools.withId(ledger.readForClient(view -> BucketRecord.require(view, bucket))
                        .pool())
                .chunking(TenantId.named(tenant));
    }

    @Override
    public ObjectInfo put(Draft draft, String key, Description description, Precondition precondition) {
        return commit((ObjectContents.Write) draft, key, description, List.of(), precondition);
    }

    private ObjectInfo commit(
            ObjectContents.Write write,
            String key,
            Description description,
            List<ObjectRecord.Joined> parts,
            Precondition precondition) {
        return objectContents.commit(write, (transaction, bucket, content) -> {
            ObjectRecord record = roots.record(bucket, content, description).joinedFrom(parts, null);
            Intake.count(transaction, bucket, write.writer(), key, true);
            return versions.of(transaction, bucket, key).put(record, parts, precondition);
        });
    }

    @Override
    public ObjectInfo head(String bucket, String key, @Nullable String version) {
        ObjectContents.Named found = ledger.readForClient(view -> require(view, bucket, key, version));
        return found.record().info(key, found.parts());
    }

    @Override
    public @Nullable ObjectInfo find(String bucketName, String key, @Nullable String version) {
        ObjectRows.Found found = ledger.<ObjectRows.@Nullable Found>readForClient(view -> {
            BucketRecord bucket = BucketRecord.require(view, bucketName);
            return version == null ? ObjectRows.latest(view, bucket, key) : ObjectRows.find(view, bucket, key, version);
        });
        return found == null ? null : found.record().info(key, List.of());
    }

    @Override
    public boolean writtenBy(String bucket, String key, String version, String tenant) {
        return ledger.readForClient(view -> {
            ObjectRows.Found found = ObjectRows.find(view, BucketRecord.require(view, bucket), key, version);
            return found != null
                    && found.record().tenant() == TenantId.named(tenant).number();
        });
    }

    @Override
    public OpenObject open(String bucket, String key, @Nullable String version) {
        Contents.Pinned<ObjectContents.Named> pinned = objectContents.pin(view -> require(view, bucket, key, version));
        return new Open(pinned.found().record().info(key, pinned.found().parts()), contents, pinned);
    }

    /// Opens the record that `find` gives, which may be in history.
    public OpenObject open(String key, Function<View, Inventory.Item> find) {
        Contents.Pinned<ObjectContents.Named> pinned = objectContents.pin(
                find.andThen(item -> new ObjectContents.Named(item.bucket(), item.key(), item.record(), List.of())));
        return new Open(pinned.found().record().info(key, List.of()), contents, pinned);
    }

    private static ObjectContents.Named require(View view, String bucketName, String key, @Nullable String version) {
        BucketRecord bucket = BucketRecord.require(view, bucketName);
        ObjectRows.Found found = ObjectRows.require(view, bucket, key, version);
        return new ObjectContents.Named(
                bucket, found.row(), found.record(), ObjectRows.parts(view, bucket, key, found.record()));
    }

    @Override
    public ObjectInfo copy(
            OpenObject source,
            String bucketName,
            String key,
            String tenantName,
            Description description,
            Precondition precondition) {
        Contents.Pinned<ObjectContents.Named> from = ((Open) source).pinned();
        List<ObjectRecord.Joined> parts = from.found().parts();
        TenantId tenant = TenantId.named(tenantName);
        Optional<ObjectInfo> shared = ledger.commitIfRoom(transaction -> {
            BucketRecord bucket = roots.forWriting(transaction, BucketRecord.require(transaction, bucketName));
            if (!mayReuseRoot(transaction, from, bucket, tenant)) {
                return Optional.empty();
            }
            ObjectRecord record = roots.record(
                            bucket,
                            new Content(
                                    from.content().pool(),
                                    tenant,
                                    from.content().root()),
                            description)
                    .joinedFrom(parts, null);
            return Optional.of(versions.of(transaction, bucket, key).put(record, parts, precondition));
        });
        if (shared.isPresent()) {
            return shared.get();
        }
        try (ObjectContents.Write write = objectContents.begin(bucketName, tenant)) {
            Usage.requireRoom(ledger.local(), write.bucket(), from.content().size());
            contents.rewrite(from.content(), write.writer());
            return commit(write, key, description, parts, precondition);
        }
    }

    /// A root that no record names may be in packs that collection has found dead.
    private static boolean mayReuseRoot(
            Transaction transaction, Contents.Pinned<ObjectContents.Named> from, BucketRecord to, TenantId tenant) {
        Content content = from.content();
        return content.pool().id() == to.pool()
                && to.admits(content)
                && content.pool().mayShare(content.tenant(), tenant)
                && from.found()
                        .record()
                        .sameContent(transaction.read(from.found().key(), ObjectRecord.class));
    }

    @Override
    public ObjectInfo amend(
            String bucket,
            String key,
            @Nullable String version,
            boolean bypassGovernance,
            Function<ObjectInfo, Description> change) {
        Function<Transaction, Versions> ofKey =
                transaction -> versions.of(transaction, BucketRecord.require(transaction, bucket), key);
        try {
            return ledger.commitIfRoom(
                    transaction -> ofKey.apply(transaction).amend(version, bypassGovernance, change));
        } catch (StoreException refusal) {
            if (refusal.reason() != StoreException.Reason.FULL) {
                throw refusal;
            }
            // Lifting a legal hold adds nothing, and the version cannot be deleted to make room until it is done.
            return ledger.commit(transaction -> ofKey.apply(transaction).amend(version, bypassGovernance, was -> {
                Description after = change.apply(was);
                if (!was.description().held() || !after.equals(was.description().withLegalHold(false))) {
                    throw refusal;
                }
                return after;
            }));
        }
    }

    @Override
    public List<Deletion.Outcome> deleteAll(String bucketName, List<Deletion> deletions) {
        List<Deletion.Outcome> outcomes = new ArrayList<>();
        do {
            List<Deletion> rest = deletions.subList(outcomes.size(), deletions.size());
            outcomes.addAll(ledger.commitDeletes((transaction, mayGoOn) ->
                    deleteSome(transaction, BucketRecord.require(transaction, bucketName), rest, mayGoOn)));
        } while (outcomes.size() < deletions.size());
        return outcomes;
    }

    /// Bounds a batch's memory: a transaction keeps every row that it deletes, to be able to undo it.
    private List<Deletion.Outcome> deleteSome(
            Transaction transaction, BucketRecord bucket, List<Deletion> deletions, BooleanSupplier mayGoOn) {
        transaction.prefetch(
                Lists.transform(deletions, deletion -> bucket.objects().with(deletion.key())));
        if (bucket.keeping().versioned()) {
            transaction.prefetch(Lists.transform(deletions, deletion -> bucket.olderSummary(deletion.key())));
        }
        List<Deletion.Outcome> outcomes = new ArrayList<>();
        for (int parts = 0; outcomes.size() < deletions.size() && parts < PARTS_A_TRANSACTION; ) {
            Deletion deletion = deletions.get(outcomes.size());
            ObjectRows.Found found = ObjectRows.find(transaction, bucket, deletion.key(), deletion.version());
            parts += found == null ? 0 : found.record().joinedParts();
            outcomes.add(versions.of(transaction, bucket, deletion.key()).delete(deletion));
            if (!mayGoOn.getAsBoolean()) {
                break;
            }
        }
        return outcomes;
    }

    @Override
    public Listing<ObjectInfo> list(String bucket, ListQuery query) {
        return ledger.readForClient(view -> {
            Key objects = BucketRecord.require(view, bucket).objects();
            Function<Row, String> keyOf = row -> row.key().textAfter(objects);
            return new Pager<>(
                            view::scan,
                            objects::with,
                            keyOf,
                            row -> row.as(ObjectRecord.class).info(keyOf.apply(row), List.of()))
                    .page(query, objects.with(query.after()).next());
        });
    }

    @Override
    public Listing<Listed> listVersions(String bucket, ListQuery query, @Nullable String afterVersion) {
        return ledger.readForClient(
                view -> new VersionListing(view, BucketRecord.require(view, bucket)).page(query, afterVersion));
    }
}
