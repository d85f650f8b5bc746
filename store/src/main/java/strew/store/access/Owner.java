package strew.store.access;

import java.util.function.LongPredicate;
import strew.store.admin.User;
import strew.store.catalog.Lookup;
import strew.store.catalog.Transaction;
import strew.store.objects.BucketRecord;
import strew.store.objects.Usage;

/// A user, or root, as one who can own buckets.
public record Owner(String name, String tenant) {
    static Owner require(Transaction transaction, String name) {
        if (name.equals(User.ROOT)) {
            return new Owner(User.ROOT, User.ROOT);
        }
        UserRecord user = UserRecord.require(transaction, name);
        return new Owner(user.name(), user.tenant());
    }

    /// That user, or root if they have been removed.
    public static Owner orRoot(Lookup catalog, String name) {
        return orRoot(catalog, name, _ -> true);
    }

    /// The same, and root too unless `madeInTime` accepts the user's date. A recovery to a past time frees names.
    public static Owner orRoot(Lookup catalog, String name, LongPredicate madeInTime) {
        UserRecord user = catalog.read(UserRecord.key(name), UserRecord.class);
        return user == null || !madeInTime.test(user.created())
                ? new Owner(User.ROOT, User.ROOT)
                : new Owner(user.name(), user.tenant());
    }

    /// Moves the bucket's bytes to this owner's tenant, and gives the record that the caller is to store.
    BucketRecord take(Transaction transaction, BucketRecord bucket) {
        Usage.transfer(transaction, bucket, tenant);
        return bucket.ownedBy(name, tenant);
    }
}
