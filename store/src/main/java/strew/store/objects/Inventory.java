package strew.store.objects;

import com.google.common.collect.FluentIterable;
import com.google.common.collect.Iterables;
import strew.store.Maintenance;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.catalog.View;

/// Every record that names content: all versions of objects, those in history too, and all parts of open uploads.
public final class Inventory {
    /// One record.
    public record Item(BucketRecord bucket, Key key, ObjectRecord record) {
        /// Whether it is a version that is in its bucket.
        public boolean isObject() {
            return Table.OBJECT.holds(key) || Table.OLDER.holds(key);
        }

        public boolean removed() {
            return Table.REMOVED.holds(key);
        }

        /// What a user calls it.
        public Maintenance.LostObject describe(View catalog) {
            if (removed()) {
                return new Maintenance.LostObject(
                        bucket.name(),
                        RemovedRows.keyIn(bucket, key),
                        record.version().id(),
                        null,
                        true);
            }
            if (isObject()) {
                return key.compareTo(bucket.objects()) < 0
                        ? new Maintenance.LostObject(
                                bucket.name(),
                                KeyText.of(bucket.older(), key),
                                record.version().id(),
                                null)
                        : new Maintenance.LostObject(bucket.name(), key.textAfter(bucket.objects()), null, null);
            }
            for (Row row : catalog.rows(bucket.uploads())) {
                UploadRows.Open upload = row.as(UploadRows.Open.class);
                Key parts = UploadRows.parts(bucket, upload.id());
                if (key.compareTo(parts) > 0 && key.compareTo(parts.end()) < 0) {
                    return new Maintenance.LostObject(bucket.name(), upload.key(), null, upload.id());
                }
            }
            throw new IllegalStateException("a part without its upload");
        }
    }

    private Inventory() {}

    /// History comes last.
    public static Iterable<Item> of(View catalog) {
        Iterable<BucketRecord> live = BucketRecord.all(catalog);
        return FluentIterable.concat(
                FluentIterable.from(live).transformAndConcat(bucket -> present(catalog, bucket)),
                FluentIterable.from(RemovedBucketRecord.all(catalog))
                        .transform(RemovedBucketRecord::bucket)
                        .append(live)
                        .transformAndConcat(bucket -> removed(catalog, bucket)));
    }

    /// History comes last.
    public static Iterable<Item> of(View catalog, BucketRecord bucket) {
        return Iterables.concat(present(catalog, bucket), removed(catalog, bucket));
    }

    private static Iterable<Item> present(View catalog, BucketRecord bucket) {
        return items(
                bucket,
                Iterables.concat(
                        catalog.rows(bucket.objects()), catalog.rows(bucket.older()), catalog.rows(bucket.parts())));
    }

    private static Iterable<Item> removed(View catalog, BucketRecord bucket) {
        return items(bucket, catalog.rows(RemovedRows.of(bucket)));
    }

    private static Iterable<Item> items(BucketRecord bucket, Iterable<Row> rows) {
        return FluentIterable.from(rows)
                .transform(row -> new Item(bucket, row.key(), row.as(ObjectRecord.class)))
                .filter(item -> item.record().hasContent());
    }
}
