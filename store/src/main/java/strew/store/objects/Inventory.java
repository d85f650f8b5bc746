package strew.store.objects;

import com.google.common.collect.FluentIterable;
import com.google.common.collect.Iterables;
import strew.store.Maintenance;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.View;

/// Every record that names content: all versions of objects, and all parts of open uploads.
public final class Inventory {
    /// One record.
    public record Item(BucketRecord bucket, Key key, ObjectRecord record) {
        /// The tables sort as older versions, current versions, parts.
        public boolean isObject() {
            return key.compareTo(bucket.parts()) < 0;
        }

        /// What a user calls it.
        public Maintenance.LostObject describe(View catalog) {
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

    public static Iterable<Item> of(View catalog) {
        return Iterables.concat(Iterables.transform(BucketRecord.all(catalog), bucket -> of(catalog, bucket)));
    }

    public static Iterable<Item> of(View catalog, BucketRecord bucket) {
        return FluentIterable.concat(
                        catalog.rows(bucket.objects()), catalog.rows(bucket.older()), catalog.rows(bucket.parts()))
                .transform(row -> new Item(bucket, row.key(), row.as(ObjectRecord.class)))
                .filter(item -> !item.record().version().marker());
    }
}
