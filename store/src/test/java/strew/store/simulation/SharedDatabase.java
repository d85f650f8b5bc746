package strew.store.simulation;

import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Snapshot;
import strew.store.catalog.Table;
import strew.store.catalog.View;
import strew.store.engine.Catalogs;

/// A database across a network, which loses requests and answers, and restarts.
///
/// Its catalogs are called on the world's own thread, between the simulated ones, so they may be real.
final class SharedDatabase implements Disks {
    private static final Duration LATENCY = Duration.ofMillis(1);

    /// The chance that a call fails, before or after it has taken effect.
    double faultRate;

    private final World world;
    private final Supplier<Catalog> newCatalog;
    private final Map<Path, Catalog> catalogs = new TreeMap<>();
    private final Set<Snapshot> snapshots = new LinkedHashSet<>();
    private boolean down;

    SharedDatabase(World world, Supplier<Catalog> newCatalog) {
        this.world = world;
        this.newCatalog = newCatalog;
    }

    boolean troubled() {
        return down || faultRate > 0;
    }

    /// Ends every snapshot, and loses nothing that has applied.
    @Override
    public void cutPower() {
        down = true;
        world.after(Duration.ZERO, () -> List.copyOf(snapshots).forEach(this::end));
        world.after(world.upTo(8000), () -> down = false);
    }

    private void end(Snapshot snapshot) {
        if (snapshots.remove(snapshot)) {
            snapshot.close();
        }
    }

    @Override
    public Disks image() {
        var copy = new SharedDatabase(world, newCatalog);
        onWorldThread(() -> {
            catalogs.forEach((place, catalog) -> {
                Batch rows = new Batch();
                for (Table table : Table.values()) {
                    catalog.rows(table.key()).forEach(row -> rows.write(row.key(), row.value()));
                }
                copy.catalogs.computeIfAbsent(place, _ -> newCatalog.get()).apply(rows);
            });
            return copy;
        });
        return copy;
    }

    /// The latency never varies, so calls take effect in their order, even those whose callers have gone.
    private <T> T onWorldThread(Supplier<T> effect) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        world.after(LATENCY, () -> {
            try {
                answer.complete(effect.get());
            } catch (RuntimeException e) {
                answer.completeExceptionally(e);
            }
        });
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw (RuntimeException) e.getCause();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw broken();
        }
    }

    private <T> T call(World.Machine caller, Supplier<T> effect) {
        Disks.stall(world, caller);
        return onWorldThread(() -> {
            if (down || world.chance(faultRate)) {
                world.disturbed = true;
                throw broken();
            }
            return effect.get();
        });
    }

    private static StoreException broken() {
        return new StoreException(StoreException.Reason.UNAVAILABLE, "The database does not answer.");
    }

    @Override
    public Catalogs seenFrom(World.Machine machine) {
        return new Catalogs() {
            @Override
            public boolean shared() {
                return true;
            }

            @Override
            public boolean exists(Path place) {
                return catalogs.containsKey(place);
            }

            @Override
            public Catalog open(Path place) {
                return new Connection(
                        machine, call(machine, () -> catalogs.computeIfAbsent(place, _ -> newCatalog.get())));
            }

            @Override
            public void move(Path from, Path to) {
                catalogs.put(to, catalogs.remove(from));
            }

            @Override
            public void delete(Path place) {
                catalogs.remove(place);
            }
        };
    }

    private class Reader implements View {
        final World.Machine machine;
        private final Supplier<View> view;

        Reader(World.Machine machine, Supplier<View> view) {
            this.machine = machine;
            this.view = view;
        }

        @Override
        public byte[] get(Key key) {
            return call(machine, () -> view.get().get(key));
        }

        @Override
        public List<byte[]> getAll(List<Key> keys) {
            return call(machine, () -> view.get().getAll(keys));
        }

        @Override
        public List<Row> scan(Key from, Key to, int limit) {
            return call(machine, () -> view.get().scan(from, to, limit));
        }
    }

    private final class Connection extends Reader implements Catalog {
        private final Catalog catalog;
        private final Set<Snapshot> own = new LinkedHashSet<>();

        Connection(World.Machine machine, Catalog catalog) {
            super(machine, () -> catalog);
            this.catalog = catalog;
            var _ = machine.died.thenRun(this::close);
        }

        @Override
        public Snapshot snapshot() {
            Snapshot snapshot = call(machine, () -> {
                Snapshot taken = catalog.snapshot();
                snapshots.add(taken);
                own.add(taken);
                return taken;
            });
            return new Frozen(this, snapshot);
        }

        @Override
        public boolean apply(Batch batch) {
            boolean applied = call(machine, () -> catalog.apply(batch));
            if (world.chance(faultRate)) {
                world.disturbed = true;
                throw broken();
            }
            return applied;
        }

        @Override
        public void sync() {}

        @Override
        public void close() {
            world.after(LATENCY, () -> own.forEach(SharedDatabase.this::end));
        }
    }

    private final class Frozen extends Reader implements Snapshot {
        private final Connection connection;
        private final Snapshot snapshot;

        Frozen(Connection connection, Snapshot snapshot) {
            super(connection.machine, () -> {
                if (!snapshots.contains(snapshot)) {
                    throw broken();
                }
                return snapshot;
            });
            this.connection = connection;
            this.snapshot = snapshot;
        }

        @Override
        public void close() {
            world.after(Duration.ZERO, () -> {
                connection.own.remove(snapshot);
                end(snapshot);
            });
        }
    }
}
