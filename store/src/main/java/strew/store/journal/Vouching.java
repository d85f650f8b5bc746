package strew.store.journal;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.clouds.Members;
import strew.store.cluster.Cluster;
import strew.store.config.PoolConfig;
import strew.store.runtime.Host;

/// Has the clouds vouch that the catalog is not behind them, since one that is would call a newer object absent.
///
/// They do so at the start, and after each lapse in which a database may have been swapped for an older one. While too
/// few answer to be sure, a pool that can be read is not held back: the word of those that do answer counts for a time.
final class Vouching {
    private static final String TOO_FEW =
            "Too few clouds answer to read a pool, or to show that the catalog is current";
    private static final Duration UNSURE_FOR = Duration.ofSeconds(30);

    private record Look(long began, boolean sure, @Nullable StoreException failure) {}

    private final Host host;
    private final Cluster cluster;
    private final JournalClouds clouds;
    private final Supplier<JournalState> state;
    private final List<PoolConfig> pools;
    private final Lock lock = new ReentrantLock();
    private volatile @Nullable Look last;
    private volatile @Nullable StoreException behind;

    Vouching(Host host, Cluster cluster, JournalClouds clouds, Supplier<JournalState> state, List<PoolConfig> pools) {
        this.pools = pools;
        this.host = host;
        this.cluster = cluster;
        this.clouds = clouds;
        this.state = state;
    }

    /// Fails with `REFUSED` if the clouds that answer show writes that the catalog lacks.
    void look() {
        long began = host.nanoTime();
        last = judge(began, new Survey(clouds, clouds.members()));
    }

    private Look judge(long began, Survey survey) {
        Takeover.checkNotBehind(survey, state);
        boolean sure = clouds.quorum().overlappedBy(survey.witnesses());
        return sure || readable(Members.namesUp(clouds.everyMember()))
                ? new Look(began, sure, null)
                : new Look(began, false, new StoreException(StoreException.Reason.UNAVAILABLE, TOO_FEW + "."));
    }

    private boolean readable(Set<String> up) {
        return pools.stream()
                .anyMatch(pool -> pool.clouds().stream().filter(up::contains).count() >= pool.k());
    }

    /// Returns only if what has just been read from the catalog can be trusted. Those who wait share a look.
    void require() {
        if (holds()) {
            return;
        }
        long asked = host.nanoTime();
        Members.require(host, clouds.everyMember(), up -> clouds.quorum().overlappedBy(up) || readable(up), TOO_FEW);
        lock.lock();
        try {
            Look look = last;
            if (!holds() && (look == null || look.began() - asked <= 0)) {
                lookAgain();
            }
            look = last;
            if (look != null && look.failure() != null) {
                throw new StoreException(
                        StoreException.Reason.UNAVAILABLE, look.failure().getMessage());
            }
        } finally {
            lock.unlock();
        }
    }

    /// The reason, once a look after the start has found the catalog behind.
    @Nullable
    StoreException behind() {
        return behind;
    }

    private boolean holds() {
        Look look = last;
        return look != null
                && look.failure() == null
                && (look.sure() || !host.passed(look.began(), UNSURE_FOR))
                && cluster.steadySince(look.began());
    }

    private void lookAgain() {
        long began = host.nanoTime();
        try {
            Look brief = judge(began, Survey.brief(clouds));
            last = brief.sure() ? brief : judge(began, new Survey(clouds, clouds.members()));
        } catch (StoreException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw e; // Which says nothing to the others.
            }
            if (e.reason() == StoreException.Reason.REFUSED) {
                behind = new StoreException(StoreException.Reason.UNAVAILABLE, e.getMessage());
            }
            last = new Look(began, false, e);
        }
    }
}
