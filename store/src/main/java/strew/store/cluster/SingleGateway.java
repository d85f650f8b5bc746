package strew.store.cluster;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.store.StoreStatus;
import strew.store.catalog.Catalog;
import strew.store.catalog.Transaction;

/// The one gateway of a catalog that no other can reach.
public final class SingleGateway implements Cluster {
    private final Catalog catalog;
    private final Set<Role> held = ConcurrentHashMap.newKeySet();
    private final Map<String, Runnable> listeners = new ConcurrentHashMap<>();

    public SingleGateway(Catalog catalog) {
        this.catalog = catalog;
    }

    @Override
    public Catalog catalog() {
        return catalog;
    }

    @Override
    public boolean shared() {
        return false;
    }

    @Override
    public long id() {
        return 0;
    }

    @Override
    public boolean hasOther(long id) {
        return false;
    }

    @Override
    public boolean tryHold(Role role) {
        held.add(role);
        return true;
    }

    @Override
    public void release(Role role) {
        held.remove(role);
    }

    @Override
    public boolean isHeld(Role role) {
        return held.contains(role);
    }

    @Override
    public void answerAbout(String topic, Function<String, byte[]> answerer) {}

    @Override
    public List<byte[]> askOthers(String topic, Duration limit, String what) {
        return List.of();
    }

    @Override
    public void whenNudged(String topic, Runnable listener) {
        listeners.put(topic, listener);
    }

    @Override
    public void nudge(String topic) {
        listeners.getOrDefault(topic, () -> {}).run();
    }

    @Override
    public void declareKey(String id) {}

    @Override
    public void expelOthers(Transaction transaction, @Nullable String requiredKey) {}

    @Override
    public boolean inTouch() {
        return true;
    }

    @Override
    public boolean steadySince(long moment) {
        return true;
    }

    @Override
    public void requireMember() {}

    @Override
    public CompletableFuture<Void> expelled() {
        return new CompletableFuture<>();
    }

    @Override
    public List<StoreStatus.GatewayStatus> gateways() {
        return List.of();
    }

    @Override
    public void close() {}
}
