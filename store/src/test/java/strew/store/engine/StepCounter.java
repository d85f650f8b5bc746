package strew.store.engine;

import com.google.common.reflect.Reflection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Snapshot;
import strew.store.catalog.Table;
import strew.store.catalog.View;
import strew.store.config.StoreConfig;
import strew.store.jobs.BackgroundJobs;
import strew.store.runtime.Host;

/// Counts the rows of versions that a real catalog's scans pass, as if it never cleared a deleted row away.
public final class StepCounter {
    private static final List<Table> TABLES = List.of(Table.OBJECT, Table.OLDER, Table.OLDER_SUMMARY);

    private final NavigableSet<Key> everWritten = new ConcurrentSkipListSet<>();
    private final AtomicLong steps = new AtomicLong();
    /// One thread, since a checkpoint or the alarm may scan the same rows at any time.
    private volatile Predicate<Thread> counted;

    public Store open(StoreConfig config, Host host) {
        counted = Thread.currentThread()::equals;
        return StoreOpener.open(config, host, watch(Catalogs.class, Stores.catalogsOf(config)));
    }

    /// From now on it counts only what lifecycle rules do.
    public void followLifecycle() {
        counted = thread -> thread.getName().contains(BackgroundJobs.LIFECYCLE);
    }

    /// How many there have been since the last call.
    public long take() {
        return steps.getAndSet(0);
    }

    private <T> T watch(Class<T> type, Object real) {
        return Reflection.newProxy(type, (proxy, method, arguments) -> {
            if (method.getDeclaringClass() == View.class && method.isDefault()) {
                return InvocationHandler.invokeDefault(proxy, method, arguments);
            }
            Object result;
            try {
                result = method.invoke(real, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
            if (method.getName().equals("scan")) {
                count((Key) arguments[0], (Key) arguments[1], (int) arguments[2], (List<?>) result);
            } else if (method.getName().equals("apply")) {
                ((Batch) arguments[0]).writes().forEach((key, value) -> {
                    if (value != null) {
                        everWritten.add(key);
                    }
                });
            }
            return switch (result) {
                case Catalog catalog -> watch(Catalog.class, catalog);
                case Snapshot snapshot -> watch(Snapshot.class, snapshot);
                case null, default -> result;
            };
        });
    }

    private void count(Key from, Key to, int limit, List<?> rows) {
        Key end = rows.isEmpty() || rows.size() < limit
                ? to
                : ((Row) rows.getLast()).key().next();
        if (from.compareTo(end) < 0
                && counted.test(Thread.currentThread())
                && TABLES.stream().anyMatch(table -> table.holds(from))) {
            steps.addAndGet(everWritten.subSet(from, end).size());
        }
    }
}
