package strew.store.admin;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// The store's users. A user who loses access to a bucket is denied its later keys in the same transaction.
public interface Users {
    /// A pair of S3 keys. The caller makes random ones, and keeps them apart from the root's.
    record KeyPair(String accessKey, String secretKey) {
        @Override
        public String toString() {
            return "KeyPair[" + accessKey + "]";
        }
    }

    /// A pair of keys, and the user that they belong to.
    record KeyOwner(User user, KeyPair keys) {}

    /// What a change took away.
    ///
    /// @param rekeyedBuckets the buckets whose next write gets a new key
    /// @param revokedKits the serials of the user's kits that open no later key
    /// @param handedOver the buckets that now have another owner
    record Losses(List<String> rekeyedBuckets, List<Integer> revokedKits, List<String> handedOver) {}

    /// The error message for a new user whose name is already a tenant's.
    static String tenantTaken(String name) {
        return ("There is or was a tenant %1$s, or a policy names one, and a user of that name would get its rights."
                        + " Give the user's tenant (--tenant): %1$s to join it, or a new name.")
                .formatted(name);
    }

    /// Adds a user, and its tenant if that is new. A removed user's name is a `CONFLICT`.
    ///
    /// @param tenant null for one of the user's name, which is a `CONFLICT` unless it is new
    User add(String name, @Nullable String email, @Nullable String tenant, Set<String> attributes, KeyPair keys);

    User get(String name);

    /// Lists up to `max` users whose names follow `after`.
    List<User> list(String after, int max);

    /// Fails with `CONFLICT` if another user has it.
    void setEmail(String name, @Nullable String email);

    /// Gives some attributes, and takes others. A kit that holds one of those taken is revoked.
    Losses changeAttributes(String name, Set<String> give, Set<String> take);

    /// Removes a user, with their keys and kits.
    ///
    /// @param heir the user, or root, who gets their buckets; without one, a user who owns any is a `CONFLICT`
    Losses remove(String name, @Nullable String heir);

    /// Adds a pair beside those that the user has, so that clients can change over without a gap.
    void addKey(String name, KeyPair keys);

    void removeKey(String name, String accessKey);

    @Nullable
    KeyOwner findSigner(String accessKey);

    /// Records that a request was signed with this key.
    void noteUse(String accessKey);

    /// Seals a secret that a user, or root, is to keep and bring back. They cannot read or change it.
    byte[] sealFor(String name, String purpose, byte[] secret);

    /// Null unless it was sealed for this user and purpose. Removing the user ends it, and so does retiring the key.
    byte @Nullable [] openFor(String name, String purpose, byte[] sealed);

    /// Whether this gateway knows of a user with this access key. It does not check the lease, so it may be stale: do
    /// not use it to authenticate.
    boolean hasAccessKey(String accessKey);
}
