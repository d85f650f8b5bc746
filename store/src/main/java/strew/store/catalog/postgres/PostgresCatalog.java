package strew.store.catalog.postgres;

import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Snapshot;

/// A catalog in one table. A batch that has applied is as durable as the database makes it.
///
/// It has one [Committer] and two [Lane]s, so that requests cannot use up the connections of heartbeats and
/// shipping.
public final class PostgresCatalog implements Catalog {
    private static final int URGENT_STATEMENTS = 2;
    private static final int URGENT_SNAPSHOTS = 3;

    private final Committer committer;
    private final Lane ordinary;
    private final Lane urgent;
    private final LookUps lookUps;

    /// Creates the table unless it exists.
    public static PostgresCatalog open(Database database, String table) {
        var sql = new Sql(table);
        createUnlessThere(database, sql);
        var writeLock = new WriteLockRow(database.once(sql::beginSnapshot));
        int rest = database.connections() - URGENT_STATEMENTS - URGENT_SNAPSHOTS - 1;
        return new PostgresCatalog(database, new Committer(database, sql, writeLock), rest);
    }

    private PostgresCatalog(Database database, Committer committer, int connections) {
        this.committer = committer;
        this.ordinary = new Lane(database, committer, connections / 3, connections - connections / 3);
        this.urgent = new Lane(database, committer, URGENT_STATEMENTS, URGENT_SNAPSHOTS);
        this.lookUps = new LookUps(ordinary, committer.cache, committer.writeLock.disruptions);
    }

    private static void createUnlessThere(Database database, Sql sql) {
        if (!database.has(sql.table())) {
            try {
                database.execute(sql.create());
            } catch (StoreException e) {
                if (!database.has(sql.table())) { // Or else another gateway was quicker.
                    throw e;
                }
            }
        }
    }

    @Override
    public byte @Nullable [] get(Key key) {
        return lookUps.getAll(List.of(key)).getFirst();
    }

    @Override
    public List<byte @Nullable []> getAll(List<Key> keys) {
        return keys.isEmpty() || keys.size() > LookUps.MOST_KEYS
                ? ordinary.getAll(keys)
                : lookUps.getAll(List.copyOf(keys));
    }

    @Override
    public List<Row> scan(Key from, Key to, int limit) {
        return ordinary.scan(from, to, limit);
    }

    @Override
    public Snapshot snapshot() {
        return ordinary.snapshot();
    }

    @Override
    public boolean apply(Batch batch) {
        return ordinary.apply(batch);
    }

    @Override
    public void sync() {
        ordinary.sync();
    }

    @Override
    public boolean wentBack() {
        return ordinary.wentBack();
    }

    @Override
    public long swaps() {
        return ordinary.swaps();
    }

    @Override
    public long disruptions() {
        return ordinary.disruptions();
    }

    @Override
    public Catalog urgent() {
        return urgent;
    }

    @Override
    public void close() {
        committer.close();
        lookUps.close();
        urgent.close();
        ordinary.close();
    }
}
