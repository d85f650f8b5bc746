package strew.store;

import java.nio.file.Path;
import java.util.List;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.RocksCatalog;
import strew.store.catalog.Row;
import strew.store.catalog.Snapshot;
import strew.store.engine.Catalogs;
import strew.store.engine.StoreOpener;
import strew.store.runtime.SystemHost;

/// A real catalog with a hook on each call to its latest state, to count it, to fail it or to do something just then.
record HookedCatalog(Catalog inner, Hook hook) implements Catalog {
    interface Hook {
        default void afterRead(Key key, boolean found) {}

        default void beforeApply(Batch batch) {}
    }

    /// Opens a store that has been started before, on its own catalog with this hook.
    static void restart(TestStore test, Hook hook) {
        test.close();
        test.store = StoreOpener.open(test.config(), new SystemHost(), new Catalogs() {
            @Override
            public boolean shared() {
                return false;
            }

            @Override
            public boolean exists(Path place) {
                return true;
            }

            @Override
            public Catalog open(Path place) {
                return new HookedCatalog(new RocksCatalog(place), hook);
            }

            @Override
            public void move(Path from, Path to) {
                throw new UnsupportedOperationException();
            }

            @Override
            public void delete(Path place) {
                throw new UnsupportedOperationException();
            }
        });
    }

    /// Stops a store, and opens its catalog.
    static Catalog ofStopped(TestStore test) {
        test.close();
        return new RocksCatalog(test.root.resolve(test.state).resolve("catalog"));
    }

    @Override
    public byte[] get(Key key) {
        byte[] value = inner.get(key);
        hook.afterRead(key, value != null);
        return value;
    }

    @Override
    public List<byte[]> getAll(List<Key> keys) {
        return keys.stream().map(this::get).toList();
    }

    @Override
    public List<Row> scan(Key from, Key to, int limit) {
        List<Row> rows = inner.scan(from, to, limit);
        hook.afterRead(from, !rows.isEmpty());
        return rows;
    }

    @Override
    public Snapshot snapshot() {
        return inner.snapshot();
    }

    @Override
    public boolean apply(Batch batch) {
        hook.beforeApply(batch);
        return inner.apply(batch);
    }

    @Override
    public void sync() {
        inner.sync();
    }

    @Override
    public void close() {
        inner.close();
    }
}
