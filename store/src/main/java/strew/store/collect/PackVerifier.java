package strew.store.collect;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.keys.Keyring;
import strew.store.pack.CrossCheck;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pack.PackReader;
import strew.store.pack.Packs;
import strew.store.pool.Pool;
import strew.store.runtime.MemoryBudget;

/// Reads a pack before other data is given up in its favour, since the catalog may not know that it is damaged.
public final class PackVerifier {
    private final MemoryBudget budget;
    private final Keyring keyring;
    private final Packs packs;
    private final PackReader reader;

    public PackVerifier(MemoryBudget budget, Keyring keyring, Packs packs, PackReader reader) {
        this.budget = budget;
        this.keyring = keyring;
        this.packs = packs;
        this.reader = reader;
    }

    /// Reads each pack at most once.
    final class Verdicts {
        private final Map<PackId, Boolean> verdicts = new HashMap<>();

        boolean has(PackId id) {
            return verdicts.containsKey(id);
        }

        void trust(PackId justWritten) {
            verdicts.put(justWritten, true);
        }

        boolean isSound(PackId id) {
            return isSound(id, budget::reserve);
        }

        /// For a caller that holds memory, and so could deadlock by waiting for more. Without memory it says no.
        boolean isSoundWithoutWaiting(PackId id) {
            return isSound(id, budget::tryReserve);
        }

        private boolean isSound(PackId id, Function<Long, MemoryBudget.@Nullable Reservation> reserve) {
            return Boolean.TRUE.equals(verdicts.computeIfAbsent(id, _ -> verify(id, reserve)));
        }
    }

    Verdicts begin() {
        return new Verdicts();
    }

    /// Null if there was no memory, so that the pack is checked again.
    private @Nullable Boolean verify(PackId id, Function<Long, MemoryBudget.@Nullable Reservation> reserve) {
        Pack pack = packs.live(id);
        // The copy that would be dropped may be the one with a spare, in some gateway's spool.
        if (pack == null || !packs.hasSpareCloud(packs.poolOf(pack), pack)) {
            return false;
        }
        Pool pool = packs.poolOf(pack);
        try (var memory = reserve.apply(reader.rebuildBytes(pool, pack))) {
            if (memory == null) {
                return null;
            }
            if (!CrossCheck.require(keyring, pool, pack, reader.verifiedBlobs(pool, pack))) {
                return false;
            }
        } catch (StoreException _) {
            return false;
        }
        Pack after = packs.live(id);
        return after != null && after.holders() >= pack.holders();
    }
}
