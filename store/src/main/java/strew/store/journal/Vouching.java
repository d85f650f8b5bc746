package strew.store.journal;

import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.clouds.Members;
import strew.store.cluster.Cluster;
import strew.store.config.PoolConfig;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;

/// Has the clouds vouch that the catalog is not behind them, since one that is would call a newer object absent.
///
/// They do so at the start, and after each lapse in which a database may have been swapped for an older one. While too
/// few answer to be sure, a pool that can be read is not held back: the word of those that do answer counts until
/// another returns, and slow ones are heard out in the background.
final class Vouching implements AutoCloseable {
    private static final String TOO_FEW =
            "Too few clouds answer to read a pool, or to show that the catalog is current";
    private static final Duration MOMENT = Duration.ofMillis(500);
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final Duration REST = Duration.ofSeconds(30);

    /// @param asked the journal clouds that were up throughout
    /// @param heard those that bore witness
    private record Look(
            long began,
            Set<String> asked,
            Set<String> heard,
            boolean sure,
            @Nullable StoreException failure) {
        boolean leftSomeUnheard() {
            return !sure && !heard.containsAll(asked);
        }
    }

    private final Host host;
    private final Cluster cluster;
    private final JournalClouds clouds;
    private final Supplier<JournalState> state;
    private final List<PoolConfig> pools;
    private final Lock lock = new ReentrantLock();
    private final Loop loop;
    private volatile @Nullable Look last;
    private volatile @Nullable StoreException behind;

    Vouching(Host host, Cluster cluster, JournalClouds clouds, Supplier<JournalState> state, List<PoolConfig> pools) {
        this.pools = pools;
        this.host = host;
        this.cluster = cluster;
        this.clouds = clouds;
        this.state = state;
        this.loop = new Loop(host, "check of the catalog against the clouds", this::hearOutTheSlow);
    }

    /// Fails with `REFUSED` if the clouds that answer show writes that the catalog lacks.
    void start() {
        last = look(PATIENCE, true);
        loop.start();
    }

    /// Whether what has just been read from the catalog can be trusted, with no further look.
    boolean holds() {
        Look look = last;
        return look != null
                && look.failure() == null
                && (look.sure() || isAllThereIs(look))
                && cluster.steadySince(look.began());
    }

    private boolean isAllThereIs(Look look) {
        return look.asked().containsAll(Members.namesUp(clouds.members()))
                && readable(Members.namesUp(clouds.everyMember()));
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
                last = lookAgain(true);
                loop.wake();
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

    private Duration hearOutTheSlow() {
        Look before = last;
        if (before != null && before.leftSomeUnheard() && behind == null && holds()) {
            Look patient = lookAgain(false);
            lock.lock();
            try {
                if (patient.failure() == null && before.equals(last)) {
                    last = patient;
                }
            } finally {
                lock.unlock();
            }
        }
        return REST;
    }

    private Look lookAgain(boolean hurried) {
        long began = host.nanoTime();
        try {
            return look(MOMENT, hurried);
        } catch (StoreException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw e; // Which says nothing to the others.
            }
            if (e.reason() == StoreException.Reason.REFUSED) {
                behind = new StoreException(StoreException.Reason.UNAVAILABLE, e.getMessage());
            }
            return new Look(began, Set.of(), Set.of(), false, e);
        }
    }

    /// A `hurried` look soon goes on without the slow clouds, if some pool can be read without them.
    private Look look(Duration linger, boolean hurried) {
        long began = host.nanoTime();
        Set<String> asked = Members.namesUp(clouds.members());
        Predicate<Set<String>> waitedEnough = answered -> hurried
                && host.passed(began, PATIENCE)
                && readable(Sets.difference(Members.namesUp(clouds.everyMember()), Sets.difference(asked, answered)));
        Survey survey = Survey.until(clouds, waitedEnough.or(clouds.quorum()::overlappedBy), linger);
        Takeover.checkNotBehind(survey, state);
        if (!clouds.quorum().overlappedBy(survey.witnesses())
                && survey.witnesses().size() < survey.listings().size()) {
            // A damaged cloud was counted as a witness, so the others may have been cut short.
            survey = Survey.until(clouds, waitedEnough, linger);
            Takeover.checkNotBehind(survey, state);
        }
        boolean sure = clouds.quorum().overlappedBy(survey.witnesses());
        Set<String> up = Members.namesUp(clouds.everyMember());
        StoreException failure =
                sure || readable(up) ? null : new StoreException(StoreException.Reason.UNAVAILABLE, TOO_FEW + ".");
        return new Look(began, Sets.intersection(asked, up), survey.witnesses(), sure, failure);
    }

    private boolean readable(Set<String> up) {
        return pools.stream()
                .anyMatch(pool -> pool.clouds().stream().filter(up::contains).count() >= pool.k());
    }

    @Override
    public void close() {
        loop.close();
    }
}
