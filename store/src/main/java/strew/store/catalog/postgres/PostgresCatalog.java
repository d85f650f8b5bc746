package strew.store.catalog.postgres;

import strew.store.StoreException;
import strew.store.catalog.Catalog;

/// A catalog in one table. A batch that has applied is as durable as the database makes it.
public final class PostgresCatalog extends Lane {
    private static final int URGENT_STATEMENTS = 2;
    private static final int URGENT_SNAPSHOTS = 3;

    private final Lane urgent;

    /// Creates the table unless it exists.
    public static PostgresCatalog open(Database database, String table) {
        var sql = new Sql(table);
        createUnlessThere(database, sql);
        var turn = new WriteLockRow(database.once(sql::beginSnapshot));
        int rest = database.connections() - URGENT_STATEMENTS - URGENT_SNAPSHOTS - 1;
        return new PostgresCatalog(database, new Committer(database, sql, turn), rest);
    }

    private PostgresCatalog(Database database, Committer committer, int connections) {
        super(database, committer, connections / 3, connections - connections / 3);
        this.urgent = new Lane(database, committer, URGENT_STATEMENTS, URGENT_SNAPSHOTS);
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
    public Catalog urgent() {
        return urgent;
    }

    @Override
    public void close() {
        committer.close();
        urgent.close();
        super.close();
    }
}
