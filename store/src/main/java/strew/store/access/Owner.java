package strew.store.access;

import strew.store.admin.User;
import strew.store.catalog.Transaction;
import strew.store.objects.BucketRecord;
import strew.store.objects.Usage;

/// A user, or root, as one who can own buckets.
record Owner(String name, String tenant) {
    static Owner require(Transaction transaction, String name) {
        if (name.equals(User.ROOT)) {
            return new Owner(User.ROOT, User.ROOT);
        }
        UserRecord user = UserRecord.require(transaction, name);
        return new Owner(user.name(), user.tenant());
    }

    /// Moves the bucket's bytes to this owner's tenant, and gives the record that the caller is to store.
    BucketRecord take(Transaction transaction, BucketRecord bucket) {
        Usage.transfer(transaction, bucket, tenant);
        return bucket.ownedBy(name, tenant);
    }
}
