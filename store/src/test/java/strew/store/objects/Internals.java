package strew.store.objects;

import com.google.common.collect.Streams;
import java.util.List;
import strew.store.OpenObject;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.content.Content;
import strew.store.recipe.Entry;

/// What tests in other packages need of this one's records.
public final class Internals {
    private Internals() {}

    /// Which version of its bucket's key wraps an object's root.
    public static int keyVersion(OpenObject object) {
        return ((CatalogObjects.Open) object).pinned().found().record().keyVersion();
    }

    /// Whether each of an object's blocks has one chunk.
    public static boolean chunkwise(OpenObject object) {
        return ((CatalogObjects.Open) object).pinned().content().chunkwise();
    }

    /// Whether any of an object is stored as tokens.
    public static boolean hasSections(OpenObject object) {
        Entry root = ((CatalogObjects.Open) object).pinned().content().root();
        return root != null && root.hasSections();
    }

    public static Content content(OpenObject object) {
        return ((CatalogObjects.Open) object).pinned().content();
    }

    /// The records of a bucket's versions that wait in history.
    public static List<ObjectRecord> removed(View catalog, String bucket) {
        return Streams.stream(catalog.rows(RemovedRows.of(BucketRecord.require(catalog, bucket))))
                .map(row -> row.as(ObjectRecord.class))
                .filter(ObjectRecord::hasContent)
                .toList();
    }

    /// Stores a bucket's setting with no check.
    public static void putSetting(Transaction transaction, BucketRecord bucket, String setting, String text) {
        transaction.put(bucket.settings().with(setting), new CatalogBuckets.Setting(text));
    }
}
