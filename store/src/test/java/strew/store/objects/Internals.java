package strew.store.objects;

import strew.store.OpenObject;
import strew.store.catalog.Transaction;

/// What tests in other packages need of this one's records.
public final class Internals {
    private Internals() {}

    /// Which version of its bucket's key wraps an object's root.
    public static int keyVersion(OpenObject object) {
        return ((CatalogObjects.Open) object).pinned().found().record().keyVersion();
    }

    /// Stores a bucket's setting with no check.
    public static void putSetting(Transaction transaction, BucketRecord bucket, String setting, String text) {
        transaction.put(bucket.settings().with(setting), new CatalogBuckets.Setting(text));
    }
}
