package strew.store.objects;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import strew.store.Bucket;
import strew.store.Buckets;
import strew.store.LifecycleRule;
import strew.store.StoreException;
import strew.store.VersioningSettings;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Transaction;
import strew.store.journal.Ledger;
import strew.store.pool.Pools;
import strew.store.usage.StoreClock;

/// Buckets, in the catalog.
public final class CatalogBuckets implements Buckets {
    private static final int DELETE_ROUNDS = 8;

    @StoredRecord(version = 1)
    record Setting(String text) {}

    private final StoreClock clock;
    private final Ledger ledger;
    private final Pools pools;
    private final Roots roots;
    private final UploadExpiry uploads;
    private final Runnable onNewRules;

    public CatalogBuckets(
            StoreClock clock, Ledger ledger, Pools pools, Roots roots, UploadExpiry uploads, Runnable onNewRules) {
        this.clock = clock;
        this.ledger = ledger;
        this.pools = pools;
        this.roots = roots;
        this.uploads = uploads;
        this.onNewRules = onNewRules;
    }

    @Override
    public Bucket create(
            String name, String owner, String tenant, VersioningSettings keeping, Map<String, String> settings) {
        return show(ledger.commitIfRoom(transaction -> {
            BucketRecord bucket = BucketRecord.create(transaction, roots, name, owner, tenant, pools.byDefault())
                    .with(keeping);
            bucket.store(transaction);
            settings.forEach(
                    (setting, text) -> transaction.put(bucket.settings().with(setting), new Setting(text)));
            return bucket;
        }));
    }

    @Override
    public Bucket get(String name) {
        return show(ledger.readForClient(view -> BucketRecord.require(view, name)));
    }

    @Override
    public List<Bucket> list(String prefix, String after, int max) {
        Key range = BucketRecord.key(prefix);
        Key from = Collections.max(List.of(range, BucketRecord.key(after).next()));
        return ledger.readForClient(view -> view.scan(from, range.end(), max)).stream()
                .map(row -> show(row.as(BucketRecord.class)))
                .toList();
    }

    @Override
    public void delete(String name) {
        for (int round = 0; round < DELETE_ROUNDS; round++) {
            Optional<BucketRecord> withUploads = ledger.commit(transaction -> deleteIfBare(transaction, name));
            if (withUploads.isEmpty()) {
                return;
            }
            uploads.abort(withUploads.get(), (_, _) -> true);
        }
        throw new StoreException(StoreException.Reason.BUCKET_NOT_EMPTY, "Uploads keep being begun in the bucket.");
    }

    /// Gives the bucket back if it still has uploads.
    private Optional<BucketRecord> deleteIfBare(Transaction transaction, String name) {
        BucketRecord bucket = BucketRecord.require(transaction, name);
        if (!transaction.isEmpty(bucket.objects())) {
            throw new StoreException(StoreException.Reason.BUCKET_NOT_EMPTY, "The bucket is not empty.");
        }
        if (!transaction.isEmpty(bucket.older())) {
            throw new StoreException(
                    StoreException.Reason.BUCKET_NOT_EMPTY, "The bucket still holds older versions or delete markers.");
        }
        if (!transaction.isEmpty(bucket.uploads())) {
            return Optional.of(bucket);
        }
        bucket.remove(transaction, clock.now());
        return Optional.empty();
    }

    @Override
    public void changeVersioning(String name, UnaryOperator<VersioningSettings> change) {
        ledger.commitChange(transaction -> {
            BucketRecord bucket = BucketRecord.require(transaction, name);
            bucket.with(change.apply(bucket.keeping())).store(transaction);
        });
    }

    @Override
    public List<LifecycleRule> lifecycle(String name) {
        return ledger.readForClient(view -> Expiry.rulesOf(view, BucketRecord.require(view, name)));
    }

    @Override
    public void setLifecycle(String name, List<LifecycleRule> rules) {
        ledger.commitChange(transaction ->
                Expiry.setRules(transaction, BucketRecord.require(transaction, name), rules, clock.now()));
        onNewRules.run();
    }

    @Override
    public @Nullable String setting(String name, String setting) {
        return ledger.<@Nullable String>readForClient(
                view -> text(view, BucketRecord.require(view, name).settings().with(setting)));
    }

    @Override
    public List<String> objectAcls(String name, int max) {
        return ledger.readForClient(view -> AclIndex.of(view, BucketRecord.require(view, name), max));
    }

    @Override
    public void changeSetting(String name, String setting, UnaryOperator<@Nullable String> change) {
        ledger.commitChange(transaction -> {
            BucketRecord bucket = BucketRecord.require(transaction, name);
            Key row = bucket.settings().with(setting);
            String before = text(transaction, row);
            String text = change.apply(before);
            if (setting.equals(ACCESS)) {
                ReadDenial.checkChange(bucket, before, text);
            }
            store(transaction, row, text);
        });
    }

    /// Writes a setting's row, where null means none.
    public static void store(Transaction transaction, Key row, @Nullable String text) {
        transaction.write(row, text == null ? null : Records.encode(new Setting(text)));
    }

    public static @Nullable String text(Lookup catalog, Key row) {
        Setting setting = catalog.read(row, Setting.class);
        return setting == null ? null : setting.text();
    }

    private Bucket show(BucketRecord bucket) {
        return new Bucket(
                bucket.name(),
                bucket.owner(),
                bucket.tenant(),
                pools.withId(bucket.pool()).name(),
                Instant.ofEpochMilli(bucket.created()),
                bucket.keeping());
    }
}
