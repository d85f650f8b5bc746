package strew.store.access;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import strew.keyservice.abe.Serials;
import strew.keyservice.formula.Formula;
import strew.store.admin.Policy;
import strew.store.admin.User;
import strew.store.catalog.Transaction;
import strew.store.objects.BucketRecord;

/// Keeps an invariant: a kit that can open a bucket's present key state is not revoked, and its user may read the
/// bucket. Whatever would break that marks the key as spent in the same transaction, which is REED's lazy
/// revocation.
public final class Revocation {
    private Revocation() {}

    /// What a bucket's present key state is encrypted under.
    public static Formula readers(Transaction transaction, BucketRecord bucket) {
        Formula owner = Formula.attribute(User.attributeOf(bucket.owner()));
        Formula read = PolicyRows.of(transaction, bucket).read();
        SortedSet<Integer> serials = new TreeSet<>();
        UserRecord.all(transaction).forEach(user -> user.kits().forEach(kit -> serials.add(kit.serial())));
        return Formula.all(List.of(read == null ? owner : Formula.any(List.of(owner, read)), Serials.cover(serials)));
    }

    /// Marks as spent the bucket keys that a change to one user affects, and names their buckets.
    ///
    /// @param after null if the user is gone
    static List<String> afterChange(Transaction transaction, UserRecord before, @Nullable UserRecord after) {
        boolean lostAKit = after == null || after.kits().size() < before.kits().size();
        User was = before.show();
        List<String> rekeyed = new ArrayList<>();
        for (BucketRecord bucket : BucketRecord.allHeld(transaction)) {
            Policy policy = PolicyRows.of(transaction, bucket);
            if (policy.admits(was, bucket.owner(), Policy.Right.READ)
                    && (after == null || lostAKit || !policy.admits(after.show(), bucket.owner(), Policy.Right.READ))) {
                bucket.withKeys(bucket.keys().spend()).store(transaction);
                rekeyed.add(bucket.name());
            }
        }
        return rekeyed;
    }

    /// Stores a bucket under another owner or policy, and names the users whom that shuts out.
    public static List<String> change(Transaction transaction, BucketRecord before, BucketRecord after, Policy policy) {
        Policy earlier = PolicyRows.of(transaction, before);
        List<String> losers = UserRecord.all(transaction).stream()
                .map(UserRecord::show)
                .filter(user -> earlier.admits(user, before.owner(), Policy.Right.READ)
                        && !policy.admits(user, after.owner(), Policy.Right.READ))
                .map(User::name)
                .toList();
        (losers.isEmpty() ? after : after.withKeys(after.keys().spend())).store(transaction);
        PolicyRows.store(transaction, after, policy);
        return losers;
    }
}
