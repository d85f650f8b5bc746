package strew.store.admin;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Restore kits, with which a user reads published buckets straight from the clouds.
public interface Kits {
    /// A kit's keys, of which the store keeps no copy.
    ///
    /// @param keys what `strew.store.kit.KitReader` takes
    /// @param warnings why it may not open everything yet, a sentence each
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    record Issued(int serial, byte[] keys, List<String> warnings) {}

    /// Makes a kit of the attributes that the user has now, and publishes what it opens.
    ///
    /// @param clouds those that the kit's file will name, or null if that is unknown
    Issued issue(String user, @Nullable Set<String> clouds);

    default Issued issue(String user) {
        return issue(user, null);
    }

    /// Names the kits that may read a bucket but have too few of its pool's clouds, if there are any.
    List<String> warningsAbout(String bucket);

    /// Denies one kit every later key, as when it is lost.
    Users.Losses revoke(String user, int serial);
}
