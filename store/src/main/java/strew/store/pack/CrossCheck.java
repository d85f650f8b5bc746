package strew.store.pack;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import strew.codec.Shares;
import strew.store.StoreException;
import strew.store.clouds.Fanout;
import strew.store.clouds.Member;
import strew.store.keys.Keyring;
import strew.store.pool.Pool;

/// Whoever kept a retired key can alter a blob of an older pack and leave its MAC right. A read would notice, since
/// it checks each chunk. Collection copies shares unread, so it checks them against the pack's other blobs.
public final class CrossCheck {
    private CrossCheck() {}

    /// If the pack's key is retired, fails unless each other blob with a right MAC follows from the `verified` ones.
    public static void require(Keyring keyring, Pool pool, Pack pack, byte[] @Nullable [] verified) {
        if (pack.keyId() >= keyring.currentKeyId()) {
            return;
        }
        byte[] @Nullable [] first = new byte[pool.n()][];
        for (int cloud = 0, taken = 0; taken < pool.k(); cloud++) {
            first[cloud] = verified[cloud];
            taken += verified[cloud] == null ? 0 : 1;
        }
        for (int cloud = 0; cloud < pool.n(); cloud++) {
            if (first[cloud] != null || !pack.heldBy(cloud)) {
                continue;
            }
            byte[] blob = verified[cloud] != null
                    ? verified[cloud]
                    : fetch(pool.members().get(cloud), pack);
            if (blob != null
                    && pack.matches(keyring, cloud, blob)
                    && !Arrays.equals(blob, pool.scheme().repair(new Shares(first, 0, pack.length()), cloud))) {
                throw new StoreException(
                        StoreException.Reason.DAMAGED,
                        ("The blobs of %s disagree, so one was forged with a retired key, and the pack is left as it is."
                                        + " Reading its objects finds the forged blob, and has it repaired.")
                                .formatted(pack.id().name()));
            }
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
