package strew.store.pack;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import strew.codec.Shares;
import strew.store.StoreException;
import strew.store.clouds.Fanout;
import strew.store.clouds.Member;
import strew.store.keys.Keyring;
import strew.store.pool.Pool;

/// Whoever kept a retired key can alter a blob of an older pack and leave its MAC right. A read would notice, since
/// it checks each chunk. Collection and repair copy shares unread, so they check them against the pack's other blobs.
public final class CrossCheck {
    private static final int MOST_SUBSETS = 100;

    private CrossCheck() {}

    static boolean applies(Keyring keyring, Pack pack) {
        return pack.keyId() < keyring.currentKeyId();
    }

    /// If the pack's key is retired, fails unless each other blob with a right MAC follows from the `verified` ones.
    /// Gives false if one that the pack is said to hold is missing or damaged, and so could not be compared.
    public static boolean require(Keyring keyring, Pool pool, Pack pack, byte[] @Nullable [] verified) {
        if (!applies(keyring, pack)) {
            return true;
        }
        byte[] @Nullable [] first = new byte[pool.n()][];
        for (int cloud = 0, taken = 0; taken < pool.k(); cloud++) {
            first[cloud] = verified[cloud];
            taken += verified[cloud] == null ? 0 : 1;
        }
        boolean comparedAll = true;
        for (int cloud = 0; cloud < pool.n(); cloud++) {
            if (first[cloud] != null || !pack.heldBy(cloud)) {
                continue;
            }
            byte[] blob = verified[cloud] != null
                    ? verified[cloud]
                    : fetch(pool.members().get(cloud), pack);
            if (blob == null || !pack.matches(keyring, cloud, blob)) {
                comparedAll = false;
            } else if (!Arrays.equals(blob, pool.scheme().repair(new Shares(first, 0, pack.length()), cloud))) {
                throw disagreement(pack);
            }
        }
        return comparedAll;
    }

    /// The `verified` blobs and the others within reach, without those that are shown to be forged. Fails if they
    /// disagree and that cannot be settled. A cloud that is down is not waited for, since it may never return.
    static byte[] @Nullable [] sift(
            Keyring keyring, Pool pool, Pack pack, byte[] @Nullable [] verified, IntConsumer onForged) {
        if (!applies(keyring, pack)) {
            return verified;
        }
        byte[] @Nullable [] blobs = verified.clone();
        Set<Integer> present = new TreeSet<>();
        for (int cloud = 0; cloud < pool.n(); cloud++) {
            if (blobs[cloud] == null && pack.heldBy(cloud)) {
                byte[] blob = fetchIfUp(pool.members().get(cloud), pack);
                if (blob != null && pack.matches(keyring, cloud, blob)) {
                    blobs[cloud] = blob;
                }
            }
            if (blobs[cloud] != null) {
                present.add(cloud);
            }
        }
        // A vote would not do: two forged blobs can outvote the right ones. Each possible pack is known by the blobs
        // that differ from it, and the right pack is among them as long as k blobs are right.
        Set<Set<Integer>> possible = new HashSet<>();
        int tried = 0;
        for (Set<Integer> subset : Sets.combinations(present, pool.k())) {
            Set<Integer> differing = differing(keyring, pool, pack, blobs, subset);
            if (differing != null && differing.isEmpty()) {
                return blobs;
            }
            if (differing != null) {
                possible.add(differing);
            }
            if (possible.size() > 1 || ++tried > MOST_SUBSETS) {
                throw disagreement(pack);
            }
        }
        if (possible.isEmpty()) {
            throw disagreement(pack);
        }
        for (int cloud : Iterables.getOnlyElement(possible)) {
            Arrays.fill(blobs, cloud, cloud + 1, null);
            onForged.accept(cloud);
        }
        return blobs;
    }

    /// The blobs that do not follow from `subset`, or null if one that does follow has the wrong MAC.
    private static @Nullable Set<Integer> differing(
            Keyring keyring, Pool pool, Pack pack, byte[] @Nullable [] blobs, Set<Integer> subset) {
        byte[] @Nullable [] basis = new byte[pool.n()][];
        subset.forEach(cloud -> basis[cloud] = blobs[cloud]);
        Set<Integer> differing = new TreeSet<>();
        for (int cloud = 0; cloud < pool.n(); cloud++) {
            if (basis[cloud] == null) {
                byte[] follows = pool.scheme().repair(new Shares(basis, 0, pack.length()), cloud);
                if (!pack.matches(keyring, cloud, follows)) {
                    return null;
                }
                if (blobs[cloud] != null && !Arrays.equals(blobs[cloud], follows)) {
                    differing.add(cloud);
                }
            }
        }
        return differing;
    }

    private static StoreException disagreement(Pack pack) {
        return new StoreException(
                StoreException.Reason.DAMAGED,
                ("The blobs of %s disagree, so one was forged with a retired key, and the pack is left as it is."
                                + " Reads check each chunk, so `strew bucket move` to another pool rewrites its objects soundly.")
                        .formatted(pack.id().name()));
    }

    private static byte @Nullable [] fetchIfUp(Member member, Pack pack) {
        try {
            return member.up() ? fetch(member, pack) : null;
        } catch (StoreException _) {
            return null;
        }
    }

    private static byte @Nullable [] fetch(Member member, Pack pack) {
        try {
            return member.await(cloud -> cloud.getWhole(pack.id().name(), pack.length()));
        } catch (StoreException e) {
            if (Fanout.meansDamage(e.getCause())) {
                return null;
            }
            throw e;
        }
    }
}
