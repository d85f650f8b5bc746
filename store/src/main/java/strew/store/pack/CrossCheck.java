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
import strew.store.keys.Keyring;
import strew.store.pool.Pool;

/// Anyone who kept a retired key can alter a blob of an older pack and leave its MAC right. A read would notice, since
/// it checks each chunk. Collection and repair copy shares unread, so they check them against the pack's other
/// blobs.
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
        for (int share = 0, taken = 0; taken < pool.k(); share++) {
            first[share] = verified[share];
            taken += verified[share] == null ? 0 : 1;
        }
        boolean comparedAll = true;
        for (int share = 0; share < pool.n(); share++) {
            if (first[share] != null || !pack.heldBy(share)) {
                continue;
            }
            byte[] blob = verified[share] != null
                    ? verified[share]
                    : new PackBlob(pool.clouds().get(share), pack, share).verified(keyring);
            if (blob == null) {
                comparedAll = false;
            } else if (!Arrays.equals(blob, pool.scheme().repair(new Shares(first, 0, pack.length()), share))) {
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
        for (int share = 0; share < pool.n(); share++) {
            if (blobs[share] == null && pack.heldBy(share)) {
                blobs[share] = fetchIfUp(keyring, new PackBlob(pool.clouds().get(share), pack, share));
            }
            if (blobs[share] != null) {
                present.add(share);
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
        for (int share : Iterables.getOnlyElement(possible)) {
            Arrays.fill(blobs, share, share + 1, null);
            onForged.accept(share);
        }
        return blobs;
    }

    /// The blobs that do not follow from `subset`, or null if one that does follow has the wrong MAC.
    private static @Nullable Set<Integer> differing(
            Keyring keyring, Pool pool, Pack pack, byte[] @Nullable [] blobs, Set<Integer> subset) {
        byte[] @Nullable [] basis = new byte[pool.n()][];
        subset.forEach(share -> basis[share] = blobs[share]);
        Set<Integer> differing = new TreeSet<>();
        for (int share = 0; share < pool.n(); share++) {
            if (basis[share] == null) {
                byte[] follows = pool.scheme().repair(new Shares(basis, 0, pack.length()), share);
                if (!pack.matches(keyring, share, follows)) {
                    return null;
                }
                if (blobs[share] != null && !Arrays.equals(blobs[share], follows)) {
                    differing.add(share);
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

    private static byte @Nullable [] fetchIfUp(Keyring keyring, PackBlob blob) {
        try {
            return blob.cloud().up() ? blob.verified(keyring) : null;
        } catch (StoreException _) {
            return null;
        }
    }
}
