package strew.store.cluster;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.StoreStatus;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Records;
import strew.store.catalog.Transaction;
import strew.store.config.SafetyTimings;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;

/// One gateway's membership of a cluster on a shared catalog: its heartbeat and its roles.
public final class Membership implements Cluster {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final Duration TICK = Duration.ofMillis(200);

    private final Host host;
    private final long id;
    private final String name;
    private final String layout;
    private final FencedCatalog ordinary;
    private final FencedCatalog catalog;
    private final ClusterQueries queries;
    private final FailureDetector failureDetector;
    private final Loop loop;
    private final CompletableFuture<Void> expelled = new CompletableFuture<>();
    private final Set<Role> held = ConcurrentHashMap.newKeySet();
    private final Map<String, Long> nudges = new ConcurrentHashMap<>();
    private final Map<String, Runnable> listeners = new ConcurrentHashMap<>();
    // So that an older presence never replaces a newer one.
    private final Lock writingPresence = new ReentrantLock();
    private volatile List<Presence> others = List.of();
    private volatile String key = "";
    private volatile boolean able = true;
    private long beats;
    private long beatAt;
    private volatile boolean cutOff;
    private volatile long touchedAt;
    private volatile long lapsedAt;
    private volatile long disruptions;

    private Membership(Host host, Catalog shared, String layout) {
        this.host = host;
        this.id = host.random().nextLong();
        this.name = host.name();
        this.layout = layout;
        this.ordinary = new FencedCatalog(shared, Presence.member(id), () -> expelled.complete(null));
        this.catalog = ordinary.urgent();
        this.queries = new ClusterQueries(host, catalog, id);
        this.failureDetector = new FailureDetector(catalog);
        this.loop = new Loop(host, "heartbeat", this::tick);
        this.beatAt = host.nanoTime() - SafetyTimings.HEARTBEAT.toNanos();
        this.touchedAt = host.nanoTime();
        this.lapsedAt = touchedAt;
        this.disruptions = shared.disruptions();
    }

    /// Joins, unless a gateway is running whose `layout` is another.
    public static Membership join(Host host, Catalog shared, String layout) {
        var membership = new Membership(host, shared, layout);
        Predicate<Presence> differs = other -> !other.layout().equals(layout);
        while (!Transaction.run(shared, transaction -> membership.enter(transaction, differs))) {
            FailureDetector.awaitGone(host, shared, differs).ifPresent(other -> {
                throw StoreException.refused(
                        "Gateway %s runs with other clouds, locks, pools or escrow than this configuration gives. To change"
                                + " those, give every gateway the new configuration, and run `strew reload` on each.",
                        other);
            });
        }
        membership.loop.start();
        return membership;
    }

    /// Fails if a gateway is running on a catalog. Those that have died or frozen are expelled.
    ///
    /// @param purpose completes "before you"
    public static void requireNone(Host host, Catalog shared, String purpose) {
        requireNone(host, shared, () -> true, purpose);
    }

    /// The same, for only as long as it `matters`.
    public static void requireNone(Host host, Catalog shared, BooleanSupplier matters, String purpose) {
        FailureDetector.awaitGone(host, shared, _ -> matters.getAsBoolean()).ifPresent(other -> {
            throw StoreException.refused(
                    "Gateway %s is running on this database: stop every gateway before you %s.", other, purpose);
        });
    }

    /// Whether a catalog has members. The transaction applies only while that stays so.
    public static boolean anyIn(Transaction transaction) {
        return !Presence.all(transaction).isEmpty();
    }

    private boolean enter(Transaction transaction, Predicate<Presence> differs) {
        List<Presence> present = Presence.all(transaction);
        Presence.requireRoom(present);
        if (present.stream().anyMatch(differs)) {
            return false;
        }
        transaction.write(Presence.member(id), FencedCatalog.PRESENT);
        transaction.put(Presence.key(id), presence(held));
        return true;
    }

    private Presence presence(Set<Role> roles) {
        return new Presence(
                id,
                name,
                layout,
                key,
                ++beats,
                able,
                roles.stream().sorted().toList(),
                queries.open(),
                new TreeMap<>(nudges));
    }

    private void writePresence() {
        writingPresence.lock();
        try {
            Batch batch = new Batch().write(Presence.key(id), Records.encode(presence(held)));
            queries.tidy(batch);
            catalog.apply(batch);
        } finally {
            writingPresence.unlock();
        }
    }

    private Duration tick() {
        try {
            boolean due = host.passed(beatAt, SafetyTimings.HEARTBEAT);
            if (due) {
                writePresence();
                beatAt = host.nanoTime();
            }
            List<Presence> earlier = others;
            others = without(Presence.all(catalog));
            queries.notice(others);
            passOnNudges(earlier);
            if (due) {
                failureDetector.check(others);
            }
            if (cutOff) {
                LOG.info("The catalog's database answers again.");
            }
            long now = host.nanoTime(); // First, so that a freeze just here is a lapse too.
            if (lapsing()) {
                lapsedAt = now;
            }
            touchedAt = now;
            cutOff = false;
        } catch (StoreException e) {
            failureDetector.reset();
            boolean wentBack = catalog.inner().wentBack();
            if ((!cutOff || wentBack)
                    && !expelled.isDone()
                    && !Thread.currentThread().isInterrupted()) {
                LOG.warn("Requests are failing. {}", e.getMessage());
            }
            cutOff = true;
            if (wentBack) {
                expelled.complete(null); // Joining again checks the catalog against the journal.
            }
        }
        return TICK;
    }

    private List<Presence> without(List<Presence> all) {
        return all.stream().filter(other -> other.id() != id).toList();
    }

    private void passOnNudges(List<Presence> earlier) {
        Map<Long, Presence> before = Maps.uniqueIndex(earlier, Presence::id);
        for (Presence other : others) {
            Presence was = before.get(other.id());
            other.nudges().forEach((topic, count) -> {
                if (was == null || !count.equals(was.nudges().get(topic))) {
                    listeners.getOrDefault(topic, () -> {}).run();
                }
            });
        }
    }

    @Override
    public Catalog catalog() {
        return ordinary;
    }

    @Override
    public boolean shared() {
        return true;
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public boolean hasOther(long other) {
        return other != id && ordinary.get(Presence.member(other)) != null;
    }

    @Override
    public boolean tryHold(Role role) {
        Predicate<Presence> holder = other -> other.id() != id && other.roles().contains(role);
        if (Presence.all(catalog).stream().anyMatch(holder)) {
            return false;
        }
        writingPresence.lock();
        try {
            boolean won = Transaction.run(catalog, transaction -> {
                boolean free = Presence.all(transaction).stream().noneMatch(holder);
                if (free) {
                    transaction.put(Presence.key(id), presence(Sets.union(held, Set.of(role))));
                }
                return free;
            });
            if (won) {
                held.add(role);
            }
            return won;
        } finally {
            writingPresence.unlock();
        }
    }

    @Override
    public void release(Role role) {
        held.remove(role);
        try {
            writePresence();
        } catch (StoreException e) {
            LOG.debug("The next beat gives up the role.", e);
        }
    }

    @Override
    public boolean isHeld(Role role) {
        return Presence.all(catalog).stream().anyMatch(any -> any.roles().contains(role));
    }

    @Override
    public void requireMember() {
        catalog.requireMember();
    }

    /// Whether there were others a moment ago.
    public boolean hasOthers() {
        return !others.isEmpty();
    }

    /// Whether another gateway had a role a moment ago.
    public boolean seenHeld(Role role) {
        return others.stream().anyMatch(other -> other.roles().contains(role));
    }

    /// Records whether this gateway reaches enough clouds to ship. Returns true if it does not, and another does.
    public boolean shouldYield(boolean reachesClouds) {
        able = reachesClouds;
        return !reachesClouds
                && others.stream()
                        .anyMatch(other -> other.able() && !other.key().isEmpty());
    }

    @Override
    public void answerAbout(String topic, Function<String, byte[]> answerer) {
        queries.answer(topic, answerer);
    }

    @Override
    public List<byte[]> askOthers(String topic, Duration limit, String what) {
        return queries.ask(topic, this::writePresence, limit, what);
    }

    @Override
    public void whenNudged(String topic, Runnable listener) {
        listeners.put(topic, listener);
    }

    @Override
    public void nudge(String topic) {
        nudges.merge(topic, 1L, Long::sum);
        listeners.getOrDefault(topic, () -> {}).run();
    }

    @Override
    public void declareKey(String keyId) {
        key = keyId;
        writePresence();
    }

    @Override
    public void expelOthers(Transaction transaction, @Nullable String requiredKey) {
        for (Presence other : without(Presence.all(transaction))) {
            if (requiredKey != null && !other.key().equals(requiredKey)) {
                throw StoreException.refused(
                        "Gateway %s runs with an older recovery key: give it this one's recovery.key, and restart it.",
                        other.name());
            }
            Presence.remove(transaction, other.id());
        }
    }

    @Override
    public boolean inTouch() {
        return !cutOff;
    }

    @Override
    public boolean steadySince(long moment) {
        noticeDisruptions();
        return !lapsing() && lapsedAt - moment <= 0;
    }

    private void noticeDisruptions() {
        long count = catalog.disruptions();
        if (count != disruptions) {
            lapsedAt = host.nanoTime(); // First, so that no thread finds the count noticed and no lapse.
            disruptions = count;
        }
    }

    private boolean lapsing() {
        return cutOff || host.passed(touchedAt, SafetyTimings.CATALOG_CONTACT_LIMIT);
    }

    @Override
    public CompletableFuture<Void> expelled() {
        return expelled;
    }

    @Override
    public List<StoreStatus.GatewayStatus> gateways() {
        return Presence.all(catalog).stream()
                .map(any -> new StoreStatus.GatewayStatus(
                        any.name(), any.id() == id, any.roles().contains(Role.SHIPPING)))
                .sorted(Comparator.comparing(StoreStatus.GatewayStatus::name))
                .toList();
    }

    @Override
    public void close() {
        loop.close();
        try {
            Transaction.run(catalog.inner(), transaction -> {
                Presence.remove(transaction, id);
                return true;
            });
        } catch (StoreException e) {
            LOG.debug("The others will find that this gateway has gone.", e);
        }
    }
}
