package strew.store.chunk;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import strew.codec.ChunkId;
import strew.store.config.DedupScope;
import strew.store.pack.ChunkLocator;
import strew.store.pack.Need;
import strew.store.pool.Pool;
import strew.store.pool.TenantId;

/// Decides which chunks of a pool a write must store: those that no readable pack holds and no stage has claimed.
final class DedupClaims {
    /// One block, or what is left of it, for one tenant, or for all of them where the scope is global.
    record Claim(Need need, long tenant) {}

    /// How many packs a tenant has had entered, and the blocks of the last two.
    private record Entered(long packs, Set<ChunkId> last, Set<ChunkId> beforeLast) {
        static final Entered NONE = new Entered(0, Set.of(), Set.of());

        Entered then(Set<ChunkId> blocks) {
            return new Entered(packs + 1, blocks, last);
        }

        /// Whether a block may have been entered since there were that many packs.
        boolean mayHave(ChunkId block, long earlier) {
            return packs > earlier && (packs - earlier > 2 || last.contains(block) || beforeLast.contains(block));
        }
    }

    private final Pool pool;
    private final ChunkLocator locator;
    private final Lock lock = new ReentrantLock();
    private final Map<Claim, Stage> claimed = new HashMap<>();
    /// For each tenant as in a [Claim], so that no other tenant's pack makes a write look its chunks up again.
    private final Map<Long, Entered> entered = new ConcurrentHashMap<>();

    DedupClaims(Pool pool, ChunkLocator locator) {
        this.pool = pool;
        this.locator = locator;
    }

    /// The places in a batch of the chunks that the index lacked, and when that was.
    record Unknown(List<Integer> places, long packsEntered) {}

    /// Looks up the needs at these places.
    Unknown findUnknown(List<Need> needs, List<Integer> places, TenantId tenant) {
        long packs = entered(tenant).packs();
        return new Unknown(unknownAmong(needs, places, tenant), packs);
    }

    /// Claims unknown chunks for a stage, and gives their places. Stages that got there first go to `relyOn`.
    List<Integer> claim(List<Need> needs, Unknown unknown, TenantId tenant, Stage stage, Consumer<Stage> relyOn) {
        lock.lock();
        try {
            // Every writer waits for a look-up here, and on a shared catalog that takes round trips.
            Entered now = entered(tenant);
            boolean outdated = unknown.places().stream()
                    .anyMatch(place -> now.mayHave(needs.get(place).id(), unknown.packsEntered()));
            List<Integer> places = outdated ? unknownAmong(needs, unknown.places(), tenant) : unknown.places();
            List<Integer> won = new ArrayList<>();
            for (int place : places) {
                Claim claim = new Claim(needs.get(place), scopeOf(tenant));
                Stage earlier = claimed.putIfAbsent(claim, stage);
                if (earlier == null) {
                    stage.claims().add(claim);
                    won.add(place);
                } else if (earlier != stage) {
                    earlier.markReliedOn();
                    relyOn.accept(earlier);
                }
            }
            return won;
        } finally {
            lock.unlock();
        }
    }

    /// Runs the step that enters a pack in the index, and lifts its stages' claims in the same moment.
    ///
    /// Otherwise a write could rely on a stage whose pack collection has already condemned.
    void settle(List<Stage> stages, Runnable entering) {
        lock.lock();
        try {
            entering.run();
        } finally {
            stages.stream()
                    .flatMap(stage -> stage.claims().stream())
                    .collect(groupingBy(
                            Claim::tenant, mapping(claim -> claim.need().id(), toSet())))
                    .forEach((scope, blocks) -> entered.put(
                            scope, entered.getOrDefault(scope, Entered.NONE).then(blocks)));
            stages.forEach(this::lift);
            lock.unlock();
        }
    }

    /// Lifts a stage's claims, unless another write relies on it.
    boolean withdraw(Stage stage) {
        lock.lock();
        try {
            if (!stage.reliedOn()) {
                lift(stage);
            }
            return !stage.reliedOn();
        } finally {
            lock.unlock();
        }
    }

    private void lift(Stage stage) {
        stage.claims().forEach(claim -> claimed.remove(claim, stage));
    }

    private Entered entered(TenantId tenant) {
        return entered.getOrDefault(scopeOf(tenant), Entered.NONE);
    }

    private long scopeOf(TenantId tenant) {
        return pool.scope() == DedupScope.GLOBAL ? 0 : tenant.number();
    }

    private List<Integer> unknownAmong(List<Need> needs, List<Integer> places, TenantId tenant) {
        Set<Need> held = locator.countingForDedup(
                pool, places.stream().map(needs::get).distinct().toList(), tenant);
        return places.stream().filter(place -> !held.contains(needs.get(place))).toList();
    }
}
