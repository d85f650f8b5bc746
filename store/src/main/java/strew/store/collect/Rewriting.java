package strew.store.collect;

import com.google.common.collect.Multimaps;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.clouds.TrackedCloud;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pool.Pool;
import strew.store.pool.Pools;

/// Carries out a plan in the room that the clouds have.
///
/// A pack is retired as soon as it may be, since only then can its space be given to a write. On full clouds the packs
/// with the least to copy go first, a few at a time, so that each batch makes room for a larger one.
final class Rewriting {
    private final Pools pools;
    private final Marks marks;
    private final Consumer<String> problems;
    private final Consumer<Pack> retire;
    private final Compactor.Run compactor;
    private final Map<PackId, Pack> going = new LinkedHashMap<>();
    private final Set<PackId> moved = new HashSet<>();

    Rewriting(Pools pools, Compactor compactor, Marks marks, Consumer<String> problems, Consumer<Pack> retire) {
        this.pools = pools;
        this.marks = marks;
        this.problems = problems;
        this.retire = retire;
        this.compactor = compactor.begin(marks, problems, id -> {
            moved.add(id);
            retireIfAlone(id);
        });
    }

    /// How much collection may add to each of a pool's clouds without crowding it: half of the least free space, if all
    /// the clouds were on that disk. It is 0 if one is full, and has no bound if none tells.
    static long room(Pool pool) {
        List<TrackedCloud> clouds =
                pool.clouds().stream().filter(TrackedCloud::up).toList();
        long least = Long.MAX_VALUE;
        for (TrackedCloud cloud : clouds) {
            least = Math.min(
                    least,
                    cloud.reserve().shortage() != null ? 0 : cloud.reserve().measure());
        }
        return least / 2 / Math.max(1, clouds.size());
    }

    long writtenBytes() {
        return compactor.writtenBytes();
    }

    long thinnedBlocks() {
        return compactor.thinnedBlocks();
    }

    /// Gives how many sparse packs it left for lack of room.
    ///
    /// @param makeRoom deletes the retired packs, or is null if they wait out a grace
    long run(CollectionPlan plan, @Nullable Runnable makeRoom, Progress progress) {
        Stream.concat(plan.drop().stream(), plan.rewrite().stream()).forEach(pack -> going.put(pack.id(), pack));
        plan.drop().forEach(pack -> retireIfAlone(pack.id()));
        long left = 0;
        for (List<Pack> packs :
                Multimaps.asMap(Multimaps.index(plan.rewrite(), Pack::pool)).values()) {
            left += rewrite(pools.withId(packs.getFirst().pool()), packs, makeRoom, progress);
        }
        retireTheRest();
        return left;
    }

    private int rewrite(Pool pool, List<Pack> packs, @Nullable Runnable makeRoom, Progress progress) {
        List<Pack> left = new ArrayList<>(packs);
        left.sort(Comparator.comparingLong(this::toCopy));
        long allowance = room(pool);
        boolean full = allowance == 0;
        for (boolean first = true; !left.isEmpty() && (first || full || makeRoom != null); first = false) {
            if (makeRoom != null && (full || !first)) {
                retireTheRest();
                makeRoom.run();
            }
            List<Pack> batch = batch(left, allowance);
            compactor.move(batch, full, progress);
            StoreException refusal = compactor.refusal();
            if (refusal == null) {
                left.subList(0, batch.size()).clear();
                allowance = full ? 2 * batch.stream().mapToLong(this::toCopy).sum() : room(pool);
                continue;
            }
            // Merging frees nothing, so small packs are the first to be left out.
            left.removeIf(pack -> moved.contains(pack.id()) || !CollectionPlan.wasteful(marks, pack));
            if (full && batch.size() == 1) {
                problems.accept("Some sparse packs wait for room. " + refusal.getMessage());
                break;
            }
            full = true;
            allowance = 0;
        }
        return left.size();
    }

    private long toCopy(Pack pack) {
        return marks.liveLength(pack.id());
    }

    /// The first few, at least one, with the oldest first so that neighbours stay neighbours.
    private List<Pack> batch(List<Pack> packs, long allowance) {
        int count = 1;
        for (long bytes = toCopy(packs.getFirst()); count < packs.size(); count++) {
            bytes += toCopy(packs.get(count));
            if (bytes > allowance) {
                break;
            }
        }
        return packs.subList(0, count).stream()
                .sorted(CollectionPlan.OLDEST_FIRST)
                .toList();
    }

    /// Retires a pack at once if none of its live chunks depends on a copy in another pack.
    private void retireIfAlone(PackId id) {
        Pack pack = going.get(id);
        if (pack != null && marks.countsOn(id).isEmpty() && compactor.mayRetire(pack)) {
            going.remove(id);
            retire.accept(pack);
        }
    }

    private void retireTheRest() {
        // All are judged before any is retired, since one pack may count on another that is going too.
        for (Pack pack : going.values().stream().filter(compactor::mayRetire).toList()) {
            going.remove(pack.id());
            retire.accept(pack);
        }
    }
}
